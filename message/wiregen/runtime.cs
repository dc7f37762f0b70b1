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

    internal sealed class Reader : Cursor
    {
        static readonly int[] KindSizes = { 0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8 };

        readonly BinaryReader input;
        readonly long origin, length;
        bool[] seen;
        long extensionEnd; // 0 until the current extension has been checked
        public int ExtensionID = -1;

        Reader(BinaryReader reader)
        {
            input = reader;
            origin = reader.BaseStream.Position;
            length = reader.BaseStream.Length - origin;
        }

        public static T Message<T>(BinaryReader reader, string name, T value) where T : IFields
        {
            Reader r = new Reader(reader);
            r.Enter();
            r.Field(name).Enter();
            value.Read(r);
            while (r.NextExtension()) { }
            return value;
        }

        protected override long Position { get { return input.BaseStream.Position - origin; } }
        void Seek(long position) { input.BaseStream.Position = origin + position; }

        public Reader Field(string name) { Mark(name, 0); return this; }

        // Returns count, if the bytes left can hold that many elements.
        int Need(long count, int minSize)
        {
            if (count < 0 || count > int.MaxValue)
                throw Fail(Cause.Malformed, "count " + count + " is outside 0 to " + int.MaxValue);
            if (count * minSize > length - Position)
                throw Fail(Cause.Truncated, "needs " + count * minSize + " bytes but only " + (length - Position) + " are left");
            return (int)count;
        }

        BinaryReader Next(int size) { Need(size, 1); return input; }

        public bool Bool() { return Next(1).ReadBoolean(); }
        public byte Uint8() { return Next(1).ReadByte(); }
        public sbyte Int8() { return Next(1).ReadSByte(); }
        public ushort Uint16() { return Next(2).ReadUInt16(); }
        public short Int16() { return Next(2).ReadInt16(); }
        public uint Uint32() { return Next(4).ReadUInt32(); }
        public int Int32() { return Next(4).ReadInt32(); }
        public ulong Uint64() { return Next(8).ReadUInt64(); }
        public long Int64() { return Next(8).ReadInt64(); }
        public float Float32() { return Next(4).ReadSingle(); }
        public double Float64() { return Next(8).ReadDouble(); }

        long Count(int bits)
        {
            if (bits != 0) return bits == 8 ? Uint8() : bits == 16 ? Uint16() : Int32();
            long count = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte b = Uint8();
                if (shift == 28 && b > 0x0f) throw Fail(Cause.Malformed, "varint is wider than 32 bits");
                count |= (long)(b & 0x7f) << shift;
                if (b < 0x80) return count;
            }
        }

        public byte[] Bytes(int bits) { return input.ReadBytes(Need(Count(bits), 1)); }
        public byte[] FixedBytes(int n) { return Next(n).ReadBytes(n); }
        public string String(int bits) { byte[] b = Bytes(bits); return Text(b, b.Length); }

        public string FixedString(int n)
        {
            byte[] b = FixedBytes(n);
            int end = Array.IndexOf(b, (byte)0);
            return Text(b, end < 0 ? n : end);
        }

        string Text(byte[] b, int n)
        {
            try { return Utf8.GetString(b, 0, n); }
            catch (DecoderFallbackException) { throw Fail(Cause.Malformed, "text is not UTF-8; declare the field as []byte"); }
        }

        public T[] Items<T>(int bits, int minSize, Func<T> read) { return FixedItems(Need(Count(bits), minSize), 0, read); }

        public T[] FixedItems<T>(int n, int size, Func<T> read)
        {
            Need(n, size);
            Enter();
            int i = 0;
            T[] all = Fill(n, () => { Mark(null, i++); return read(); });
            Leave();
            return all;
        }

        public T Struct<T>(T value) where T : IFields
        {
            Enter();
            value.Read(this);
            Leave();
            return value;
        }

        // Moves past the current extension, if any, and reads the next one's ID.
        public bool NextExtension()
        {
            if (ExtensionID >= 0)
            {
                if (extensionEnd == 0) Extension("", 0, 0);
                Seek(extensionEnd);
            }
            extensionEnd = 0;
            Field("");
            ExtensionID = Position < length ? Uint8() : -1;
            return ExtensionID >= 0;
        }

        // Checks the current extension, and moves to its value, or to its count if size is 0.
        public Reader Extension(string name, Kind want, int size)
        {
            Field(name).start--;
            string it = "extension " + ExtensionID;
            Kind kind = (Kind)Uint8();
            long countAt = Position, count = Count(0);
            if (kind >= Kind.Bool && kind <= Kind.Float64 && count != KindSizes[(int)kind])
                throw Fail(Cause.Malformed, it + " needs a length of " + KindSizes[(int)kind] + ", not " + count);
            extensionEnd = Position + Need(count, 1);
            if (seen == null) seen = new bool[256];
            if (seen[ExtensionID]) throw Fail(Cause.Malformed, it + " comes twice");
            seen[ExtensionID] = true;
            if (want != 0 && kind != want) throw Fail(Cause.Malformed, it + " holds " + kind + ", not " + want);
            if (size != 0 && count != size) throw Fail(Cause.Malformed, it + " holds " + count + " bytes, not " + size);
            if (size == 0) Seek(countAt);
            return this;
        }

        public void Require(string name, int id)
        {
            if (seen == null || !seen[id]) throw Field(name).Fail(Cause.Missing, "required extension " + id + " is missing");
        }
    }

    internal sealed class Writer : Cursor
    {
        readonly BinaryWriter output = new BinaryWriter(new MemoryStream());

        // Goes through a buffer, so that a failure writes nothing.
        public static void Message(BinaryWriter writer, string name, IFields value)
        {
            Writer w = new Writer();
            w.Enter();
            w.Field(name).Struct(value);
            writer.Write(((MemoryStream)w.output.BaseStream).GetBuffer(), 0, (int)w.Position);
        }

        protected override long Position { get { return output.BaseStream.Position; } }

        public Writer Field(string name) { Mark(name, 0); return this; }

        public void Bool(bool v) { output.Write(v); }
        public void Uint8(byte v) { output.Write(v); }
        public void Int8(sbyte v) { output.Write(v); }
        public void Uint16(ushort v) { output.Write(v); }
        public void Int16(short v) { output.Write(v); }
        public void Uint32(uint v) { output.Write(v); }
        public void Int32(int v) { output.Write(v); }
        public void Uint64(ulong v) { output.Write(v); }
        public void Int64(long v) { output.Write(v); }
        public void Float32(float v) { output.Write(v); }
        public void Float64(double v) { output.Write(v); }

        T NotNull<T>(T value) where T : class
        {
            if (value == null) throw Fail(Cause.Malformed, "the value is null");
            return value;
        }

        void AtMost(int n, int limit)
        {
            if (n > limit) throw Fail(Cause.TooLarge, "length " + n + " is over the field's limit of " + limit);
        }

        T[] Exactly<T>(T[] all, int n)
        {
            AtMost(NotNull(all).Length, n);
            if (all.Length < n) throw Fail(Cause.Malformed, "length " + all.Length + " is short of the field's " + n);
            return all;
        }

        void Count(int bits, int n)
        {
            if (bits == 8) { AtMost(n, byte.MaxValue); Uint8((byte)n); }
            else if (bits == 16) { AtMost(n, ushort.MaxValue); Uint16((ushort)n); }
            else if (bits == 32) Int32(n);
            else
            {
                for (; n >= 0x80; n >>= 7) Uint8((byte)(n & 0x7f | 0x80));
                Uint8((byte)n);
            }
        }

        public void Bytes(byte[] b, int bits) { Count(bits, NotNull(b).Length); output.Write(b); }
        public void FixedBytes(byte[] b, int n) { output.Write(Exactly(b, n)); }
        public void String(string s, int bits) { Bytes(Text(s), bits); }

        public void FixedString(string s, int n)
        {
            byte[] b = Text(s);
            AtMost(b.Length, n);
            if (Array.IndexOf(b, (byte)0) >= 0) throw Fail(Cause.Malformed, "fixed string has a zero byte");
            Array.Resize(ref b, n);
            output.Write(b);
        }

        byte[] Text(string s)
        {
            try { return Utf8.GetBytes(NotNull(s)); }
            catch (EncoderFallbackException) { throw Fail(Cause.Malformed, "text has half of a surrogate pair"); }
        }

        public void Items<T>(T[] all, int bits, Action<T> write)
        {
            Count(bits, NotNull(all).Length);
            FixedItems(all, all.Length, write);
        }

        public void FixedItems<T>(T[] all, int n, Action<T> write)
        {
            Exactly(all, n);
            Enter();
            for (int i = 0; i < n; i++) { Mark(null, i); write(all[i]); }
            Leave();
        }

        public void Struct(IFields value)
        {
            NotNull(value);
            Enter();
            value.Write(this);
            Leave();
        }

        // Writes an extension's ID and kind, and its size unless that is 0.
        public Writer Extension(string name, byte id, Kind kind, int size)
        {
            Field(name).Uint8(id);
            Uint8((byte)kind);
            if (size != 0) Count(0, size);
            return this;
        }
    }
