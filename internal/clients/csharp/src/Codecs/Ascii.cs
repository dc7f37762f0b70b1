#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Text;
#if NET8_0_OR_GREATER
    using System.Runtime.InteropServices;
    using System.Runtime.Intrinsics;
#endif

    /// <summary>
    /// Compares, converts and hashes short text, for which a call of the UTF-8 encoder costs more
    /// than the work. A plain loop is the fastest way on Mono, where slicing a span is slow. On
    /// .NET most of a loop's time is the mispredicted branch at its end, so text of 4 to 16
    /// characters is handled as four groups of four, which overlap as much as the length requires.
    /// </summary>
    internal static class Ascii
    {
        /// <summary>Reports whether bytes and text are the same, and all ASCII.</summary>
        [MethodImpl(Bytes.Inline)]
        public static bool Same(Span<byte> bytes, string? text)
        {
            if (text == null || text.Length != bytes.Length) return false;
#if NET8_0_OR_GREATER
            if (!FitsGroups(text.Length)) return System.Text.Ascii.Equals(bytes, text);
            return Narrow(text, out Vector128<uint> groups) && groups == Groups(bytes);
#else
            for (int i = 0; i < bytes.Length; i++)
            {
                // As a signed byte, anything past ASCII is negative and equals no char.
                if (unchecked((sbyte)bytes[i]) != text[i]) return false;
            }
            return true;
#endif
        }

        /// <summary>Copies text to the start of bytes, and reports whether it was all ASCII.</summary>
        [MethodImpl(Bytes.Inline)]
        public static bool Copy(string text, Span<byte> bytes)
        {
            if (text.Length > 0 && text[0] >= 0x80) return false;
#if NET8_0_OR_GREATER
            if (FitsGroups(text.Length))
            {
                int last = text.Length - 4, step = Step(text.Length);
                if (!Narrow(text, out Vector128<uint> groups)) return false;
                Group(bytes, 0) = groups.GetElement(0);
                Group(bytes, step) = groups.GetElement(1);
                Group(bytes, last - step) = groups.GetElement(2);
                Group(bytes, last) = groups.GetElement(3);
                return true;
            }
#endif
            int all = 0;
            for (int i = 0; i < text.Length; i++)
            {
                all |= text[i];
                bytes[i] = unchecked((byte)text[i]);
            }
            return all < 0x80;
        }

        /// <summary>Returns any bytes as a new string, in which those that are not UTF-8 are U+FFFD.</summary>
        [MethodImpl(Bytes.Inline)]
        public static string NewString(Span<byte> bytes)
        {
#if NET8_0_OR_GREATER
            if (FitsGroups(bytes.Length))
            {
                Vector128<byte> groups = Groups(bytes).AsByte();
                if (groups.ExtractMostSignificantBits() == 0) return string.Create(bytes.Length, groups, static (chars, ascii) => Widen(ascii, chars));
            }
#endif
            return Encoding.UTF8.GetString(bytes);
        }

        /// <summary>Returns a hash of any bytes, whose high bits are the best mixed.</summary>
        [MethodImpl(Bytes.Inline)]
        public static uint Hash(Span<byte> bytes)
        {
#if NET8_0_OR_GREATER
            if (FitsGroups(bytes.Length))
            {
                const ulong odd = 0x9e3779b97f4a7c15;
                Vector128<ulong> halves = Groups(bytes).AsUInt64();
                ulong first = unchecked((halves.GetElement(0) + (uint)bytes.Length) * odd);
                return (uint)(unchecked((first ^ first >> 32 ^ halves.GetElement(1)) * odd) >> 32);
            }
#endif
            uint hash = 0;
            for (int i = 0; i < bytes.Length; i++) hash = unchecked(hash * 31 + bytes[i]);
            return unchecked(hash * 0x9e3779b1);
        }

#if NET8_0_OR_GREATER
        static bool FitsGroups(int length) => unchecked((uint)(length - 4)) <= 12;

        // The distance from the first group to the second, and from the third to the last.
        static int Step(int length) => length / 8 * 4;

        [MethodImpl(Bytes.Inline)]
        static ref uint Group(Span<byte> bytes, int at) => ref Bytes.As<uint>(bytes.Slice(at, 4));

        [MethodImpl(Bytes.Inline)]
        static ref ulong Group(Span<char> text, int at) => ref MemoryMarshal.Cast<char, ulong>(text.Slice(at, 4))[0];

        [MethodImpl(Bytes.Inline)]
        static ulong Group(ReadOnlySpan<char> text, int at) => MemoryMarshal.Read<ulong>(MemoryMarshal.AsBytes(text.Slice(at, 4)));

        [MethodImpl(Bytes.Inline)]
        static Vector128<uint> Groups(Span<byte> bytes)
        {
            int last = bytes.Length - 4, step = Step(bytes.Length);
            return Vector128.Create(Group(bytes, 0), Group(bytes, step), Group(bytes, last - step), Group(bytes, last));
        }

        // Gives the groups of text with one byte for each char, and reports whether it is all ASCII.
        [MethodImpl(Bytes.Inline)]
        static bool Narrow(ReadOnlySpan<char> text, out Vector128<uint> groups)
        {
            int last = text.Length - 4, step = Step(text.Length);
            Vector128<ushort> low = Vector128.Create(Group(text, 0), Group(text, step)).AsUInt16();
            Vector128<ushort> high = Vector128.Create(Group(text, last - step), Group(text, last)).AsUInt16();
            groups = Vector128.Narrow(low, high).AsUInt32();
            return ((low | high) & Vector128.Create((ushort)0xff80)) == Vector128<ushort>.Zero;
        }

        [MethodImpl(Bytes.Inline)]
        static void Widen(Vector128<byte> groups, Span<char> text)
        {
            int last = text.Length - 4, step = Step(text.Length);
            Vector128<ulong> low = Vector128.WidenLower(groups).AsUInt64(), high = Vector128.WidenUpper(groups).AsUInt64();
            Group(text, 0) = low.GetElement(0);
            Group(text, step) = low.GetElement(1);
            Group(text, last - step) = high.GetElement(0);
            Group(text, last) = high.GetElement(1);
        }
#endif
    }
}
