#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using static System.Buffers.Binary.BinaryPrimitives;

    // Varints, counts and times.
    public partial struct Reader
    {
        /// <summary>Reads a varint of at most that many bits, 32 or 64.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Uvarint(Span<byte> b, int at, int bits, out ulong value)
        {
            if (Bytes.Fit(b.Length, at, 1) && b[at] < 0x80)
            {
                value = b[at];
                return at + 1;
            }
            if (Bytes.Fit(b.Length, at + 1, 1) && b[at + 1] < 0x80)
            {
                value = (uint)(b[at] & 0x7f | b[at + 1] << 7);
                return at + 2;
            }

            // Passing value itself would keep it out of a register on the fast path too.
            int next = LongUvarint(b, at, bits, out ulong wide);
            value = wide;
            return next;
        }

        /// <summary>Reads a varint in two's complement.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Varint(Span<byte> b, int at, int bits, out long value)
        {
            int next = Uvarint(b, at, bits, out ulong raw);
            value = unchecked(bits == 32 ? (int)raw : (long)raw);
            return next;
        }

        /// <summary>Reads a varint in which small negative numbers are short.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Zigzag(Span<byte> b, int at, int bits, out long value)
        {
            int next = Uvarint(b, at, bits, out ulong raw);
            value = (long)(raw >> 1) ^ -(long)(raw & 1);
            return next;
        }

        /// <summary>Reads little-endian numbers in one copy. The caller has checked that they are there.</summary>
        public static int Numbers<T>(Span<byte> b, int at, T[] slots, int count) where T : struct
        {
            Span<byte> numbers = Bytes.Of(slots, count);
            b.Slice(at, numbers.Length).CopyTo(numbers);
            return at + numbers.Length;
        }

        /// <summary>Checks that a varint fits its narrower field.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Fits(int at, long value, int min, int max)
        {
            if (value >= min && value <= max) return true;
            Fail(Cause.TooLarge, at, "the number does not fit its field");
            return false;
        }

        /// <summary>Follows a failed varint of an integer field. One of over 32 bits may be from a wider version of the field.</summary>
        public void BlameWidth() => fault!.Recast(Cause.Malformed, Cause.TooLarge);

        /// <summary>Converts microseconds since 1970, if they are in DateTime's range.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Time(int at, long microseconds, out DateTime time)
        {
            if (microseconds >= -Values.MicrosecondsBefore1970 && microseconds < Values.MicrosecondsToYear10000)
            {
                time = new DateTime((microseconds + Values.MicrosecondsBefore1970) * Values.TicksPerMicrosecond, DateTimeKind.Utc);
                return true;
            }
            time = default;
            Fail(Cause.TooLarge, at, "the time is outside the years 1 to 9999");
            return false;
        }

        /// <summary>Reads a count of elements that each take at least minSize bytes of input.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Count(Span<byte> b, int at, Op form, int limit, int minSize, out int count)
        {
            if ((form == Op.Count || form == Op.Count8) && Bytes.Fit(b.Length, at, 1))
            {
                count = b[at];
                if (count < 0x80 && count <= limit && (long)count * minSize < b.Length - at) return at + 1;
            }
            int next = LongCount(b, at, form, limit, minSize, out int longCount);
            count = longCount;
            return next;
        }

        /// <summary>Reads a union's variant number and length. The variant lies between the result and end.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Variant(Span<byte> b, int at, out uint number, out int end)
        {
            at = Uvarint(b, at, 32, out ulong raw);
            end = at;
            number = (uint)raw;
            if (at < 0 || number == 0) return at;
            at = Count(b, at, Op.Count, int.MaxValue, 1, out int size);
            end = at + size;
            return at;
        }

        int LongUvarint(Span<byte> b, int at, int bits, out ulong value)
        {
            ulong sum = value = 0;
            for (int next = at, shift = 0; next < b.Length; shift += 7)
            {
                ulong part = b[next++];
                if (bits - shift < 7 && part >> (bits - shift) != 0) return Fail(Cause.Malformed, at, "varint is wider than " + bits + " bits");
                sum |= (part & 0x7f) << shift;
                if (part < 0x80)
                {
                    value = sum;
                    return next;
                }
            }
            return Truncated(at, b.Length - at + 1, b.Length - at);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        int LongCount(Span<byte> b, int at, Op form, int limit, int minSize, out int count)
        {
            count = 0;
            int next = RawCount(b, at, form, out long raw);
            return next >= 0 && CheckCount(at, raw, limit, minSize, b.Length - next, out count) ? next : -1;
        }

        int RawCount(Span<byte> b, int at, Op form, out long count)
        {
            if (form == Op.Count)
            {
                int next = LongUvarint(b, at, 32, out ulong raw);
                count = (long)raw;
                return next;
            }
            count = 0;
            int width = Area.CountWidth(form);
            if (!Has(b, at, width)) return -1;
            count = form switch
            {
                Op.Count8 => b[at],
                Op.Count16 => ReadUInt16LittleEndian(b.Slice(at)),
                Op.Count16BE => ReadUInt16BigEndian(b.Slice(at)),
                Op.Count32 => ReadInt32LittleEndian(b.Slice(at)),
                _ => ReadInt32BigEndian(b.Slice(at)),
            };
            return at + width;
        }

        bool CheckCount(int at, long raw, int limit, int minSize, int left, out int count)
        {
            count = 0;
            if (raw < 0 || raw > int.MaxValue) Fail(Cause.Malformed, at, "count " + raw + " is outside 0 to " + int.MaxValue);
            else if (raw > limit) OverLimit(at, raw, limit);
            else if (raw * minSize > left) Truncated(at, raw * minSize, left);
            else count = (int)raw;
            return count == raw;
        }
    }
}
