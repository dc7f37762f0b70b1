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
