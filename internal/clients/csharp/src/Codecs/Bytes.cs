#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.ComponentModel;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;

    /// <summary>Gets at numbers of fixed width.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public static class Bytes
    {
        internal const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;

        /// <summary>
        /// Views content as a Span, which readers never write to. Mono 6 has a ReadOnlySpan
        /// whose indexer today's compiler refuses to call.
        /// </summary>
        [MethodImpl(Inline)]
        public static Span<byte> Input(ReadOnlySpan<byte> content) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(content), content.Length);

        /// <summary>
        /// Views bytes as a struct of integers. Every operation on a span is slow on Mono, so a fixed
        /// run is viewed once and its fields are then plain loads. T must have Pack = 1, since the
        /// bytes can lie at any address, and 32-bit ARM faults on a long or a float that is not aligned.
        /// </summary>
        [MethodImpl(Inline)]
        public static ref T As<T>(Span<byte> bytes) where T : struct
        {
            NeedLittleEndian();
            return ref MemoryMarshal.Cast<byte, T>(bytes)[0];
        }

        /// <summary>
        /// Reports whether size bytes at that position lie within length. It is spelt as the
        /// checks in a span's indexer and in Slice are, so that the JIT can drop those.
        /// </summary>
        [MethodImpl(Inline)]
        public static bool Fit(int length, int at, int size) =>
            unchecked(size == 1 ? (uint)at < (uint)length : (ulong)(uint)at + (uint)size <= (uint)length);

        /// <summary>Views numbers as their bytes.</summary>
        [MethodImpl(Inline)]
        internal static Span<byte> Of<T>(T[] numbers, int count) where T : struct
        {
            NeedLittleEndian();
            return MemoryMarshal.AsBytes(new Span<T>(numbers, 0, count));
        }

        [MethodImpl(Inline)]
        static void NeedLittleEndian()
        {
            if (!BitConverter.IsLittleEndian) ThrowBigEndian();
        }

        static void ThrowBigEndian() => throw new PlatformNotSupportedException("generated codecs need a little-endian processor");
    }
}
