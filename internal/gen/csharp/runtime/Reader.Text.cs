#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Text;

    // Strings and bytes. A string cannot be overwritten, so the way to read one without
    // garbage is to find that it has been read before.
    public partial struct Reader
    {
        const int LongestRecent = 64, RecentBits = 12;

        // Short strings that this thread has read, by a hash of their bytes. When a list loses
        // an element, all the names after it move to other places, and are found here.
        [ThreadStatic] static string?[]? recent;

        /// <summary>Reads a string after its count.</summary>
        [MethodImpl(Bytes.Inline)]
        public int String(Span<byte> b, int at, Op form, int limit, ref string value)
        {
            if ((at = Count(b, at, form, limit, 1, sizeof(char), out int size)) < 0) return -1;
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
            if (!ChargeElements(at, length, sizeof(char))) return -1;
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
            if ((at = Count(b, at, form, limit, 1, 1, out int size)) < 0) return -1;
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

        /// <summary>Sets value to the text, in which bytes that are not UTF-8 read as U+FFFD.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Text(Span<byte> text, ref string value)
        {
            if (!IsSameAscii(text, value)) OtherText(text, ref value);
        }

        /// <summary>Sets a list to those bytes.</summary>
        public void Blob(Span<byte> bytes, ref WireList<byte> value) => bytes.CopyTo(Resize(ref value, bytes.Length, 1));

        /// <summary>Sets an array to those bytes.</summary>
        public void Blob(Span<byte> bytes, ref byte[] value)
        {
            if (value == null || value.Length != bytes.Length) value = Made(new byte[bytes.Length], bytes.Length + ArrayOverhead);
            bytes.CopyTo(value);
        }

        [MethodImpl(Bytes.Inline)]
        static bool IsSameAscii(Span<byte> text, string? old)
        {
            if (old == null || old.Length != text.Length) return false;
            for (int i = 0; i < text.Length; i++)
            {
                // As a signed byte, anything past ASCII is negative and equals no char.
                if (unchecked((sbyte)text[i]) != old[i]) return false;
            }
            return true;
        }

        static bool IsSame(Span<byte> text, string? old)
        {
            // A char takes one to three bytes.
            if (old == null || old.Length > text.Length || old.Length * 3L < text.Length) return false;
            if (IsSameAscii(text, old)) return true;
            if (old.Length == text.Length && old.IndexOf('\uFFFD') < 0) return false;
            Span<char> chars = stackalloc char[256];
            ReadOnlySpan<char> rest = old;
            while (!text.IsEmpty)
            {
                int size = WholeCharacters(text, chars.Length);
                int length = Encoding.UTF8.GetChars(text.Slice(0, size), chars);
                if (!rest.StartsWith(chars.Slice(0, length))) return false;
                rest = rest.Slice(length);
                text = text.Slice(size);
            }
            return rest.IsEmpty;
        }

        // Returns a size of at most limit at which text can be cut without splitting a character.
        static int WholeCharacters(Span<byte> text, int limit)
        {
            if (text.Length <= limit) return text.Length;
            for (int size = limit; size > limit - 4; size--)
            {
                if ((text[size] & 0xc0) != 0x80) return size;
            }
            return limit;
        }

        void OtherText(Span<byte> text, ref string value)
        {
            if (text.IsEmpty)
            {
                value = "";
                return;
            }
            if (IsSame(text, value)) return;
            allocated += (long)text.Length * sizeof(char) + ArrayOverhead;
            value = text.Length > LongestRecent ? Encoding.UTF8.GetString(text) : RecentText(text);
        }

        static string RecentText(Span<byte> text)
        {
            uint hash = 0;
            foreach (byte part in text) hash = unchecked(hash * 31 + part);
            int slot = (int)(unchecked(hash * 0x9e3779b1) >> (32 - RecentBits));

            // Two strings can share a slot: the newer takes it, and the older moves to its neighbour.
            string?[] strings = recent ??= new string?[1 << RecentBits];
            if (IsSame(text, strings[slot])) return strings[slot]!;
            if (IsSame(text, strings[slot ^ 1])) return strings[slot ^ 1]!;
            if (strings[slot] != null) strings[slot ^ 1] = strings[slot];
            return strings[slot] = Encoding.UTF8.GetString(text);
        }
    }
}
