#nullable enable
// What generated code needs to turn a state's rows into a value.
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    public sealed partial class Rows
    {
        [ThreadStatic] static int[]? places;

        /// <summary>Converts the two words of a time, which has been checked.</summary>
        public static DateTime Time(uint[] words, int at) => new DateTime(Wide(words, at) * Values.TicksPerMicrosecond, DateTimeKind.Utc);

        /// <summary>
        /// Moves each of the first `had` elements to the place of the row that has its key, among count rows from first.
        /// The other places get the elements that are left over. It returns false if every key was in its place.
        /// </summary>
        public bool Arrange<T>(T[] slots, int had, int first, int count, Func<T, long> keyOf)
        {
            if (AreStrangers)
            {
                Array.Clear(slots, 0, slots.Length);
                return true;
            }
            (Table table, uint[] words) = (Table, Words);
            int same = 0;
            while (same < had && same < count && keyOf(slots[same]) == table.KeyAt(words, (first + same) * table.Words)) same++;
            if (same == had || same == count) return had != count;

            // The elements that stay are gathered at the front, and then spread out from the back. Both steps
            // only swap, so no spare is lost. If the user has changed the order, some are just not recognised.
            int[] targets = places ?? Array.Empty<int>();
            places = Scratch.Room(ref targets, count);
            long order = table.KeyOrder;
            int kept = same;
            for (int old = same, place = same; old < had && place < count;)
            {
                long key = keyOf(slots[old]) ^ order, wanted = table.KeyAt(words, (first + place) * table.Words) ^ order;
                if (key == wanted)
                {
                    targets[kept] = place;
                    Swap(slots, kept++, old);
                }
                if (key <= wanted) old++;
                if (key >= wanted) place++;
            }
            for (int i = kept - 1; i >= same; i--) Swap(slots, i, targets[i]);
            return true;
        }

        /// <summary>
        /// Is Arrange for a map, whose pairs it returns. It empties the map unless that has just the
        /// rows' keys, in their order.
        /// </summary>
        public KeyValuePair<TKey, TValue>[] Arrange<TKey, TValue>(ref Reader r, Map<TKey, TValue> map, int first, int count,
            Func<KeyValuePair<TKey, TValue>, long> keyOf) where TKey : notnull
        {
            int had = map.Count;
            KeyValuePair<TKey, TValue>[] pairs = r.Resize(map, count);
            if (map.Unchanged) ((ICollection<KeyValuePair<TKey, TValue>>)map).CopyTo(pairs, 0);
            if (Arrange(pairs, had, first, count, keyOf)) map.Clear();
            return pairs;
        }

        [MethodImpl(Bytes.Inline)]
        static void Swap<T>(T[] slots, int i, int j)
        {
            if (i == j) return;
            T moved = slots[i];
            slots[i] = slots[j];
            slots[j] = moved;
        }
    }

    // Unpacking takes memory through a reader, so that a value's spares are bounded as they are under ReadFrom.
    public partial struct Reader
    {
        /// <summary>Sets value to a state's string.</summary>
        [MethodImpl(Bytes.Inline)]
        public void Share(string? text, ref string value)
        {
            if (!ReferenceEquals(text ??= "", value)) Replace(text, ref value);
        }

        /// <summary>Is MustTrim for a value that has been unpacked from a state.</summary>
        public bool MustTrim(State state, ref long held) => MustTrim(state.Size, ref held);

        internal WireException Failure(string subject) => fault!.ToException(subject);

        // A string is counted although the state shares it, since a spare element can keep it alive.
        void Replace(string text, ref string value)
        {
            CountString(text.Length, value);
            value = text;
        }
    }
}
