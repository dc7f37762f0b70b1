#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    // The columns of the rows that are changed or added.
    internal sealed partial class Decoder
    {
        // The numbers of the column that is being read, and those of a sparse list that are not 0.
        uint[] values = Array.Empty<uint>(), nonzero = Array.Empty<uint>();

        enum Form
        {
            Dense,
            Sparse,
            Raw,
        }

        void ReadColumns(Draft p, Column[] columns)
        {
            bits.Begin(p.Table.Path);
            bool raw = bits.Flag();
            if (p.ChangedCount > 0) ReadPass(p, columns, false, raw);
            if (p.AddedCount > 0) ReadPass(p, columns, true, raw);
        }

        void ReadPass(Draft p, Column[] columns, bool added, bool raw)
        {
            for (int next = 0; next < columns.Length; next++)
            {
                if (!raw)
                {
                    bits.Begin(p.Table.Path);
                    uint skipped = bits.Number();
                    if (skipped > columns.Length - next) throw bits.Malformed(skipped + " columns are skipped where " + (columns.Length - next) + " are left");
                    next += (int)skipped;
                    if (next == columns.Length) return;
                }
                Column column = columns[next];
                bits.Begin(column.Path);
                if (column.Kind >= ColumnKind.String)
                {
                    ReadBlobs(p, column, added ? p.Added : p.Changed, added ? p.AddedCount : p.ChangedCount, raw, added);
                }
                else if (added)
                {
                    ReadAddedWords(p.Table, column, p.AddedCount, raw);
                    Store(p.Now.Words, p.Added, p.AddedCount, column.At);
                }
                else
                {
                    ReadChangedWords(p, column, raw);
                }
            }
        }

        Form ReadForm(bool rawGroup) => rawGroup ? Form.Raw : !bits.Flag() ? Form.Dense : !bits.Flag() ? Form.Sparse : Form.Raw;

        // Reads a dense or a sparse list to values.
        void ReadList(Form form, int count)
        {
            uint[] all = Scratch.Room(ref values, count);
            uint order = bits.Number();
            if (order > 31) throw bits.Malformed("the order " + order + " is over 31");
            if (form == Form.Dense)
            {
                bits.Numbers(all, count, (int)order);
                return;
            }
            int listed = bits.Positions(ref indexes, count);
            bits.Numbers(Scratch.Room(ref nonzero, listed), listed, (int)order);
            Array.Clear(all, 0, count);
            for (int i = 0; i < listed; i++) all[indexes[i]] = unchecked(nonzero[i] + 1);
        }

        void ReadRawWords(Column column, int count)
        {
            uint[] all = Scratch.Room(ref values, count);
            for (int i = 0; i < count; i++)
            {
                all[i] = column.Mask & column.Kind switch
                {
                    ColumnKind.Fixed => bits.Bits(column.Bits),
                    ColumnKind.Varint => bits.Varint(),
                    _ => Unzigzag(bits.Varint()),
                };
            }
        }

        // Reads a column's words in new rows to values.
        void ReadAddedWords(Table table, Column column, int count, bool rawGroup)
        {
            Form form = ReadForm(rawGroup);
            if (form == Form.Raw)
            {
                ReadRawWords(column, count);
                return;
            }
            bool fromPrevious = bits.Flag();
            ReadList(form, count);

            // Keys tend to count up, and other words to repeat.
            uint step = column.At == table.Keys.Length - 1 ? 1u : 0, previous = 0;
            uint[] all = values;
            for (int i = 0; i < count; i++) all[i] = previous = unchecked((fromPrevious ? previous + step : 0) + Unzigzag(all[i])) & column.Mask;
        }

        void ReadChangedWords(Draft p, Column column, bool rawGroup)
        {
            Form form = ReadForm(rawGroup);
            if (form == Form.Raw)
            {
                ReadRawWords(column, p.ChangedCount);
                Store(p.Now.Words, p.Changed, p.ChangedCount, column.At);
                return;
            }
            bool onLine = bits.Flag();
            ReadList(form, p.ChangedCount);
            if (onLine && p.Older.Count > 0) AddToLine(p, p.OlderStarts(), values, column, slope);
            else AddToBaseline(p.Now.Words, p.Changed, values, p.ChangedCount, column.At, column.Mask);
        }

        void Store(uint[] words, int[] starts, int count, int at)
        {
            uint[] all = values;
            for (int i = 0; i < count; i++) words[starts[i] + at] = all[i];
        }

        // Adds the residuals to the changed rows' words, which are the baseline's so far. Like the
        // next, it is kept out of its caller, where its variables would not all get registers.
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void AddToBaseline(uint[] words, int[] starts, uint[] residuals, int count, int at, uint mask)
        {
            for (int i = 0; i < count; i++)
            {
                ref uint word = ref words[starts[i] + at];
                word = unchecked(word + Unzigzag(residuals[i])) & mask;
            }
        }

        // Is AddToBaseline for the prediction that each word carries on as it did between the two baselines.
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void AddToLine(Draft p, int[] olderStarts, uint[] residuals, Column column, long slope)
        {
            (int[] starts, uint[] words, uint[] older) = (p.Changed, p.Now.Words, p.Older.Words);
            (int at, int unused, int count) = (column.At, 32 - column.Bits, p.ChangedCount);
            unchecked
            {
                if (slope == 1 << SlopeBits && unused == 0 && olderStarts == starts)
                {
                    // The usual case, in half the steps: the baselines are evenly spaced and have the same rows.
                    for (int i = 0; i < count; i++)
                    {
                        int index = starts[i] + at;
                        words[index] = 2 * words[index] - older[index] + Unzigzag(residuals[i]);
                    }
                    return;
                }
                for (int i = 0; i < count; i++)
                {
                    int index = starts[i] + at, olderStart = olderStarts[i];
                    uint word = words[index];
                    int change = olderStart < 0 ? 0 : (int)(word - older[olderStart + at]) << unused >> unused;
                    word += (uint)((change * slope + (1 << (SlopeBits - 1))) >> SlopeBits) + Unzigzag(residuals[i]);
                    words[index] = word << unused >> unused;
                }
            }
        }

        [MethodImpl(Bytes.Inline)]
        static uint Unzigzag(uint n) => n >> 1 ^ unchecked(0 - (n & 1));
    }
}
