#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Builds one table of a new state from the baseline's, and knows which of its rows differ.</summary>
    internal sealed class Draft
    {
        public readonly Table Table;
        public Rows Now = Rows.None, Last = Rows.None, Older = Rows.None;
        public Capacity RowCapacity, StartsCapacity;

        // Where the words of each changed and each added row start in the new table.
        public int[] Changed = Array.Empty<int>(), Added = Array.Empty<int>();
        public int ChangedCount, AddedCount;

        // Where each changed row starts in the second baseline, or -1. It is found when a column first needs it.
        int[] olderStarts = Array.Empty<int>();
        bool foundOlder;

        int filled; // the rows of the new table so far
        long keysVersions;

        public Draft(Table table) => Table = table;

        /// <summary>Makes the new table the same as the baseline's.</summary>
        public void KeepAll()
        {
            Begin(Last.Count, 0);
            Keep(0, Last.Count);
        }

        /// <summary>
        /// Fills the new table with the baseline's rows, less the set that is removed, and with a zero row for
        /// each added key in its place among them. It returns false if the keys then do not ascend.
        /// </summary>
        public bool Merge(uint[] removed, int bounds, int kept, uint[] keys, int added)
        {
            Begin(kept, added);
            int width = Table.Keys.Length;
            for (int bound = 0; bound <= bounds; bound += 2)
            {
                int from = bound == 0 ? 0 : (int)removed[bound - 1], end = bound == bounds ? Last.Count : (int)removed[bound];
                while (from < end)
                {
                    int to = AddedCount < added ? FirstNotBelow(from, end, keys, AddedCount * width) : end;
                    Keep(from, to);
                    if (to < end) Add(keys);
                    from = to;
                }
            }
            while (AddedCount < added) Add(keys);

            // The kept rows were in order, so any fault is next to an added one.
            uint[] words = Now.Words;
            for (int i = 0; i < added; i++)
            {
                int start = Added[i], next = start + Table.Words;
                if (start > 0 && Table.Compare(words, start - Table.Words, words, start) >= 0) return false;
                if (next < filled * Table.Words && Table.Compare(words, start, words, next) >= 0) return false;
            }
            return true;
        }

        /// <summary>Makes the new table empty, for AppendZeroRow.</summary>
        public void Clear()
        {
            Begin(0, 0);
            Now.KeysVersion = ++keysVersions;
        }

        /// <summary>Adds a row of zeros and empty blobs to the end of the new table, and returns its index.</summary>
        public int AppendZeroRow()
        {
            int row = Now.Count, capacity = RowCapacity.For(row + 1);
            if (Now.Words.Length < capacity * Table.Words) Array.Resize(ref Now.Words, capacity * Table.Words);
            if (Now.Blobs.Length < capacity * Table.Blobs) Array.Resize(ref Now.Blobs, capacity * Table.Blobs);
            Array.Clear(Now.Words, row * Table.Words, Table.Words);
            Array.Clear(Now.Blobs, row * Table.Blobs, Table.Blobs);
            return Now.Count++;
        }

        /// <summary>Notes the changed rows, which are given as a set among the kept ones.</summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public void MarkChanged(uint[] set, int bounds)
        {
            int[] changed = Scratch.Room(ref Changed, Now.Count - AddedCount);
            int words = Table.Words, count = 0, passed = 0; // passed counts the added rows so far
            int nextAdded = AddedCount > 0 ? Added[0] : int.MaxValue;
            for (int bound = 0; bound < bounds; bound += 2)
            {
                int row = (int)set[bound], end = (int)set[bound + 1];
                for (int start = (row + passed) * words; row < end; row++, start += words)
                {
                    for (; start >= nextAdded; start += words) nextAdded = ++passed < AddedCount ? Added[passed] : int.MaxValue;
                    changed[count++] = start;
                }
            }
            ChangedCount = count;
        }

        /// <summary>Notes that the message's own row has changed.</summary>
        public void MarkRootChanged()
        {
            Scratch.Room(ref Changed, 1)[0] = 0;
            ChangedCount = 1;
        }

        /// <summary>Returns where each changed row starts in the second baseline, or -1 for one that is not there.</summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public int[] OlderStarts()
        {
            if (Now.HasKeysOf(Older)) return Changed;
            if (foundOlder) return olderStarts;
            foundOlder = true;
            int[] starts = Scratch.Room(ref olderStarts, ChangedCount), changed = Changed;
            uint[] words = Now.Words, older = Older.Words;
            int row = 0, shift = 0, olderEnd = Older.Count * Table.Words;
            bool oneWordKey = Table.Keys.Length == 1;
            for (int i = 0; i < ChangedCount; i++)
            {
                // Few rows come and go, so a row has most often moved as far as the one before it.
                int guess = changed[i] + shift;
                if (oneWordKey && guess < olderEnd && older[guess] == words[changed[i]])
                {
                    starts[i] = guess;
                    continue;
                }
                if (i > 0 && starts[i - 1] > 0) row = starts[i - 1] / Table.Words;
                starts[i] = Older.Seek(ref row, words, changed[i]) ? (row - 1) * Table.Words : -1;
                if (starts[i] >= 0) shift = starts[i] - changed[i];
            }
            return starts;
        }

        void Begin(int kept, int added)
        {
            Now.Reset(kept + added, RowCapacity.For(kept + added));
            Now.KeysVersion = added == 0 && kept == Last.Count ? Last.KeysVersion : ++keysVersions;
            Scratch.Room(ref Added, added);
            (filled, ChangedCount, AddedCount, foundOlder) = (0, 0, 0, false);
        }

        // Returns the first of the baseline's rows from low to high whose key is not below the given one.
        int FirstNotBelow(int low, int high, uint[] keys, int key)
        {
            while (low < high)
            {
                int middle = (low + high) / 2;
                if (Table.Compare(Last.Words, middle * Table.Words, keys, key) < 0) low = middle + 1;
                else high = middle;
            }
            return low;
        }

        void Keep(int from, int to)
        {
            int words = Table.Words, blobs = Table.Blobs;
            if (words > 0) Buffer.BlockCopy(Last.Words, 4 * from * words, Now.Words, 4 * filled * words, 4 * (to - from) * words);
            if (blobs > 0) Array.Copy(Last.Blobs, from * blobs, Now.Blobs, filled * blobs, (to - from) * blobs);
            filled += to - from;
        }

        // Adds a row of zeros, with the next of the keys.
        void Add(uint[] keys)
        {
            int start = filled * Table.Words, width = Table.Keys.Length;
            for (int i = 0; i < Table.Words; i++) Now.Words[start + i] = i < width ? keys[AddedCount * width + i] : 0;
            for (int i = 0; i < Table.Blobs; i++) Now.Blobs[filled * Table.Blobs + i] = default;
            Added[AddedCount++] = start;
            filled++;
        }
    }
}
