#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    // Texts and contents. An array for each would be garbage whenever one changed, so new bytes wait in
    // one buffer, and at the end the state gathers them and the baseline's into one of its own.
    internal sealed partial class Decoder
    {
        const int RawLengthOrder = 3, KeepOrder = 4, InsertOrder = 1;

        // These bits start a column of patches.
        const int PatchMark = 0b0_000000_100000, PatchMarkBits = 13;

        State? baseline;
        long patchedSize; // of the blobs that patches have made
        byte[] encodedText = Array.Empty<byte>();

        byte[] arrived = Array.Empty<byte>();
        int arrivedUsed;
        Capacity blobCapacity;

        // A bad content must be found before the user's value is touched, so each new one is first read
        // into a value that its column keeps for that. trialsHold counts the elements and characters in those.
        readonly Dictionary<Column, object?> trials = new Dictionary<Column, object?>();
        long trialsHold;

        void BeginBlobs(int inputLength, State? last)
        {
            // Patches can make blobs that are as large as the baseline's from very little input.
            long mostUseful = 4 * (inputLength + patchedSize) + (1 << 20);
            if (arrived.Length > mostUseful) arrived = Array.Empty<byte>();
            if (encodedText.Length > mostUseful) encodedText = Array.Empty<byte>();
            baseline = last;
            arrivedUsed = 0;
            patchedSize = 0;
            if (trialsHold > Reader.MostHeld(inputLength + (last?.Size ?? 0))) DropTrials();
        }

        void DropTrials()
        {
            trials.Clear();
            trialsHold = 0;
        }

        void ReadBlobs(Draft p, Column column, int[] starts, int count, bool rawGroup, bool added)
        {
            bool patched = !added && !rawGroup && bits.Skip(PatchMark, PatchMarkBits);
            Form form = ReadForm(rawGroup);
            if (form == Form.Raw) bits.Numbers(Scratch.Room(ref values, count), count, RawLengthOrder);
            else ReadList(form, count);
            for (int i = 0; i < count; i++)
            {
                if (values[i] == 0) continue;
                int row = starts[i] / Math.Max(p.Table.Words, 1);
                ref Blob blob = ref p.Now.Blobs[row * p.Table.Blobs + column.At];
                int length = patched ? ReadPatch(BaselineBytes(blob), Signed(values[i] - 1)) : ReadWhole(values[i] - 1);
                blob = TakeBlob(column, length);
            }
        }

        // This and ReadPatch put a blob's bytes after those that have arrived, and return their length.
        int ReadWhole(uint length)
        {
            bits.Need(8L * length);
            MakeRoom((int)length);
            bits.Read(arrived, arrivedUsed, (int)length);
            return (int)length;
        }

        int ReadPatch(ReadOnlySpan<byte> old, long growth)
        {
            long length = old.Length + growth;
            if (length < 0) throw bits.Malformed("a patch takes " + -growth + " bytes from " + old.Length);
            patchedSize += length;
            Allow(Math.Max(growth, 0), patchedSize);
            MakeRoom((int)length);
            long from = 0, to = 0;
            while (true)
            {
                bool more = bits.Flag();
                long keep = more ? bits.Number(KeepOrder) : length - to;
                long insert = more ? bits.Number(InsertOrder) : 0;
                if (from < 0 || from + keep > old.Length || to + keep + insert > length) throw bits.Malformed("a patch reaches outside its blob");
                bits.Need(8 * insert);
                old.Slice((int)from, (int)keep).CopyTo(arrived.AsSpan(arrivedUsed + (int)to));
                if (!more) return (int)length;
                bits.Read(arrived, arrivedUsed + (int)(to + keep), (int)insert);
                to += keep + insert;
                from += keep + insert + Signed(bits.Number());
            }
        }

        static long Signed(uint zigzag) => (zigzag >> 1) ^ -(long)(zigzag & 1);

        ReadOnlySpan<byte> BaselineBytes(in Blob blob)
        {
            if (blob.Start != Blob.OnlyText) return baseline!.BytesOf(blob);
            Encoding.UTF8.GetBytes(blob.Text!, 0, blob.Text!.Length, Scratch.Room(ref encodedText, blob.Length), 0);
            return new ReadOnlySpan<byte>(encodedText, 0, blob.Length);
        }

        void MakeRoom(int length)
        {
            if (arrived.Length - arrivedUsed < length) Array.Resize(ref arrived, 2 * (arrivedUsed + length) + 64);
        }

        // Checks the bytes that have just been read, and returns them as a blob.
        Blob TakeBlob(Column column, int length)
        {
            if (length == 0) return default;
            if (length > column.Limit) throw bits.Fault(Cause.TooLarge, "length " + length + " is over the field's limit of " + column.Limit);
            var bytes = new Span<byte>(arrived, arrivedUsed, length);
            var blob = new Blob { Start = ~arrivedUsed, Length = length };
            if (column.Kind == ColumnKind.Content) TryContent(column, bytes);
            if (column.Kind == ColumnKind.String) blob.Text = Strings.Get(bytes);

            // A patch needs the bytes. A string gives them back, unless some were not UTF-8 and became U+FFFD.
            if (blob.Text != null && blob.Text.IndexOf('\uFFFD') < 0) blob.Start = Blob.OnlyText;
            else arrivedUsed += length;
            return blob;
        }

        void TryContent(Column column, Span<byte> content)
        {
            var reader = new Reader { SkipsText = true };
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

        void GatherBlobBytes(State state)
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
                    if (blob.Length == 0 || blob.Start == Blob.OnlyText) continue;
                    if (blob.Start < 0) Buffer.BlockCopy(arrived, ~blob.Start, state.BlobBytes, used, blob.Length);
                    else Buffer.BlockCopy(baseline!.BlobBytes, blob.Start, state.BlobBytes, used, blob.Length);
                    blob.Start = used;
                    used += blob.Length;
                }
            }
        }
    }
}
