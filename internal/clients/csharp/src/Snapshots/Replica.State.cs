#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>One snapshot, whole, as tables of rows. A replica reuses the oldest for the next.</summary>
    public sealed class State
    {
        // What a state may keep beyond twice its needs. It lets a world shrink and grow again without garbage.
        const int Slack = 512 << 10;

        /// <summary>The rows of each table.</summary>
        public readonly Rows[] Tables;

        internal uint Sequence;
        internal long Uses; // how often it has been decoded into
        internal long Size; // as the format counts it

        // The bytes of all the blobs but the strings that are valid UTF-8. Each state has a copy, so that it can be reused by itself.
        internal byte[] BlobBytes = Array.Empty<byte>();
        internal int BlobBytesUsed;

        internal State(Table[] tables) => Tables = Array.ConvertAll(tables, table => new Rows(table));

        /// <summary>Borrows the bytes of a blob that is not a string.</summary>
        public Span<byte> BytesOf(in Blob blob) => new Span<byte>(BlobBytes, blob.Start, blob.Length);

        /// <summary>
        /// Lets go of unused memory if there is much of it, and reports whether it did. Otherwise
        /// every state of a history could stay as large as the largest snapshot ever was.
        /// </summary>
        internal bool Trim()
        {
            const long BlobSize = 24;
            long held = BlobBytes.Length, used = BlobBytesUsed;
            foreach (Rows rows in Tables)
            {
                held += 4L * (rows.Words.Length + rows.Starts.Length) + BlobSize * rows.Blobs.Length;
                used += rows.Count * (4L * rows.Table.Words + BlobSize * rows.Table.Blobs) + 4L * Tables[rows.Table.Parent].Count;
            }
            if (held <= 2 * used + Slack) return false;

            Array.Resize(ref BlobBytes, BlobBytesUsed);
            foreach (Rows rows in Tables)
            {
                Array.Resize(ref rows.Words, rows.Count * rows.Table.Words);
                Array.Resize(ref rows.Blobs, rows.Count * rows.Table.Blobs);
                Array.Resize(ref rows.Starts, Tables[rows.Table.Parent].Count + 1);
            }
            return true;
        }
    }

    /// <summary>One text or content of one row. The default is an empty one.</summary>
    public struct Blob
    {
        /// <summary>A string, which is decoded when it arrives and then shared. It is null if empty.</summary>
        public string? Text;

        /// <summary>The number of bytes.</summary>
        public int Length;

        // Where the bytes are in the state. While one is being decoded, it is where they are in
        // the baseline, or the complement of where they are among those that have just arrived.
        internal int Start;

        // The Start of a string whose bytes are not kept.
        internal const int OnlyText = int.MinValue;
    }

    /// <summary>The rows of one table, in the order of their keys.</summary>
    public sealed partial class Rows
    {
        /// <summary>Stands for every table of a baseline that is not there.</summary>
        internal static readonly Rows None = new Rows(new Table("", 0, 0, 0, new Group(Array.Empty<Column>())));

        /// <summary>The words, row after row.</summary>
        public uint[] Words = Array.Empty<uint>();

        /// <summary>The blobs, row after row.</summary>
        public Blob[] Blobs = Array.Empty<Blob>();

        /// <summary>The first row for each row of the parent table, and then the count.</summary>
        public int[] Starts = Array.Empty<int>();

        internal readonly Table Table;
        internal int Count;
        internal bool AreStrangers; // they are of another source than the rows before, so equal keys mean nothing

        // Rows that have the same number here have the same keys, which spares a search. It is
        // inherited from the baseline unless a row was added or removed.
        internal long KeysVersion;

        internal Rows(Table table) => Table = table;

        /// <summary>Joins the two words of a 64-bit value.</summary>
        [MethodImpl(Bytes.Inline)]
        public static long Wide(uint[] words, int at) => (long)words[at] << 32 | words[at + 1];

        internal bool HasKeysOf(Rows other) => KeysVersion == other.KeysVersion;

        /// <summary>Looks from row on for the key of the given row, and moves row past all the keys up to that one.</summary>
        [MethodImpl(Bytes.Inline)]
        internal bool Seek(ref int row, uint[] words, int start)
        {
            for (; row < Count; row++)
            {
                int order = Table.Compare(Words, row * Table.Words, words, start);
                if (order < 0) continue;
                if (order == 0) row++;
                return order == 0;
            }
            return false;
        }

        /// <summary>Sets the count, and makes room for that capacity. The rows are left for the caller to overwrite.</summary>
        internal void Reset(int count, int capacity)
        {
            if (Words.Length < capacity * Table.Words) Words = new uint[capacity * Table.Words];
            if (Blobs.Length < capacity * Table.Blobs) Blobs = new Blob[capacity * Table.Blobs];
            else if (count < Count) Array.Clear(Blobs, count * Table.Blobs, (Count - count) * Table.Blobs); // or they keep strings alive
            Count = count;
        }
    }

    /// <summary>
    /// A capacity that all the states of a history share. If each grew only when it met a peak
    /// itself, it would take many peaks before the last of them had stopped making garbage.
    /// </summary>
    internal struct Capacity
    {
        int size;

        public int For(int needed) => needed <= size ? size : size = needed + needed / 4;
    }

    internal static class Scratch
    {
        /// <summary>Makes array at least that long, and returns it. Its elements may be lost.</summary>
        [MethodImpl(Bytes.Inline)]
        public static T[] Room<T>(ref T[] array, int length) => array.Length >= length ? array : array = new T[length + length / 2 + 16];
    }
}
