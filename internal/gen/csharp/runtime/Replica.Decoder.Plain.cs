#nullable enable
namespace Wire.Runtime
{
    using System;

    // Turns a plain snapshot, which is the ordinary message, into a state's rows.
    internal sealed partial class Decoder
    {
        // The size of the rows so far.
        long plainSize;

        void ReadPlain()
        {
            foreach (Patch p in patches) p.Clear();
            (plainSize, instanceCount, contentCount) = (0, 0, 0);
            bits.Begin(tables[0].Path);
            ReadPlainRow(tables[0].Plain, patches[0], patches[0].AppendZeroRow());
            ReadPlainArea(0, bits.End);
            FinishContents();
            for (int i = 1; i < patches.Length; i++) InheritKeys(patches[i].Now, patches[tables[i].Parent].Now);
        }

        // Reads the values that some steps put in one row.
        void ReadPlainRow(PlainStep[] steps, Patch p, int row)
        {
            uint[] words = p.Now.Words;
            int start = row * p.Table.Words;
            foreach (PlainStep step in steps)
            {
                switch (step.Op)
                {
                    case PlainOp.Number:
                    case PlainOp.Time:
                        ulong n = unchecked(step.ReadNumber(bits) + (step.Op == PlainOp.Time ? (ulong)Values.MicrosecondsBefore1970 : 0));
                        if (step.Size == 8) words[start + step.At] = (uint)(n >> 32);
                        words[start + step.At + step.Size / 8] = unchecked((uint)n);
                        break;
                    case PlainOp.Bool:
                        words[start + step.At] = Math.Min(bits.Bits(8), 1);
                        break;
                    case PlainOp.Text:
                    case PlainOp.Content:
                        ReadPlainBlob(step, p, row);
                        break;
                    case PlainOp.Optional:
                    case PlainOp.Present:
                        if (step.Op == PlainOp.Optional && bits.Bits(8) == 0) break;
                        words[start + step.At] = 1;
                        ReadPlainRow(step.Body, p, row);
                        break;
                    case PlainOp.NotNil:
                        if (bits.Bits(8) == 0) throw bits.Malformed("a keyed list holds null");
                        break;
                    case PlainOp.Rows:
                        ReadPlainRows(step, row);
                        bits.Begin(p.Table.Path);
                        break;
                    default:
                        AddInstance(step, p, row, NoContent);
                        break;
                }
            }
        }

        void ReadPlainBlob(PlainStep step, Patch p, int row)
        {
            Column column = FindBlobColumn(p.Table.Group, step.At)!;
            bits.Begin(column.Path);
            if (step.Op == PlainOp.Content)
            {
                BeginContent(step, p, row, column);
            }
            else
            {
                long length = step.Encoding == PlainEncoding.FieldCount ? (fieldEnd - bits.At) / 8 : step.ReadCount(bits);
                p.Now.Blobs[row * p.Table.Blobs + column.At] = ReadBlob(column, (uint)length);
            }
            bits.Begin(p.Table.Path);
        }

        static Column? FindBlobColumn(Group group, int at)
        {
            foreach (Column column in group.Columns)
            {
                if (column.At == at && column.Kind >= ColumnKind.String) return column;
            }
            Column? found = null;
            foreach (Group extension in group.Extensions) found ??= FindBlobColumn(extension, at);
            return found;
        }

        // Reads the rows of a table that belong to one row of its parent.
        void ReadPlainRows(PlainStep step, int parentRow)
        {
            Patch p = patches[step.At];
            bits.Begin(p.Table.Path);
            long count = step.ReadCount(bits);
            AllowRows(count, plainSize += count * p.Table.RowSize);
            for (uint i = 0; i < count; i++)
            {
                int row = p.AppendZeroRow(), start = row * p.Table.Words;

                // The parent's key may come later in the message, so its index stands in for now.
                p.Now.Words[start] = (uint)parentRow;
                if (p.Table.IsArray) p.Now.Words[start + p.Table.Keys.Length - 1] = i;
                bits.Begin(p.Table.Path);
                ReadPlainRow(step.Body, p, row);
            }
        }

        // Gives each row its parent's key, and checks the order of the rows.
        void InheritKeys(Rows rows, Rows parent)
        {
            (Table table, uint[] words) = (rows.Table, rows.Words);
            bits.Begin(table.Path);
            for (int start = 0; start < rows.Count * table.Words; start += table.Words)
            {
                if (table.Depth > 1) Array.Copy(parent.Words, (int)words[start] * parent.Table.Words, words, start, parent.Table.Keys.Length);
                if (start > 0 && table.Compare(words, start - table.Words, words, start) >= 0)
                    throw bits.Malformed("a new row's key is out of order, or is already there");
            }
        }
    }
}
