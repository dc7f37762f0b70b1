#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Text;

    // Strings and bytes.
    public ref partial struct Writer
    {
        // Up to this length, a loop is faster than a call of the encoder.
        const int ShortText = 24;

        // A char takes up to three bytes, so up to this length a string's count takes one.
        const int LongestWithOneByteCount = 0x7f / 3;

        /// <summary>Writes a count and a string.</summary>
        [MethodImpl(Bytes.Inline)]
        public int String(int at, Op form, int limit, string? value)
        {
            if ((form == Op.Count || form == Op.Count8) && value != null && value.Length <= ShortText && value.Length <= limit)
            {
                Span<byte> b = Room(at, 1 + ShortText);
                b[0] = (byte)value.Length;
                if (Ascii.Copy(value, b.Slice(1))) return at + 1 + value.Length;
            }
            return AnyString(at, form, limit, value);
        }

        /// <summary>Writes a string and then zeros, size bytes in all.</summary>
        public int FixedString(int at, int size, int limit, string? value)
        {
            int end = TextWithoutZero(at, limit, value);
            if (end < 0) return -1;
            Room(end, at + size - end).Clear();
            return at + size;
        }

        /// <summary>Writes a string and then a zero.</summary>
        public int CString(int at, int limit, string? value)
        {
            int end = TextWithoutZero(at, limit, value);
            return end < 0 ? -1 : Byte(end, 0);
        }

        /// <summary>Writes a count and the bytes.</summary>
        public int Blob(int at, Op form, int limit, WireList<byte>? value)
        {
            if (value == null) return Null(at, "");
            at = Count(at, form, limit, value.Used);
            return at < 0 ? -1 : Raw(at, value);
        }

        /// <summary>Writes an array that must have that length.</summary>
        public int FixedBlob(int at, int length, byte[]? value)
        {
            if (value == null) return Null(at, "");
            return HasLength(at, value.Length, length) ? Raw(at, value) : -1;
        }

        int Raw(int at, ReadOnlySpan<byte> bytes)
        {
            bytes.CopyTo(Room(at, bytes.Length));
            return at + bytes.Length;
        }

        int AnyString(int at, Op form, int limit, string? value)
        {
            // If the size of the count is known, the text need not be measured first.
            bool inOnePass = (form == Op.Count || form == Op.Count8) && value?.Length <= LongestWithOneByteCount;
            int fullLength = Measure(at, value, inOnePass ? Room(at, 1 + 3 * LongestWithOneByteCount).Slice(1) : default);
            if (fullLength < 0) return -1;
            int length = Shortened(value!, fullLength, limit);
            at = Count(at, form, limit, length);
            if (at < 0) return -1;
            return inOnePass && length == fullLength ? at + length : Text(at, value!, length, length < fullLength);
        }

        // One byte that is not UTF-8 reads as U+FFFD, which takes three. A string that had been read could
        // then be too long to write again. So in text that is over its limit, each U+FFFD is written as
        // the one byte 0xff, which reads the same. This returns the length that value is written in.
        static int Shortened(string value, int length, int limit)
        {
            if (length <= limit) return length;
            foreach (char c in value)
            {
                if (c == '\uFFFD') length -= 2;
            }
            return length;
        }

        int Text(int at, ReadOnlySpan<char> text, int length, bool shortened)
        {
            Span<byte> rest = Room(at, length);
            while (shortened && text.IndexOf('\uFFFD') is int end and >= 0)
            {
                int size = Strict.Utf8.GetBytes(text.Slice(0, end), rest);
                rest[size] = 0xff;
                rest = rest.Slice(size + 1);
                text = text.Slice(end + 1);
            }
            Strict.Utf8.GetBytes(text, rest);
            return at + length;
        }

        // Returns the length of value in UTF-8. If there is a destination, it also writes value there.
        int Measure(int at, string? value, Span<byte> destination = default)
        {
            if (value == null) return Null(at, "");
            try
            {
                return destination.IsEmpty ? Strict.Utf8.GetByteCount(value) : Strict.Utf8.GetBytes(value, destination);
            }
            catch (EncoderFallbackException)
            {
                return Fail(Cause.Malformed, at, "the text has half of a surrogate pair");
            }
        }

        int TextWithoutZero(int at, int limit, string? value)
        {
            int fullLength = Measure(at, value);
            if (fullLength < 0) return -1;
            int length = Shortened(value!, fullLength, limit);
            if (length > limit) return OverLimit(at, length, limit);
            if (value!.IndexOf('\0') >= 0) return Fail(Cause.Malformed, at, "the string has a zero byte");
            return Text(at, value, length, length < fullLength);
        }

        // IL2CPP adds a check to the methods of any type with a static constructor, so this field is kept out of Writer.
        static class Strict
        {
            // Encoding.UTF8 would silently replace half of a surrogate pair. This one throws.
            public static readonly UTF8Encoding Utf8 = new UTF8Encoding(false, true);
        }
    }
}
