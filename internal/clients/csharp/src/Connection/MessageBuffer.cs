#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers;
    using System.Buffers.Binary;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// Messages with their headers, back to back. Unlike ArrayBufferWriter, it lets a header's
    /// size be filled in after the content, and shows its array, which is what Mono's streams need.
    /// </summary>
    internal sealed class MessageBuffer : IBufferWriter<byte>
    {
        public const int HeaderSize = 6;

        const int FirstSize = 1024, AlwaysKept = 256 << 10, KeepMillis = 5000;

        public byte[] Array = new byte[FirstSize];
        public int Length;

        long neededAt; // when a good part of the array was last in use

        public Span<byte> Written => new Span<byte>(Array, 0, Length);

        /// <summary>Returns the content size in the header at that position. It avoids Slice, which is slow on Mono.</summary>
        [MethodImpl(Bytes.Inline)]
        public static int ContentSize(Span<byte> bytes, int at) => bytes[at + 2] | bytes[at + 3] << 8 | bytes[at + 4] << 16 | bytes[at + 5] << 24;

        /// <summary>Empties the buffer and starts one message in it.</summary>
        public void Begin(byte messageClass, byte flag)
        {
            Array[0] = messageClass;
            Array[1] = flag;
            Length = HeaderSize;
        }

        /// <summary>Empties the buffer, as RemoveFirst would.</summary>
        public void Recycle(long nowMillis) => RemoveFirst(Length, nowMillis);

        /// <summary>
        /// Removes bytes from the start. One large message, such as the first snapshot of a world, must not
        /// hold its memory for good, and a series of them must not make garbage. So a large array is let
        /// go once it has not been needed for a few seconds.
        /// </summary>
        public void RemoveFirst(int count, long nowMillis)
        {
            byte[] before = Array;
            if (Length > Array.Length / 4) neededAt = nowMillis;
            Length -= count;
            if (Array.Length > AlwaysKept && nowMillis - neededAt > KeepMillis) Array = new byte[Length + FirstSize];
            if (Length > 0) Buffer.BlockCopy(before, count, Array, 0, Length);
        }

        /// <summary>Fills in the size of the message that Begin started, and returns the whole.</summary>
        public ReadOnlySpan<byte> Finish()
        {
            FinishAt(0);
            return Written;
        }

        /// <summary>Fills in the size of the last message, whose header is at that position.</summary>
        public void FinishAt(int start) => BinaryPrimitives.WriteInt32LittleEndian(new Span<byte>(Array, start + 2, 4), Length - start - HeaderSize);

        public void AppendHeader(byte messageClass, byte flag, int size)
        {
            AppendByte(messageClass);
            AppendByte(flag);
            AppendUInt32((uint)size);
        }

        public void Append(ReadOnlySpan<byte> bytes)
        {
            bytes.CopyTo(GetSpan(bytes.Length));
            Length += bytes.Length;
        }

        public void AppendByte(byte value)
        {
            Reserve(1);
            Array[Length++] = value;
        }

        public void AppendUInt32(uint value)
        {
            BinaryPrimitives.WriteUInt32LittleEndian(GetSpan(4), value);
            Length += 4;
        }

        public void Advance(int count) => Length += count;

        public Span<byte> GetSpan(int sizeHint = 0)
        {
            Reserve(sizeHint);
            return new Span<byte>(Array, Length, Array.Length - Length);
        }

        public Memory<byte> GetMemory(int sizeHint = 0)
        {
            Reserve(sizeHint);
            return new Memory<byte>(Array, Length, Array.Length - Length);
        }

        void Reserve(int size)
        {
            if (size < Array.Length - Length) return;
            System.Array.Resize(ref Array, Math.Max(checked(Length + size + 1), (int)Math.Min(2L * Array.Length, 1 << 30)));
        }
    }
}
