#nullable enable
namespace Wire
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using Wire.Runtime;

    /// <summary>Names an element of a keyed list, or an entry of a map with integer keys.</summary>
    public readonly struct EntityKey
    {
        readonly Borrowed state;
        readonly Table table;
        readonly int tableIndex, rowStart;

        internal EntityKey(Borrowed state, int tableIndex, int rowStart)
        {
            Rows rows = state.Rows(tableIndex);
            (this.state, table, this.tableIndex, this.rowStart) = (state, rows.Table, tableIndex, rowStart);
            Key = table.KeyAt(rows.Words, rowStart);
        }

        /// <summary>The path of the list or map, as in "World.Players". The type has a constant for each, such as World.PlayersPath.</summary>
        public string List => table.Path;

        /// <summary>The entity's key. An unchecked cast to the key's own type restores it, a ulong too.</summary>
        public long Key { get; }

        /// <summary>How many entities or long arrays lie around this one.</summary>
        public int Depth => table.Depth - 1;

        /// <summary>Returns the key of an entity around this one, where 0 is the outermost. Call it before the next Apply.</summary>
        public long Within(int level)
        {
            if (level < 0 || level >= Depth) throw new ArgumentOutOfRangeException(nameof(level));
            Table outer = table;
            while (outer.Depth > level + 1) outer = state.Rows(outer.Parent).Table;
            return outer.KeyAt(state.Rows(tableIndex).Words, rowStart);
        }
    }

    /// <summary>
    /// The entities that came or went, list by list and in the order of their keys. They are
    /// found as you go, without garbage, so visit them before the next Apply.
    /// </summary>
    public readonly struct EntityKeys : IEnumerable<EntityKey>
    {
        readonly Borrowed present, absent;

        internal EntityKeys(State? present, State? absent) => (this.present, this.absent) = (new Borrowed(present), new Borrowed(absent));

        /// <summary>Lets foreach visit the entities without allocating.</summary>
        public Enumerator GetEnumerator() => new Enumerator(present, absent);

        IEnumerator<EntityKey> IEnumerable<EntityKey>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Visits the rows that one state has and another has not.</summary>
        public struct Enumerator : IEnumerator<EntityKey>
        {
            readonly Borrowed present, absent;
            int table, row, otherRow;

            internal Enumerator(Borrowed present, Borrowed absent)
            {
                this = default;
                (this.present, this.absent) = (present, absent);
            }

            /// <inheritdoc/>
            public EntityKey Current { get; private set; }

            object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext()
            {
                for (; table < present.TableCount; table++, row = otherRow = 0)
                {
                    Rows rows = present.Rows(table), others = absent.Rows(table);
                    if (rows.Table.Depth == 0 || rows.Table.IsArray || rows.HasKeysOf(others)) continue;
                    while (row < rows.Count)
                    {
                        int start = row++ * rows.Table.Words;
                        if (others.Seek(ref otherRow, rows.Words, start)) continue;
                        Current = new EntityKey(present, table, start);
                        return true;
                    }
                }
                return false;
            }

            /// <inheritdoc/>
            public void Reset() => table = row = otherRow = 0;

            /// <inheritdoc/>
            public void Dispose()
            {
            }
        }
    }
}

namespace Wire.Runtime
{
    using System;

    /// <summary>Refers to a state, or to none. A replica reuses its states, so this refuses to read one that has been overwritten.</summary>
    internal readonly struct Borrowed
    {
        readonly State? state;
        readonly long uses;

        public Borrowed(State? state) => (this.state, uses) = (state, state?.Uses ?? 0);

        public int TableCount => state?.Tables.Length ?? 0;

        public Rows Rows(int table)
        {
            if (state == null) return Runtime.Rows.None;
            if (state.Uses != uses) throw new InvalidOperationException("the replica no longer holds this snapshot; use Came and Went before the next Apply");
            return state.Tables[table];
        }
    }
}
