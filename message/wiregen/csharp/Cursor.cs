    using global::System;
    using global::System.Collections.Generic;
    using global::System.IO;
    using global::System.Text;

    /// <summary>What Go reports as message.ErrTruncated and so on.</summary>
    public enum Cause { Truncated, Malformed, TooLarge, Missing }

    /// <summary>Says which field was at fault, and why. It never quotes content.</summary>
    public sealed class WireException : IOException
    {
        public readonly Cause Cause;
        public readonly string Field;
        public readonly long Offset;

        internal WireException(Cause cause, string field, long offset, string reason)
            : base(field + " at byte " + offset + ": " + reason)
        {
            Cause = cause;
            Field = field;
            Offset = offset;
        }
    }

    internal enum Kind { Bool = 1, Uint8, Int8, Uint16, Int16, Uint32, Int32, Uint64, Int64, Float32, Float64, String, Bytes }

    internal interface IFields
    {
        void Read(Reader r);
        void Write(Writer w);
    }

    // Tracks the current field, to name it in an exception.
    // Below, "bits" is the width of a count, or 0 for a uvarint.
    internal abstract class Cursor
    {
        // Strict, because the default replaces what it cannot convert.
        protected static readonly Encoding Utf8 = new UTF8Encoding(false, true);

        struct Step { public string Name; public int Index; }
        readonly List<Step> path = new List<Step>();
        protected long start;

        protected abstract long Position { get; }

        protected void Enter() { path.Add(new Step { Name = "" }); }
        protected void Leave() { path.RemoveAt(path.Count - 1); }

        protected void Mark(string name, int index)
        {
            path[path.Count - 1] = new Step { Name = name, Index = index };
            start = Position;
        }

        protected WireException Fail(Cause cause, string reason)
        {
            StringBuilder field = new StringBuilder();
            foreach (Step step in path)
                field.Append(step.Name == null ? "[" + step.Index + "]" : "." + step.Name);
            return new WireException(cause, field.ToString().Trim('.'), start, reason);
        }

        public static T[] Fill<T>(int n, Func<T> make)
        {
            T[] all = new T[n];
            for (int i = 0; i < n; i++) all[i] = make();
            return all;
        }
    }
