#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Compares and copies short ASCII text, for which a call of the encoder costs more than the work.</summary>
    internal static class Ascii
    {
        /// <summary>Reports whether bytes and text are the same, and all ASCII.</summary>
        [MethodImpl(Bytes.Inline)]
        public static bool Same(Span<byte> bytes, string? text)
        {
            if (text == null || text.Length != bytes.Length) return false;
            for (int i = 0; i < bytes.Length; i++)
            {
                // As a signed byte, anything past ASCII is negative and equals no char.
                if (unchecked((sbyte)bytes[i]) != text[i]) return false;
            }
            return true;
        }

        /// <summary>Copies text to as many bytes, and reports whether it was all ASCII.</summary>
        [MethodImpl(Bytes.Inline)]
        public static bool Copy(string text, Span<byte> bytes)
        {
            int all = 0;
            for (int i = 0; i < text.Length; i++)
            {
                all |= text[i];
                bytes[i] = unchecked((byte)text[i]);
            }
            return all < 0x80;
        }
    }
}
