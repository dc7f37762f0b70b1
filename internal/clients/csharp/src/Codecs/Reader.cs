#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.ComponentModel;
    using System.Globalization;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// The state of one ReadFrom. The bytes and the position are not part of it: codecs pass
    /// them as arguments, so that they stay in registers. A method that reads returns the
    /// position after its value, or -1 once it has recorded a fault.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public partial struct Reader
    {
        Fault? fault;
        int depth;

        /// <summary>How many elements and characters this read has allocated.</summary>
        internal long Allocated;

        /// <summary>Whether this read only checks its input. Any bytes make a string, so none need be made.</summary>
        internal bool SkipsText;

        // The content whose fixed part is being read. It is null unless some content has lists.
        ListCursor? lists;

        /// <summary>Throws the fault, if the message's codec returned -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Finish(int end, string message)
        {
            if (end < 0) throw fault!.ToException(message);
        }

        /// <summary>Adds a field to the front of the fault's path, and returns -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public int In(string field) => fault!.In(field);

        /// <summary>Adds an index to the front of the fault's path, and returns -1.</summary>
        [MethodImpl(Bytes.Inline)]
        public int In(int index) => fault!.In(index);

        /// <summary>Checks that size bytes are left.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Has(Span<byte> b, int at, int size)
        {
            if (Bytes.Fit(b.Length, at, size)) return true;
            Truncated(at, size, b.Length - at);
            return false;
        }

        /// <summary>
        /// Fails at the first value of a fixed run that is not whole. The layout gives each
        /// value's path and size, as in ".ID 4 .Pos.X 4".
        /// </summary>
        [MethodImpl(Bytes.Inline)]
        public int CutShort(int length, int at, string layout) => In(FailAtCutValue(length, at, layout));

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

        /// <summary>Fails at a map's pair whose key has come before.</summary>
        public int RepeatedKey(int at, int place)
        {
            Fail(Cause.Malformed, at, "the key comes twice");
            return In(place);
        }

        // Records the fault for CutShort, and returns the value's path.
        [MethodImpl(MethodImplOptions.NoInlining)]
        string FailAtCutValue(int length, int at, string layout)
        {
            string[] words = layout.Split(' ');
            for (int i = 0; ; i += 2)
            {
                int size = int.Parse(words[i + 1], CultureInfo.InvariantCulture);
                if (size > length - at)
                {
                    Truncated(at, size, length - at);
                    return words[i];
                }
                at += size;
            }
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        int Truncated(int at, long size, int left) => Fail(Cause.Truncated, at, "needs " + size + " bytes but only " + left + " are left");

        int OverLimit(int at, long length, int limit)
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
