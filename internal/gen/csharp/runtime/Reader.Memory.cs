#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    // The memory budget. One byte of input can stand for an element of any size, so a small
    // message could ask for gigabytes. A read therefore charges for all the memory that the new
    // value needs, before taking it. It charges for reused memory too, so that whether a
    // message is accepted never depends on what was read before it.
    //
    // A reused value also holds spares from earlier reads. Each message adds up what its reads
    // have allocated, and lets its spares go when that sum passes the budget.
    public partial struct Reader
    {
        // The part of the budget that lets growing lists take more capacity than they need now.
        const int Headroom = 128 << 10;

        // What an array or a string takes beyond its elements, with padding, on 64-bit Mono.
        const int ArrayOverhead = 40;

        /// <summary>Charges for memory that the value at that position needs.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Charge(int at, long memory)
        {
            if ((budget -= memory) >= 0) return true;
            OverBudget(at);
            return false;
        }

        /// <summary>Notes that value was newly allocated, and returns it.</summary>
        [MethodImpl(Bytes.Inline)]
        public T Made<T>(T value, long memory)
        {
            allocated += memory;
            return value;
        }

        /// <summary>
        /// Adds this read's allocations to held, an upper bound on the message's memory.
        /// If that passes the budget it returns true, and the caller must trim the message, after emptying it if the read failed.
        /// </summary>
        [MethodImpl(Bytes.Inline)]
        public bool MustTrim(int length, ref long held)
        {
            if ((held = Math.Max(held + allocated, 0)) <= Budget(length)) return false;
            held = fault == null ? Budget(length) - Headroom - budget : 0;
            return true;
        }

        /// <summary>Gives a list that count, and returns its slots. The caller fills those that are null.</summary>
        [MethodImpl(Bytes.Inline)]
        public T[] Resize<T>(ref WireList<T> list, int count, int slotSize)
        {
            if (list == null || list.Slots.Length < count) Grow(ref list!, count, slotSize);
            list.Used = count;
            return list.Slots;
        }

        /// <summary>Prepares a map for count pairs of pairSize bytes in its tables, and returns those to reuse.</summary>
        public KeyValuePair<TKey, TValue>[] Resize<TKey, TValue>(Map<TKey, TValue> map, int count, int pairSize) where TKey : notnull
        {
            int capacity = map.Begin(count);
            if (capacity > 0) allocated += (long)capacity * pairSize + 3 * ArrayOverhead;
            return map.Pairs;
        }

        internal static long Budget(int length) => (4 << 20) + 32L * length;

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Grow<T>(ref WireList<T> list, int count, int slotSize)
        {
            list ??= Made(new WireList<T>(), 32);
            if (list.Slots.Length >= count) return;

            // A list that has grown once is likely to grow again.
            int extra = list.Slots.Length == 0 ? 0 : Math.Min(count / 2, (Headroom - headroomUsed) / slotSize);
            headroomUsed += extra * slotSize;
            Array.Resize(ref list.Slots, count + extra);
            allocated += (long)list.Slots.Length * slotSize + ArrayOverhead;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        void OverBudget(int at) => Fail(Cause.TooLarge, at, "the value needs more memory than 4 MiB plus 32 times the content");
    }
}
