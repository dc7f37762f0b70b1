#nullable enable
namespace Wire.Runtime
{
    using System;

    /// <summary>
    /// Builds a state from a snapshot and its baselines, and throws at the first fault. It writes only
    /// to that state, so a failure changes nothing else. This part reads which rows differ.
    /// </summary>
    internal sealed partial class Decoder
    {
        const int MaxSize = 16 << 20, MaxInput = 64 << 20;
        const int SequenceBits = 15, SlopeBits = 12, ExtensionLengthOrder = 5, PastEveryId = 256;

        readonly Table[] tables;
        readonly Draft[] drafts;
        readonly BitReader bits = new BitReader();

        // What turns the change between the two baselines into the change that is expected since.
        long slope;

        // How many more rows the input may add, or bytes by patches.
        int additionsLeft;

        uint[] removed = Array.Empty<uint>(), keys = Array.Empty<uint>(), indexes = Array.Empty<uint>();

        public Decoder(Table[] tables) => (this.tables, drafts) = (tables, Array.ConvertAll(tables, table => new Draft(table)));

        public State NewState() => new State(tables);

        /// <summary>Fills in next, which is not in the history.</summary>
        public SnapshotResult Decode(ReadOnlySpan<byte> input, History history, State next)
        {
            string root = tables[0].Path;
            if (input.Length > MaxInput) throw new WireException(Cause.TooLarge, root, 0, input.Length + " bytes are past the limit of " + MaxInput);
            next.Uses++;
            bits.Reset(input);
            bits.Begin(root);
            SnapshotResult result = ReadHeader(history, next, out State? last);
            if (result != SnapshotResult.Applied) return result;

            additionsLeft = bits.End;
            BeginBlobs(input.Length, last);
            ReadTable(0);
            bits.Begin(root);
            bits.Padding();
            Check(next);
            GatherBlobBytes(next);
            if (next.Trim())
            {
                foreach (Draft draft in drafts) draft.RowCapacity = draft.StartsCapacity = default;
                blobCapacity = default;
            }
            return result;
        }

        // Reads the sequence number, and points each draft at its baselines.
        SnapshotResult ReadHeader(History history, State next, out State? last)
        {
            last = null;
            uint sequence = bits.Bits(1 + SequenceBits);
            if (sequence >> SequenceBits != 0) throw PlainSnapshot();
            uint age = bits.Number();
            uint second = bits.Number();
            bool isFull = age == 0;
            if (isFull ? second >= 1 << (32 - SequenceBits) : (long)age + second >= History.Length)
                throw bits.Malformed("the header's numbers " + age + " and " + second + " are out of range");
            bits.Need(0);

            // The second number is the rest of a full snapshot's sequence number, and otherwise the gap.
            if (isFull) sequence |= second << SequenceBits;
            uint gap = isFull ? 0 : second;
            if (history.Applied(0)?.Sequence is uint newest)
            {
                // Unless it is whole, it is the number with those low bits that is nearest to the newest.
                int ahead = unchecked((int)(sequence - newest));
                if (!isFull) ahead = ahead << (32 - SequenceBits) >> (32 - SequenceBits);
                if (ahead <= 0) return SnapshotResult.Stale;
                sequence = unchecked(newest + (uint)ahead);
            }
            if (age > 0) last = history.Find(unchecked(sequence - age));
            State? older = gap > 0 ? history.Find(unchecked(sequence - age - gap)) : null;
            if (age > 0 && last == null || gap > 0 && older == null) return SnapshotResult.NoBaseline;

            next.Sequence = sequence;
            slope = gap == 0 ? 0 : ((age << SlopeBits) + gap / 2) / gap;
            for (int i = 0; i < drafts.Length; i++)
            {
                Draft p = drafts[i];
                (p.Now, p.Last, p.Older) = (next.Tables[i], last?.Tables[i] ?? Rows.None, older?.Tables[i] ?? Rows.None);
            }
            return SnapshotResult.Applied;
        }

        void ReadTable(int index)
        {
            Draft p = drafts[index];
            bits.Begin(p.Table.Path);
            bool fullRoot = index == 0 && p.Last.Count == 0;
            if (!bits.Flag())
            {
                if (fullRoot) throw PlainSnapshot();
                KeepTable(index);
                return;
            }
            if (index > 0)
            {
                ReadRows(p);
            }
            else if (fullRoot)
            {
                p.Merge(removed, 0, 0, keys, 1);
            }
            else
            {
                p.KeepAll();
                if (bits.Flag()) p.MarkRootChanged();
            }
            ReadGroup(p, p.Table.Group);
        }

        // Makes a table, and those within it, the same as in the baseline.
        void KeepTable(int index)
        {
            drafts[index].KeepAll();
            KeepTablesOf(tables[index].Group);
        }

        void KeepTablesOf(Group group)
        {
            foreach (int index in group.Tables) KeepTable(index);
            foreach (Group extension in group.Extensions) KeepTablesOf(extension);
        }

        // Reads which rows are removed, added and changed, and lays out the new table.
        void ReadRows(Draft p)
        {
            int kept = p.Last.Count, bounds = ReadSet(ref removed, kept);
            for (int i = 0; i < bounds; i += 2) kept -= (int)(removed[i + 1] - removed[i]);

            long added = bits.Number();
            Allow(added, (kept + added) * p.Table.RowSize);
            if (added > 0) ReadKeys(p.Table, (int)added);
            if (!p.Merge(removed, bounds, kept, keys, (int)added)) throw bits.Malformed("a new row's key is out of order, or is already there");
            bounds = ReadSet(ref indexes, kept);
            p.MarkChanged(indexes, bounds);
        }

        // Counts new rows, or the bytes that a patch adds, against the input's limits, before any
        // memory is taken for them. size is the least that the state's will be.
        void Allow(long added, long size)
        {
            if (added > additionsLeft) throw bits.Fault(Cause.TooLarge, added + " new rows or bytes are more than one for each bit of the input");
            if (size > MaxSize) throw bits.Fault(Cause.TooLarge, OverSize(size));
            additionsLeft -= (int)added;
        }

        // Reads a set among n rows as the start and the end of each of its runs, and returns how many of those there are.
        int ReadSet(ref uint[] set, int n)
        {
            int bounds = bits.Positions(ref set, n);
            if (bounds % 2 == 1) set[bounds++] = (uint)n;
            return bounds;
        }

        // Reads the keys of new rows, which come word by word, and puts each key's words together.
        void ReadKeys(Table table, int count)
        {
            int width = table.Keys.Length;
            Scratch.Room(ref keys, count * width);
            for (int word = 0; word < width; word++)
            {
                ReadAddedWords(table, table.Keys[word], count, false);
                for (int row = 0; row < count; row++) keys[row * width + word] = values[row];
            }
            bits.Need(0);
        }

        void ReadGroup(Draft p, Group group)
        {
            if (group.Columns.Length > 0 && p.ChangedCount + p.AddedCount > 0) ReadColumns(p, group.Columns);
            foreach (int index in group.Tables) ReadTable(index);
            ReadExtensions(p, group.Extensions);
        }

        // Reads the extensions that end a group, and skips those that are not known.
        void ReadExtensions(Draft p, Group[] known)
        {
            for (int previous = -1, next = 0; ;)
            {
                bits.Begin(p.Table.Path);
                (int id, uint length) = bits.Flag() ? ((int)bits.Bits(8), bits.Number(ExtensionLengthOrder)) : (PastEveryId, 0u);
                if (id <= previous) throw bits.Malformed("extension " + id + " comes after extension " + previous);
                bits.Need(length);
                for (; next < known.Length && known[next].Id < id; next++) PassUnsent(p, known[next]);
                if (id == PastEveryId) return;

                int end = bits.At + (int)length;
                if (next < known.Length && known[next].Id == id)
                {
                    ReadGroup(p, known[next]);
                    bits.Begin(known[next++].Path);
                    if (bits.At != end) throw bits.Malformed("extension " + id + " does not have the length that it gives");
                }
                (bits.At, previous) = (end, id);
            }
        }

        void PassUnsent(Draft p, Group extension)
        {
            KeepTablesOf(extension);
            if (!extension.Required || p.AddedCount == 0) return;
            bits.Path = extension.Path;
            throw bits.Fault(Cause.Missing, "required extension " + extension.Id + " is missing");
        }

        // Only servers of commit d6cb0cb sent this form.
        WireException PlainSnapshot() => bits.Malformed("it is a plain snapshot, from an older gamewire; update the server, or convert the recording");

        static string OverSize(long size) => "the snapshot's rows take " + size + " bytes, past the limit of " + MaxSize;
    }
}
