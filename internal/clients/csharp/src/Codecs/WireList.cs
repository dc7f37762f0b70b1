#nullable enable
namespace Wire
{
    using System;
    using System.Collections;
    using System.Collections.Generic;

    /// <summary>
    /// A Go slice. Use it as a List or as an array. It converts from an array, and to a ReadOnlySpan.
    /// An array cannot change its length, and a List forgets its elements when it shrinks,
    /// so reading into either would make garbage whenever a count changes. This list keeps
    /// the elements that a shorter message did not need, for the next longer one.
    /// </summary>
    public sealed class WireList<T> : IList<T>, IReadOnlyList<T>
    {
        // The slots from Used on are empty, or hold spares that ReadFrom left there. The game may
        // still be using an element that it has removed, so that must never stay behind as a spare.
        internal T[] Slots;
        internal int Used;

        /// <summary>Makes an empty list.</summary>
        public WireList() => Slots = Array.Empty<T>();

        /// <summary>Makes a list with a copy of items.</summary>
        public WireList(IEnumerable<T> items)
        {
            Slots = new List<T>(items).ToArray();
            Used = Slots.Length;
        }

        /// <summary>The number of elements.</summary>
        public int Count => Used;

        /// <summary>The same as Count, under an array's name for it.</summary>
        public int Length => Used;

        bool ICollection<T>.IsReadOnly => false;

        /// <summary>The element itself, as in an array, so that a struct can be changed in place.</summary>
        public ref T this[int index]
        {
            get
            {
                if (index >= Used) ThrowOutOfRange();
                return ref Slots[index];
            }
        }

        T IReadOnlyList<T>.this[int index] => this[index];

        T IList<T>.this[int index]
        {
            get => this[index];
            set => this[index] = value;
        }

        /// <summary>Makes a list that uses the array as its memory, until it outgrows it.</summary>
        [return: System.Diagnostics.CodeAnalysis.NotNullIfNotNull("items")]
        public static implicit operator WireList<T>?(T[]? items)
        {
            if (items == null) return null;

            // An array of one variant converts to an array of its union, but cannot hold the others.
            if (items.GetType() != typeof(T[])) return new WireList<T>(items);
            return new WireList<T> { Slots = items, Used = items.Length };
        }

        /// <summary>Borrows the elements, until the list next changes.</summary>
        public static implicit operator ReadOnlySpan<T>(WireList<T>? list) =>
            list == null ? default : new ReadOnlySpan<T>(list.Slots, 0, list.Used);

        /// <summary>Borrows the elements, until the list next changes.</summary>
        public Span<T> AsSpan() => new Span<T>(Slots, 0, Used);

        /// <summary>Returns the elements in a new array.</summary>
        public T[] ToArray() => AsSpan().ToArray();

        /// <inheritdoc/>
        public void Add(T item)
        {
            MakeRoom(1);
            Slots[Used++] = item;
        }

        /// <summary>Adds a copy of items at the end.</summary>
        public void AddRange(ReadOnlySpan<T> items)
        {
            MakeRoom(items.Length);
            items.CopyTo(Slots.AsSpan(Used));
            Used += items.Length;
        }

        /// <inheritdoc/>
        public void Insert(int index, T item)
        {
            if (index < 0 || index > Used) ThrowOutOfRange();
            MakeRoom(1);
            Array.Copy(Slots, index, Slots, index + 1, Used - index);
            Used++;
            Slots[index] = item;
        }

        /// <inheritdoc/>
        public void RemoveAt(int index)
        {
            if (index < 0 || index >= Used) ThrowOutOfRange();
            Used--;
            Array.Copy(Slots, index + 1, Slots, index, Used - index);
            Slots[Used] = default!;
        }

        /// <inheritdoc/>
        public bool Remove(T item)
        {
            int index = IndexOf(item);
            if (index >= 0) RemoveAt(index);
            return index >= 0;
        }

        /// <inheritdoc/>
        public void Clear()
        {
            Array.Clear(Slots, 0, Used);
            Used = 0;
        }

        /// <inheritdoc/>
        public int IndexOf(T item) => Array.IndexOf(Slots, item, 0, Used);

        /// <inheritdoc/>
        public bool Contains(T item) => IndexOf(item) >= 0;

        /// <inheritdoc/>
        public void CopyTo(T[] array, int arrayIndex) => Array.Copy(Slots, 0, array, arrayIndex, Used);

        /// <summary>Lets foreach visit the elements without allocating.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        void MakeRoom(int more)
        {
            if (more > Slots.Length - Used) Array.Resize(ref Slots, checked(Used + Math.Max(more, Math.Max(Used, 4))));
        }

        static void ThrowOutOfRange() => throw new ArgumentOutOfRangeException("index");

        /// <summary>Visits a list's elements in order.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            readonly WireList<T> list;
            readonly int count;
            int index;

            internal Enumerator(WireList<T> list)
            {
                this.list = list;
                count = list.Used;
                index = -1;
            }

            /// <inheritdoc/>
            public T Current => list.Slots[index];

            object? IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext()
            {
                if (list.Used != count) throw new InvalidOperationException("the list changed its length during a foreach");
                index++;
                return index < count;
            }

            /// <inheritdoc/>
            public void Reset() => index = -1;

            /// <inheritdoc/>
            public void Dispose()
            {
            }
        }
    }
}
