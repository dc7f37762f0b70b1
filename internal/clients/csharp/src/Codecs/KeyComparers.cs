#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;
    using System.Runtime.InteropServices;

    /// <summary>
    /// Compares keys of 32 or 64 bits. Their own hash codes are easy to make collide, which would
    /// let a peer make reading a map take quadratic time. HashCode is seeded anew in every process.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class NumberKeys<TKey> : IEqualityComparer<TKey> where TKey : struct
    {
        /// <summary>The one instance.</summary>
        public static readonly NumberKeys<TKey> Comparer = new NumberKeys<TKey>();

        /// <inheritdoc/>
        public bool Equals(TKey x, TKey y) => EqualityComparer<TKey>.Default.Equals(x, y);

        /// <inheritdoc/>
        public int GetHashCode(TKey key)
        {
            Span<int> words = MemoryMarshal.Cast<TKey, int>(MemoryMarshal.CreateSpan(ref key, 1));
            return words.Length == 1 ? HashCode.Combine(words[0]) : HashCode.Combine(words[0], words[1]);
        }
    }

    /// <summary>Like NumberKeys, for byte arrays, which it compares by their bytes.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class ByteKeys : IEqualityComparer<byte[]>
    {
        /// <summary>The one instance.</summary>
        public static readonly ByteKeys Comparer = new ByteKeys();

        /// <inheritdoc/>
        public bool Equals(byte[]? x, byte[]? y) => x.AsSpan().SequenceEqual(y.AsSpan());

        /// <inheritdoc/>
        public int GetHashCode(byte[] key)
        {
            var hash = default(HashCode);
            foreach (byte b in key) hash.Add((int)b);
            return hash.ToHashCode();
        }
    }

    /// <summary>Like NumberKeys, for strings, whose hash codes Mono does not seed.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class TextKeys : IEqualityComparer<string>
    {
        /// <summary>The one instance.</summary>
        public static readonly TextKeys Comparer = new TextKeys();

        /// <inheritdoc/>
        public bool Equals(string? x, string? y) => x == y;

        /// <inheritdoc/>
        public int GetHashCode(string key)
        {
            var hash = default(HashCode);
            foreach (char c in key) hash.Add((int)c);
            return hash.ToHashCode();
        }
    }
}
