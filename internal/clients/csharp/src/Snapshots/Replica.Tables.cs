#nullable enable
// Generated code describes a snapshot's type with these. "Snapshots" in gamewire's
// docs/wire-formats.md says how a value maps to tables, groups and columns.
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>The elements of one collection, for all the rows of its parent, or the message's own row.</summary>
    public sealed class Table
    {
        internal readonly string Path;
        internal readonly int Words, Blobs, Parent, Depth, Limit;
        internal readonly long RowSize;
        internal readonly bool IsArray;
        internal readonly Column[] Keys;
        internal readonly Group Group;

        // The table's own key is the last one or two words of Keys.
        readonly Column? ownKey;
        readonly bool wideKey;

        /// <summary>
        /// Describes a table. Its limit is the most rows for each row of its parent, or an array's
        /// length. rowSize is what a row adds to a state's size, apart from the bytes of its blobs.
        /// </summary>
        public Table(string path, int words, int blobs, long rowSize, Group group, Column[]? keys = null, bool wideKey = false,
            int parent = 0, int depth = 0, int limit = 1, bool isArray = false)
        {
            (Path, Words, Blobs, Group, Keys) = (path, words, blobs, group, keys ?? Array.Empty<Column>());
            (Parent, Depth, Limit, IsArray, RowSize) = (parent, depth, limit, isArray, rowSize);
            (ownKey, this.wideKey) = (keys?[keys.Length - (wideKey ? 2 : 1)], wideKey);
        }

        /// <summary>The bit to flip in what KeyAt returns, so that keys are ordered as signed numbers.</summary>
        internal long KeyOrder => wideKey && !ownKey!.Signed ? long.MinValue : 0;

        /// <summary>Returns this table's own key, from a row of it or of a table within it.</summary>
        [MethodImpl(Bytes.Inline)]
        internal long KeyAt(uint[] words, int start)
        {
            Column key = ownKey!;
            if (wideKey) return Rows.Wide(words, start + key.At);
            return (long)(words[start + key.At] ^ key.SignBit) - key.SignBit;
        }

        /// <summary>Compares the keys of the rows that start at i and j.</summary>
        [MethodImpl(Bytes.Inline)]
        internal int Compare(uint[] a, int i, uint[] b, int j)
        {
            Column[] keys = Keys;
            for (int k = 0; k < keys.Length; k++)
            {
                uint x = a[i + k], y = b[j + k];
                if (x != y) return (x ^ keys[k].SignBit) < (y ^ keys[k].SignBit) ? -1 : 1;
            }
            return 0;
        }
    }

    /// <summary>The part of a table that is sent together: its fixed fields, or all that one extension adds.</summary>
    public sealed class Group
    {
        internal readonly Column[] Columns;
        internal readonly int[] Tables;
        internal readonly Group[] Extensions;
        internal readonly int Id;
        internal readonly bool Required;
        internal readonly string Path;

        /// <summary>Describes a group. Its extensions are in the order of their IDs.</summary>
        public Group(Column[] columns, int[]? tables = null, Group[]? extensions = null, int id = 0, bool required = false, string path = "")
        {
            (Columns, Tables, Extensions) = (columns, tables ?? Array.Empty<int>(), extensions ?? Array.Empty<Group>());
            (Id, Required, Path) = (id, required, path);
        }
    }

    /// <summary>What a column holds, and how a word is sent when it is not predicted.</summary>
    public enum ColumnKind
    {
        /// <summary>A word, as its bits.</summary>
        Fixed,

        /// <summary>A word, as a varint.</summary>
        Varint,

        /// <summary>A word, as the varint of its zigzag.</summary>
        Zigzag,

        /// <summary>The bytes of a string.</summary>
        String,

        /// <summary>The bytes of a []byte.</summary>
        Bytes,

        /// <summary>A value in its ordinary encoding.</summary>
        Content,
    }

    /// <summary>Reads a content into scratch, which is null or what an earlier call left there.</summary>
    public delegate int ContentReader(Span<byte> b, ref Reader r, ref object? scratch);

    /// <summary>One word or one blob of every row.</summary>
    public sealed class Column
    {
        internal readonly string Path;
        internal readonly ColumnKind Kind;
        internal readonly int At, Bits, Limit;
        internal readonly uint Mask, SignBit;
        internal readonly bool Signed, Time;
        internal readonly ContentReader? Read;

        /// <summary>Describes a column. It is at that place among a row's words, or among its blobs.</summary>
        public Column(string path, ColumnKind kind, int at, int bits = 32, bool signed = false, bool time = false,
            int limit = int.MaxValue, ContentReader? read = null)
        {
            (Path, Kind, At, Bits, Signed, Time, Limit, Read) = (path, kind, at, bits, signed, time, limit, read);
            Mask = uint.MaxValue >> (32 - bits);
            SignBit = signed ? 1u << (bits - 1) : 0;
        }
    }
}
