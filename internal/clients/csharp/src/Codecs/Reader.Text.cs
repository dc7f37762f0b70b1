#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    // Strings and bytes. A string cannot be overwritten, so the way to read one without
    // garbage is to find that it has been read before.
    public partial struct Reader
    {
        /// <summary>Reads a string after its count.</summary>
        [MethodImpl(Bytes.Inline)]
        public int String(Span<byte> b, int at, Op form, int limit, ref string value)
        {
            at = Count(b, at, form, limit, 1, out int size);
            if (at < 0) return -1;
            Text(b.Slice(at, size), ref value);
            return at + size;
        }

        /// <summary>Reads size bytes, of which those before the first zero are the string.</summary>
        public int FixedString(Span<byte> b, int at, int size, int limit, ref string value)
        {
            if (!Has(b, at, size)) return -1;
            int length = b.Slice(at, size).IndexOf((byte)0);
            if (length < 0) length = size;
            if (length > limit) return OverLimit(at, length, limit);
            Text(b.Slice(at, length), ref value);
            return at + size;
        }

        /// <summary>Reads a string and the zero that ends it.</summary>
        public int CString(Span<byte> b, int at, int limit, ref string value)
        {
            int left = b.Length - at;
            int length = b.Slice(at, left > limit ? limit + 1 : left).IndexOf((byte)0);
            if (length >= 0) return FixedString(b, at, length + 1, limit, ref value);
            if (left > limit) return Fail(Cause.TooLarge, at, "the string is over the field's limit of " + limit);
            return Truncated(at, left + 1L, left);
        }

        /// <summary>Reads bytes after their count.</summary>
        public int Blob(Span<byte> b, int at, Op form, int limit, ref WireList<byte> value)
        {
            at = Count(b, at, form, limit, 1, out int size);
            if (at < 0) return -1;
            Blob(b.Slice(at, size), ref value);
            return at + size;
        }

        /// <summary>Reads an array of that many bytes.</summary>
        public int FixedBlob(Span<byte> b, int at, int size, ref byte[] value)
        {
            if (!Has(b, at, size)) return -1;
            Blob(b.Slice(at, size), ref value);
            return at + size;
        }

        /// <summary>Is FixedBlob for a map's key. The old key may be in the map still, so it is replaced and never changed.</summary>
        public int Key(Span<byte> b, int at, int size, ref byte[] key)
        {
            if (!Has(b, at, size)) return -1;
            if (!b.Slice(at, size).SequenceEqual(key.AsSpan())) key = b.Slice(at, size).ToArray();
            return at + size;
        }

        /// <summary>Sets value to the text, in which bytes that are not UTF-8 read as U+FFFD.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Text(Span<byte> text, ref string value)
        {
            if (!Ascii.Same(text, value)) OtherText(text, ref value);
        }

        /// <summary>Sets a list to those bytes.</summary>
        public void Blob(Span<byte> bytes, ref WireList<byte> value) => bytes.CopyTo(Resize(ref value, bytes.Length));

        /// <summary>Sets an array to those bytes.</summary>
        public void Blob(Span<byte> bytes, ref byte[] value)
        {
            if (value == null || value.Length != bytes.Length) value = new byte[bytes.Length];
            bytes.CopyTo(value);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        void OtherText(Span<byte> text, ref string value)
        {
            if (SkipsText || Strings.Same(text, value)) return;
            string replaced = value;
            value = Strings.Get(text);
            CountString(value.Length, replaced);
        }
    }
}
