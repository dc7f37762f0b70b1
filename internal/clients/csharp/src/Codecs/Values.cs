#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;
    using System.Runtime.CompilerServices;

    /// <summary>Makes, empties and converts the values of fields.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public static class Values
    {
        internal const long MicrosecondsBefore1970 = 62135596800000000, MicrosecondsToYear10000 = 253402300800000000;
        internal const long TicksPerMicrosecond = 10, NanosecondsPerTick = 100;

        /// <summary>Go's zero time.</summary>
        public static DateTime ZeroTime => new DateTime(0, DateTimeKind.Utc);

        /// <summary>Rounds nanoseconds toward zero, so that the result can always be written again.</summary>
        [MethodImpl(Bytes.Inline)]
        public static TimeSpan Duration(long nanoseconds) => new TimeSpan(nanoseconds / NanosecondsPerTick);

        /// <summary>Returns an array of zeros. Generated code uses it because "new T[n]" has another syntax if T is an array.</summary>
        public static T[] Array<T>(int length) => new T[length];

        /// <summary>Sets every element to zero.</summary>
        public static void Zero<T>(T[] all) => System.Array.Clear(all, 0, all.Length);

        /// <summary>Empties a map, and keeps its values as spares if it can.</summary>
        public static void Empty<TKey, TValue>(Dictionary<TKey, TValue> map) where TKey : notnull
        {
            if (map is Map<TKey, TValue> reusable) reusable.Begin(0);
            else map.Clear();
        }

        /// <summary>Returns an array with a new value in every place.</summary>
        public static T[] Filled<T>(int length, Func<T> make)
        {
            var all = new T[length];
            for (int i = 0; i < length; i++) all[i] = make();
            return all;
        }

        /// <summary>Returns the array whose first Count slots are the list's elements.</summary>
        [MethodImpl(Bytes.Inline)]
        public static T[] Slots<T>(WireList<T> list) => list.Slots;

        /// <summary>Shortens a list, and keeps the other elements as spares.</summary>
        public static void Shorten<T>(WireList<T> list, int count) => list.Used = count;

        /// <summary>Ends a list before the slots that a failed read has not filled.</summary>
        public static void EndAtNull<T>(WireList<T> list) where T : class
        {
            int unfilled = list.IndexOf(null!);
            if (unfilled >= 0) list.Used = unfilled;
        }

        /// <summary>Lets go of a list's spares and unused capacity.</summary>
        public static void Trim<T>(WireList<T> list)
        {
            if (list.Used == 0) list.Slots = System.Array.Empty<T>();
            else System.Array.Resize(ref list.Slots, list.Used);
        }

        /// <summary>Lets go of a map's spares and unused capacity.</summary>
        public static void Trim<TKey, TValue>(Dictionary<TKey, TValue> map) where TKey : notnull
        {
            (map as Map<TKey, TValue>)?.DropSpares();
            map.TrimExcess();
        }
    }
}
