#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Text;

    /// <summary>
    /// Turns bytes into strings, and remembers the short ones that a thread has read. When a
    /// list loses an element, all the names after it move to other places, and are found here.
    /// </summary>
    internal static class Strings
    {
        public const int LongestRecent = 64;
        const int SlotBits = 11;

        [ThreadStatic] static Recent[]? recent;

        /// <summary>Returns the text, in which bytes that are not UTF-8 are U+FFFD.</summary>
        public static string Get(Span<byte> text)
        {
            if (text.IsEmpty) return "";
            if (text.Length > LongestRecent) return Encoding.UTF8.GetString(text);
            uint hash = Ascii.Hash(text);

            // A string can be in either slot of a pair. A new one replaces the older of the two.
            int pair = (int)(hash >> (32 - SlotBits)) & ~1;
            Recent[] all = recent ??= new Recent[1 << SlotBits];
            ref Recent first = ref all[pair], second = ref all[pair + 1];
            if (first.Hash == hash && Same(text, first.Text)) return first.Text!;
            if (second.Hash == hash && Same(text, second.Text)) return second.Text!;
            ref Recent older = ref all[pair + first.Older];
            first.Older ^= 1;
            older.Hash = hash;
            older.Text = Ascii.NewString(text);
            return older.Text;
        }

        /// <summary>Reports whether text reads as old, without allocating.</summary>
        public static bool Same(Span<byte> text, string? old)
        {
            if (old == null) return false;
            if (old.Length == 0 || text.IsEmpty) return old.Length == text.Length;

            // Most other strings differ at once, so this branch is predicted well. Their lengths are not.
            if (text[0] < 0x80 && text[0] != old[0]) return false;

            // A char takes one to three bytes.
            if (old.Length > text.Length || old.Length * 3L < text.Length) return false;
            return Ascii.Same(text, old) || DecodesTo(text, old);
        }

        static bool DecodesTo(Span<byte> text, ReadOnlySpan<char> rest)
        {
            Span<char> chars = stackalloc char[128];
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

        struct Recent
        {
            public string? Text;
            public uint Hash;
            public int Older; // in the first slot of a pair: 0 if that is the older, or else 1
        }
    }
}
