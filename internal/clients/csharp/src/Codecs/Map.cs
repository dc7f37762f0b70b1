#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// A Dictionary that can be read into without garbage. Each pair on the wire reuses the
    /// key and the value that had the same place in the dictionary. While the pairs turn out
    /// to be the same objects as before, the hash table is not touched at all.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class Map<TKey, TValue> : Dictionary<TKey, TValue> where TKey : notnull
    {
        // The first `live` pairs were in the dictionary during the last read. The rest are spares.
        KeyValuePair<TKey, TValue>[] pairs = Array.Empty<KeyValuePair<TKey, TValue>>();
        int live;

        // The bytes of this read's keys that have U+FFFD in them.
        HashSet<string>? inexactKeys;

        /// <summary>Makes an empty map. A null comparer is the default one.</summary>
        public Map(IEqualityComparer<TKey>? comparer) : base(comparer)
        {
        }

        /// <summary>
        /// Whether the dictionary still has its old pairs, and as many as the new count. While it
        /// does, the caller enumerates them; after that, it takes them from the array.
        /// </summary>
        public bool Unchanged { get; private set; }

        internal KeyValuePair<TKey, TValue>[] Pairs => pairs;

        /// <summary>Adds the pair at that place, and returns false if its key is repeated.</summary>
        public bool Put(int place, TKey key, TValue value)
        {
            if (Unchanged) Restart(place);
            return TryAdd(key, value);
        }

        /// <summary>
        /// Like Put, for a string key. encodedKey is its count and bytes on the wire. Keys that
        /// differ only in bytes that are not UTF-8 read as the same string. They are not
        /// repeats, so the last one wins.
        /// </summary>
        public bool Put(int place, TKey key, TValue value, Span<byte> encodedKey)
        {
            bool added = Put(place, key, value);
            if (((string)(object)key).IndexOf('\uFFFD') < 0) return added;

            int endOfCount = 0;
            while (encodedKey[endOfCount] >= 0x80) endOfCount++;
            this[key] = value;
            inexactKeys ??= new HashSet<string>(TextKeys.Comparer);
            return inexactKeys.Add(Convert.ToBase64String(encodedKey.Slice(endOfCount + 1)));
        }

        /// <summary>Prepares to read count pairs, and returns by how many its capacity had to grow.</summary>
        internal int Begin(int count)
        {
            inexactKeys = null;

            // The game may still be using a value that it has removed from the map, so do not read into that again.
            if (Count < live) Array.Clear(pairs, Count, live - Count);
            int had = pairs.Length;
            int needed = Math.Max(count, Count);
            if (needed > had) Array.Resize(ref pairs, EnsureCapacity(needed));
            live = count;
            Unchanged = true;
            if (count != Count) Restart(0);
            return pairs.Length - had;
        }

        internal void DropSpares()
        {
            pairs = Array.Empty<KeyValuePair<TKey, TValue>>();
            live = 0;
            inexactKeys = null;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Restart(int kept)
        {
            Unchanged = false;
            ((ICollection<KeyValuePair<TKey, TValue>>)this).CopyTo(pairs, 0);
            Clear();
            for (int i = 0; i < kept; i++) Add(pairs[i].Key, pairs[i].Value);
        }
    }
}
