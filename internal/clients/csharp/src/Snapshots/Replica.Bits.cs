#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers.Binary;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// Reads a snapshot's bits. Those past the end read as zeros, so that the loops need no check of
    /// their own: whatever is found wrong once the reader has passed the end is reported as truncation.
    /// </summary>
    internal sealed class BitReader
    {
        // .NET Standard cannot count leading zeros in one instruction. So this has, for each first
        // byte, the length of the number of order 0 that starts with it, or 0 if the byte is 0.
        static readonly byte[] CodeLengths = MakeCodeLengths();
        const int LongestInTable = 14;

        // The highest order in which every number of the table fits 32 bits.
        const int HighestInTable = 32 - LongestInTable / 2;

        // A copy of the input, its first bit highest, and then two words of zeros. On Mono, two
        // loads from an array cost far less than one from a span of bytes.
        ulong[] words = Array.Empty<ulong>();
        int firstZeroWord;

        // The byte in which the part that is being read starts.
        int offset;

        /// <summary>The position and the length, in bits.</summary>
        public int At, End;

        /// <summary>The part that is being read, for errors.</summary>
        public string Path = "";

        public void Reset(ReadOnlySpan<byte> input)
        {
            firstZeroWord = (input.Length + 7) / 8;
            if (words.Length > 4 * firstZeroWord + (1 << 17)) words = Array.Empty<ulong>();
            ulong[] all = Scratch.Room(ref words, firstZeroWord + 2);
            all[input.Length / 8] = all[firstZeroWord] = all[firstZeroWord + 1] = 0;
            input.CopyTo(Bytes.Of(all, firstZeroWord));
            for (int i = 0; i < firstZeroWord; i++) all[i] = BinaryPrimitives.ReverseEndianness(all[i]);
            (At, End) = (0, 8 * input.Length);
        }

        /// <summary>Starts the part that the next errors are about.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Begin(string path)
        {
            Need(0);
            (Path, offset) = (path, At >> 3);
        }

        /// <summary>Passes over the next count bits if they are those of mark, and reports whether it did.</summary>
        public bool Skip(uint mark, int count)
        {
            if (Bits(count) == mark) return true;
            At -= count;
            return false;
        }

        /// <summary>Throws unless that many more bits are there.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Need(long bits)
        {
            if (bits > End - At) throw Truncated();
        }

        public WireException Fault(Cause cause, string reason) => At > End ? Truncated() : new WireException(cause, Path, offset, reason);

        public WireException Malformed(string reason) => Fault(Cause.Malformed, reason);

        /// <summary>Reads a value of up to 32 bits.</summary>
        [MethodImpl(Bytes.Inline)]
        public uint Bits(int count)
        {
            ulong window = Peek(At);
            At += count;
            return (uint)(window >> 32 >> (32 - count));
        }

        [MethodImpl(Bytes.Inline)]
        public bool Flag() => unchecked((long)Peek(At++)) < 0;

        public uint Number(int order = 0)
        {
            ulong window = Peek(At);
            int length = CodeLengths[(int)(window >> 56)];
            if (length == 0 || order > HighestInTable) return LongNumber(order);
            At += length + order;
            return ValueOf(window, length + order);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        uint LongNumber(int order)
        {
            ulong window = Peek(At);
            int zeros = 0;
            for (; window >> 56 == 0 && zeros <= 32; window <<= 8) zeros += 8;
            zeros += CodeLengths[(int)(window >> 56)] >> 1;
            if (zeros + order > 32)
            {
                At += 33 - order;
                throw Malformed("a number is wider than 32 bits");
            }
            At += Math.Max(zeros, 1);
            return Bits(zeros + order);
        }

        /// <summary>Reads numbers of one order. Most of a snapshot is read here, so it takes several from each load.</summary>
        public void Numbers(uint[] values, int count, int order)
        {
            for (int i = 0; i < count;)
            {
                if (order <= HighestInTable) i = ShortNumbers(values, i, count, order);
                if (i < count) values[i++] = LongNumber(order);
            }
        }

        // Reads on from i until a number is too long for the table, and returns its index. The loop
        // is by itself and has no call in it, so that its variables stay in registers.
        [MethodImpl(MethodImplOptions.NoInlining)]
        int ShortNumbers(uint[] values, int i, int count, int order)
        {
            byte[] lengths = CodeLengths;
            int at = At;
            while (i < count)
            {
                ulong window = Peek(at);
                int lastStart = at + 64 - LongestInTable - order;
                do
                {
                    int length = lengths[unchecked((int)(window >> 56))];
                    if (length == 0)
                    {
                        At = at;
                        return i;
                    }
                    length += order;
                    values[i++] = ValueOf(window, length);
                    window <<= length;
                    at += length;
                }
                while (at <= lastStart && i < count);
            }
            At = at;
            return i;
        }

        /// <summary>Reads ascending indexes below n, and returns their count. It leaves room for one more.</summary>
        public int Positions(ref uint[] indexes, int n)
        {
            uint count = Number();
            if (count > n) throw Malformed(count + " positions are listed among " + n);
            uint[] all = Scratch.Room(ref indexes, (int)count + 1);
            Numbers(all, (int)count, 0);
            long next = 0;
            for (int i = 0; i < count; i++)
            {
                next += all[i];
                if (next >= n) throw Malformed("a position is past the last of " + n);
                all[i] = (uint)next;
                next++;
            }
            Need(0);
            return (int)count;
        }

        public uint Varint()
        {
            uint value = 0;
            for (int shift = 0; ; shift += 7)
            {
                uint part = Bits(8);
                if (shift == 28 && part > 0x0f) throw Malformed("a varint is wider than 32 bits");
                value |= (part & 0x7f) << shift;
                if (part < 0x80) return value;
            }
        }

        /// <summary>Reads the rest of the input, which must be zeros.</summary>
        public void Padding()
        {
            while (At < End)
            {
                if (Bits(Math.Min(32, End - At)) != 0) throw Malformed("bits other than zeros are left over, as if the sender declared other fields");
            }
        }

        public void Read(byte[] bytes, int start, int count)
        {
            ulong window = 0;
            for (int i = 0; i < count; i++, window <<= 8)
            {
                if (i % 8 == 0) window = Peek(At + 8 * i);
                bytes[start + i] = (byte)(window >> 56);
            }
            At += 8 * count;
        }

        // Returns the number whose code starts the window. Only a code with no zeros starts with a 1, which is not part of it.
        [MethodImpl(Bytes.Inline)]
        static uint ValueOf(ulong window, int length) => unchecked((uint)((window & long.MaxValue) >> -length));

        // Returns the 64 bits from that position on.
        [MethodImpl(Bytes.Inline)]
        ulong Peek(int at)
        {
            int word = at >> 6;
            if (word > firstZeroWord) return 0;

            // A shift uses only the low six bits of its count.
            return words[word] << at | words[word + 1] >> 1 >> ~at;
        }

        WireException Truncated() => new WireException(Cause.Truncated, Path, offset, "the input ends after " + End / 8 + " bytes");

        static byte[] MakeCodeLengths()
        {
            var lengths = new byte[256];
            for (int zeros = 0; zeros < 8; zeros++) lengths.AsSpan(0x80 >> zeros, 0x80 >> zeros).Fill((byte)Math.Max(2 * zeros, 1));
            return lengths;
        }
    }
}
