#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    // A list or a map that shrinks keeps its other elements as spares, so that growing again makes
    // no garbage. A value that is read into again and again could so keep every element that it has
    // ever had. So each message counts the elements and characters that its reads have allocated,
    // and lets its spares go when those are far more than its latest content could need.
    public partial struct Reader
    {
        /// <summary>
        /// Adds what this read has allocated to held, the message's count. It returns true if the
        /// caller must now trim the message, after emptying it if the read failed.
        /// </summary>
        [MethodImpl(Bytes.Inline)]
        public bool MustTrim(long contentLength, ref long held)
        {
            held = Math.Max(held + Allocated, 0);
            if (held <= MostHeld(contentLength)) return false;
            held = contentLength;
            return true;
        }

        /// <summary>Gives a list that count, and returns its slots. The caller fills those that are null.</summary>
        [MethodImpl(Bytes.Inline)]
        public T[] Resize<T>(ref WireList<T> list, int count)
        {
            if (list == null || list.Slots.Length < count) Grow(ref list!, count);
            list.Used = count;
            return list.Slots;
        }

        /// <summary>Prepares a map for count pairs, and returns those to reuse.</summary>
        public KeyValuePair<TKey, TValue>[] Resize<TKey, TValue>(Map<TKey, TValue> map, int count) where TKey : notnull
        {
            SkipsText = false; // a key that comes twice is a fault
            Allocated += map.Begin(count);
            return map.Pairs;
        }

        // Each element and each character takes at least a byte, so a content needs at most its length.
        internal static long MostHeld(long contentLength) => (256 << 10) + 4 * contentLength;

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Grow<T>(ref WireList<T> list, int count)
        {
            list ??= new WireList<T>();
            if (list.Slots.Length >= count) return;

            // A list that has grown once is likely to grow again.
            int capacity = list.Slots.Length == 0 ? count : count + Math.Min(count / 2, 16 << 10);
            Allocated += capacity - list.Slots.Length;
            Array.Resize(ref list.Slots, capacity);
        }

        // Short strings may change in every frame. If only the new ones were counted, the message
        // would soon be trimmed. So a short one that is replaced is taken off the count.
        void CountString(int length, string? replaced)
        {
            Allocated += length;
            if (replaced?.Length <= Strings.LongestRecent) Allocated -= replaced.Length;
        }
    }
}
