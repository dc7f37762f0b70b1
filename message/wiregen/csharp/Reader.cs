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
