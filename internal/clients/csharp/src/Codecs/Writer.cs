#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers;
    using System.ComponentModel;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// The state of one WriteTo. It writes straight into the output's free space, and calls Advance
    /// only once the whole value has been written. If that space runs out it goes on in a buffer
    /// that the thread keeps, and copies at the end. Like a Reader, it takes the position as an
    /// argument and returns the next one, or -1 once it has recorded a fault.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public ref partial struct Writer
    {
        const int MaxContent = int.MaxValue - 1;

        [ThreadStatic] static SideBuffer? idleOverflow;

        Span<byte> buffer;

        // The side buffer that is being written, or null while buffer is the output's free space.
        SideBuffer? side;
        Fault? fault;
        int depth;

        // The content whose fixed part is being written. It is null unless some content has lists.
        SideBuffer? lists;

        /// <summary>Starts in the output's free space.</summary>
        [MethodImpl(Bytes.Inline)]
        public Writer(Span<byte> space)
        {
            this = default;
            buffer = space;
        }

        /// <summary>The content so far and the free space after it. It is valid until the next write.</summary>
        public readonly Span<byte> Buffer => buffer;

        /// <summary>Hands the content to the output, or throws the fault if the codec returned -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Finish(int end, string message, IBufferWriter<byte> output)
        {
            if (end < 0) throw fault!.ToException(message);
            if (side == null) output.Advance(end);
            else FinishOverflow(end, output);
        }

        /// <summary>Adds a field to the front of the fault's path, and returns -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public int In(string field) => fault!.In(field);

        /// <summary>Adds an index to the front of the fault's path, and returns -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public int In(int index) => fault!.In(index);

        /// <summary>Returns the size bytes at that position. They are valid until the next write.</summary>
        [MethodImpl(Bytes.Inline)]
        public Span<byte> Room(int at, int size)
        {
            // The JIT drops Slice's own check only for a local.
            Span<byte> b = buffer;
            return Bytes.Fit(b.Length, at, size) ? b.Slice(at, size) : Grow(at, size).Slice(0, size);
        }

        /// <summary>Fails at a null where Go has no nil.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Null(int at, string field)
        {
            Fail(Cause.Malformed, at, "the value is null");
            return In(field);
        }

        /// <summary>Checks an array's length.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool HasLength(int at, int length, int wanted)
        {
            if (length == wanted) return true;
            WrongLength(at, length, wanted);
            return false;
        }

        /// <summary>Writes little-endian numbers in one copy.</summary>
        public int Numbers<T>(int at, T[] slots, int count) where T : struct => Raw(at, Bytes.Of(slots, count));

        /// <summary>Writes a variant's number, leaves a byte for its length, and returns where it starts.</summary>
        [MethodImpl(Bytes.Inline)]
        public int BeginVariant(int at, uint number) => BeginSized(Uvarint(at, number));

        /// <summary>Fills in the length of the variant from start to end, or passes its fault on.</summary>
        [MethodImpl(Bytes.Inline)]
        public int EndVariant(int start, int end, string name)
        {
            if (end >= 0) return EndSized(start, end);
            fault!.Rebase(start);
            return In(name);
        }

        /// <summary>Counts the variant or the body at that position, unless it lies too deep. Leave must follow it.</summary>
        public bool Enter(int at)
        {
            depth++;
            if (depth > Fault.MaxDepth) fault = Fault.TooDeep(at);
            return depth <= Fault.MaxDepth;
        }

        /// <summary>Undoes Enter, and returns end.</summary>
        public int Leave(int end)
        {
            depth--;
            return end;
        }

        /// <summary>Fails at an object that implements a union without being one of its variants.</summary>
        public int UnknownVariant(int at) => Fail(Cause.Malformed, at, "the value is not one of the union's variants");

        /// <summary>
        /// Leaves room for the length of bytes whose number is not yet known. Most are under 128,
        /// so it leaves one byte, and the bytes move up if it needs more.
        /// </summary>
        [MethodImpl(Bytes.Inline)]
        public int BeginSized(int at) => Byte(at, 0);

        [MethodImpl(Bytes.Inline)]
        int EndSized(int start, int end)
        {
            if (end - start >= 0x80) return EndLongSized(start, end);
            buffer[start - 1] = (byte)(end - start);
            return end;
        }

        int EndLongSized(int start, int end)
        {
            int size = end - start, more = UvarintSize((ulong)size) - 1;
            Room(end, more);
            buffer.Slice(start, size).CopyTo(buffer.Slice(start + more));
            return Uvarint(start - 1, (ulong)size) + size;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        Span<byte> Grow(int at, int size)
        {
            if (size > MaxContent - at) throw new Fault(Cause.TooLarge, at, "the content would be over 2 GiB").ToException("message");
            if (side == null) (side, idleOverflow) = (idleOverflow ?? new SideBuffer(), null);
            if (side.Bytes.Length < at + size) side.Bytes = new byte[Math.Max(at + size, Math.Min(2L * at + 256, 1 << 30))];
            buffer.Slice(0, at).CopyTo(side.Bytes);
            buffer = side.Bytes;
            return buffer.Slice(at);
        }

        void FinishOverflow(int end, IBufferWriter<byte> output)
        {
            output.Write(buffer.Slice(0, end));
            side!.Reset();
            idleOverflow = side;
        }

        void WrongLength(int at, int length, int wanted) =>
            Fail(length > wanted ? Cause.TooLarge : Cause.Malformed, at, "the array's length is " + length + ", not " + wanted);

        [MethodImpl(MethodImplOptions.NoInlining)]
        int OverLimit(int at, int length, int limit)
        {
            fault = Fault.OverLimit(at, length, limit);
            return -1;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        int Fail(Cause cause, int at, string reason)
        {
            fault = new Fault(cause, at, reason);
            return -1;
        }
    }
}
