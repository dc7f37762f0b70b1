#nullable enable
namespace Wire.Runtime
{
    // The checks of what only a whole state shows. Their errors are at the end of the input.
    internal sealed partial class Decoder
    {
        // Also sets the state's sizes, and each table's Starts.
        void Check(State state)
        {
            long size = 0, blobBytes = 0, stringBytes = 0;
            foreach (Draft p in drafts)
            {
                (Rows rows, Table table) = (p.Now, p.Table);
                if (table.Depth > 0) Link(p, state.Tables[table.Parent]);
                CheckTimes(rows, table.Group);
                size += rows.Count * table.RowSize;
                Blob[] blobs = rows.Blobs;
                for (int i = 0, count = rows.Count * table.Blobs; i < count; i++)
                {
                    ref Blob blob = ref blobs[i];
                    blobBytes += blob.Length;
                    if (blob.Start == Blob.OnlyText) stringBytes += blob.Length;
                }
            }
            size += blobBytes;
            if (size > MaxSize) throw AtEnd(Cause.TooLarge, tables[0], OverSize(size));
            state.Size = size;
            state.BlobBytesUsed = (int)(blobBytes - stringBytes);
        }

        // Finds the rows that belong to each row of the parent table.
        void Link(Draft p, Rows parent)
        {
            (Rows rows, Table table) = (p.Now, p.Table);
            int capacity = p.StartsCapacity.For(parent.Count + 1), row = 0;
            if (rows.Starts.Length < capacity) rows.Starts = new int[capacity];
            for (int i = 0; i < parent.Count; i++)
            {
                int first = row;
                if (table.Depth == 1) row = rows.Count;
                while (row < rows.Count && parent.Table.Compare(rows.Words, row * table.Words, parent.Words, i * parent.Table.Words) == 0) row++;
                int count = row - first;
                if (count > table.Limit) throw AtEnd(Cause.TooLarge, table, "length " + count + " is over the field's limit of " + table.Limit);
                if (table.IsArray && count > 0 && (count < table.Limit || table.KeyAt(rows.Words, (row - 1) * table.Words) != count - 1))
                    throw AtEnd(Cause.Malformed, table, "the rows are not the " + table.Limit + " elements of the array");
                rows.Starts[i + 1] = row;
            }
            if (row < rows.Count) throw AtEnd(Cause.Malformed, table, "a row belongs to no row of " + parent.Table.Path);
        }

        void CheckTimes(Rows rows, Group group)
        {
            const long EndOfTime = Values.MicrosecondsBefore1970 + Values.MicrosecondsToYear10000;
            foreach (Column column in group.Columns)
            {
                for (int row = 0; column.Time && row < rows.Count; row++)
                {
                    long time = Rows.Wide(rows.Words, row * rows.Table.Words + column.At);
                    if (time < 0 || time >= EndOfTime) throw AtEnd(Cause.TooLarge, rows.Table, "the time is outside the years 1 to 9999");
                }
            }
            foreach (Group extension in group.Extensions) CheckTimes(rows, extension);
        }

        WireException AtEnd(Cause cause, Table table, string reason) => new WireException(cause, table.Path, bits.End / 8, reason);
    }
}
