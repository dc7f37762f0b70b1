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
        // into a value that its column keeps for that. trialMemory is the most that those can be holding.
        readonly Dictionary<Column, object?> trials = new Dictionary<Column, object?>();
        long trialMemory;

        // What the input's contents may still take.
        long memoryLeft;

        void BeginBlobs(int inputLength, long baselineSize)
        {
            (arrivedUsed, memoryLeft) = (0, Reader.Budget(inputLength));
            if (arrived.Length > 4L * inputLength + (1 << 20)) arrived = Array.Empty<byte>();
            if (trialMemory > memoryLeft + 32 * baselineSize) DropTrials();
        }

        void DropTrials()
        {
            trials.Clear();
            trialMemory = 0;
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
            RoomForBlob(length);
            bits.Read(arrived, arrivedUsed, length);
            return KeepBlob(column, length);
        }

        // Returns where the bytes of the next blob go.
        Span<byte> RoomForBlob(int length)
        {
            if (arrived.Length - arrivedUsed < length) Array.Resize(ref arrived, 2 * (arrivedUsed + length) + 64);
            return new Span<byte>(arrived, arrivedUsed, length);
        }

        // Checks the bytes that were put there, and returns their blob.
        Blob KeepBlob(Column column, int length)
        {
            int start = arrivedUsed;
            var bytes = new Span<byte>(arrived, start, length);
            if (column.Kind == ColumnKind.String) return new Blob { Text = Strings.Get(bytes), Length = length };
            arrivedUsed += length;
            return new Blob { Start = ~start, Length = length, Memory = column.Read == null ? 0 : TryContent(column, bytes) };
        }

        // Checks a content, and returns the memory that its value takes.
        long TryContent(Column column, Span<byte> content)
        {
            var reader = new Reader(content.Length);
            trials.TryGetValue(column, out object? value);
            if (column.Read!(content, ref reader, ref value) < 0)
            {
                DropTrials();
                WireException inner = reader.Failure("in the value");
                throw bits.Fault(inner.Cause, inner.Message);
            }
            trials[column] = value;
            trialMemory = Math.Max(trialMemory + reader.Allocated, 0);
            long memory = reader.Charged(content.Length);
            if ((memoryLeft -= memory) < 0) throw bits.Fault(Cause.TooLarge, "the values need more memory than 4 MiB plus 32 times the snapshot");
            return memory;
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
