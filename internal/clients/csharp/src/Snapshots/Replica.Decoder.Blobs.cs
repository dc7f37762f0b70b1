#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;

    // Texts and contents. An array for each would be garbage whenever one changed, so new bytes wait in
    // one buffer, and at the end the state gathers them and the baseline's into one of its own.
    internal sealed partial class Decoder
    {
        const int RawLengthOrder = 3;

        byte[] arrived = Array.Empty<byte>();
        int arrivedUsed;
        Capacity blobCapacity;

        // A bad content must be found before the user's value is touched, so each new one is first read
        // into a value that its column keeps for that. trialsHold counts the elements and characters in those.
        readonly Dictionary<Column, object?> trials = new Dictionary<Column, object?>();
        long trialsHold;

        void BeginBlobs(int inputLength, long baselineSize)
        {
            arrivedUsed = 0;
            if (arrived.Length > 4L * inputLength + (1 << 20)) arrived = Array.Empty<byte>();
            if (trialsHold > Reader.MostHeld(inputLength + baselineSize)) DropTrials();
        }

        void DropTrials()
        {
            trials.Clear();
            trialsHold = 0;
        }

        void ReadBlobs(Patch p, Column column, int[] starts, int count, bool rawGroup)
        {
            Form form = ReadForm(rawGroup);
            if (form == Form.Raw) bits.Numbers(Scratch.Room(ref values, count), count, RawLengthOrder);
            else ReadList(form, count);
            for (int i = 0; i < count; i++)
            {
                if (values[i] == 0) continue;
                int row = starts[i] / Math.Max(p.Table.Words, 1);
                p.Now.Blobs[row * p.Table.Blobs + column.At] = ReadBlob(column, values[i] - 1);
            }
        }

        Blob ReadBlob(Column column, uint declaredLength)
        {
            bits.Need(8L * declaredLength);
            int length = (int)declaredLength;
            if (length == 0) return default;
            if (length > column.Limit) throw bits.Fault(Cause.TooLarge, "length " + length + " is over the field's limit of " + column.Limit);
            int start = arrivedUsed;
            if (arrived.Length - start < length) Array.Resize(ref arrived, 2 * (start + length) + 64);
            bits.Read(arrived, start, length);
            var bytes = new Span<byte>(arrived, start, length);
            if (column.Kind == ColumnKind.String) return new Blob { Text = Strings.Get(bytes), Length = length };
            if (column.Kind == ColumnKind.Content) TryContent(column, bytes);
            arrivedUsed += length;
            return new Blob { Start = ~start, Length = length };
        }

        void TryContent(Column column, Span<byte> content)
        {
            var reader = default(Reader);
            trials.TryGetValue(column, out object? value);
            if (column.Read!(content, ref reader, ref value) < 0)
            {
                DropTrials();
                WireException inner = reader.Failure("in the value");
                throw bits.Fault(inner.Cause, inner.Message);
            }
            trials[column] = value;
            trialsHold = Math.Max(trialsHold + reader.Allocated, 0);
        }

        void GatherBlobBytes(State state, State? last)
        {
            int capacity = blobCapacity.For(state.BlobBytesUsed);
            if (state.BlobBytes.Length < capacity) state.BlobBytes = new byte[capacity];
            int used = 0;
            for (int table = 0; used < state.BlobBytesUsed; table++)
            {
                Rows rows = state.Tables[table];
                for (int i = 0, count = rows.Count * rows.Table.Blobs; i < count; i++)
                {
                    ref Blob blob = ref rows.Blobs[i];
                    if (blob.Length == 0 || blob.Text != null) continue;
                    if (blob.Start < 0) Buffer.BlockCopy(arrived, ~blob.Start, state.BlobBytes, used, blob.Length);
                    else Buffer.BlockCopy(last!.BlobBytes, blob.Start, state.BlobBytes, used, blob.Length);
                    blob.Start = used;
                    used += blob.Length;
                }
            }
        }
    }
}
