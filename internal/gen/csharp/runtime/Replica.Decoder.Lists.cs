#nullable enable
namespace Wire.Runtime
{
    using System;

    // The extensions of a plain snapshot. A struct's extension values lie at the end of the message, in one
    // list for all its instances. So the decoder notes the instances as it meets them, and comes back to them
    // in the extension area. A content has lists of its own, so its share of each list is copied to it.
    internal sealed partial class Decoder
    {
        const int NoContent = -1;

        Instance[] instances = Array.Empty<Instance>();
        PartialContent[] contents = Array.Empty<PartialContent>();
        int instanceCount, contentCount;

        // The end of the extension field that is being read, in bits.
        int fieldEnd;

        // A struct whose value for one extension is still to come: one in a row, or all those in a content.
        struct Instance
        {
            public PlainStep Step;
            public Patch Patch;
            public int Row, Content, Count;
            public int Mark; // where its list starts in the content's bytes
        }

        // A content whose extension lists are still being gathered. Its buffer is reused by later snapshots.
        struct PartialContent
        {
            public Patch Patch;
            public Column Column;
            public int Row, Offset, Length;
            public byte[]? Bytes;

            // Opens a gap of that many bytes at a position, and returns it.
            public Span<byte> Insert(int at, int count)
            {
                if (Bytes == null || Bytes.Length < Length + count) Array.Resize(ref Bytes, 2 * (Length + count));
                Buffer.BlockCopy(Bytes, at, Bytes, at + count, Length - at);
                Length += count;
                return Bytes.AsSpan(at, count);
            }

            public void InsertVarint(int at, int n)
            {
                for (; n >= 0x80; n >>= 7) Insert(at++, 1)[0] = (byte)(n & 0x7f | 0x80);
                Insert(at, 1)[0] = (byte)n;
            }
        }

        void AddInstance(PlainStep step, Patch p, int row, int content)
        {
            if (instanceCount == instances.Length) Array.Resize(ref instances, 2 * instanceCount + 16);
            instances[instanceCount++] = new Instance { Step = step, Patch = p, Row = row, Content = content, Count = 1 };
        }

        void BeginContent(PlainStep step, Patch p, int row, Column column)
        {
            if (contentCount == contents.Length) Array.Resize(ref contents, 2 * contentCount + 16);
            ref PartialContent c = ref contents[contentCount];
            (c.Patch, c.Row, c.Column, c.Offset, c.Length) = (p, row, column, bits.At / 8, 0);
            CopyValues(step.Body, 1, contentCount++);
        }

        // Copies values from the input to a content, and notes the instances within them. It reports whether any byte is not 0.
        bool CopyValues(PlainStep[] steps, int count, int content)
        {
            int start = bits.At;
            Skip(steps, count, content, instanceCount);
            bits.Need(0);
            ref PartialContent c = ref contents[content];
            int at = c.Length, length = (bits.At - start) / 8;
            Span<byte> values = c.Insert(at, length);
            bits.At = start;
            bits.Read(c.Bytes!, at, length);
            return !AllZero(values);
        }

        static bool AllZero(Span<byte> bytes)
        {
            int i = 0;
            while (i < bytes.Length && bytes[i] == 0) i++;
            return i == bytes.Length;
        }

        // Follows steps that many times. The content's instances are those from first on.
        void Skip(PlainStep[] steps, long times, int content, int first)
        {
            for (; times > 0; times--)
            {
                bits.Need(0);
                foreach (PlainStep step in steps)
                {
                    switch (step.Op)
                    {
                        case PlainOp.SkipBytes:
                            bits.SkipBytes(step.ReadCount(bits) * step.At);
                            break;
                        case PlainOp.SkipRepeated:
                            Skip(step.Body, step.ReadCount(bits), content, first);
                            break;
                        case PlainOp.SkipOptional:
                            Skip(step.Body, Math.Min(bits.Bits(8), 1), content, first);
                            break;
                        case PlainOp.SkipVarint:
                            bits.WideVarint();
                            break;
                        case PlainOp.SkipCString:
                            while (bits.Bits(8) != 0) continue;
                            break;
                        case PlainOp.SkipUnion:
                            if (bits.Varint() != 0) bits.SkipBytes(bits.Varint());
                            break;
                        default:
                            int i = first;
                            while (i < instanceCount && instances[i].Step.At != step.At) i++;
                            if (i < instanceCount) instances[i].Count++;
                            else AddInstance(step, contents[content].Patch, contents[content].Row, content);
                            break;
                    }
                }
            }
        }

        // Reads extension fields up to the bit at end, for the instances from first on.
        void ReadPlainArea(int first, int end)
        {
            for (int previous = -1; ;)
            {
                bits.Begin(tables[0].Path);
                (int id, uint kind, uint length) = bits.At < end ? ((int)bits.Bits(8), bits.Bits(8), bits.Varint()) : (PastEveryId, 0u, 0u);
                bits.Need(8L * length);
                if (id <= previous) throw bits.Malformed("extension " + id + " comes after extension " + previous);
                (long count, int wanted) = (0, 0);
                for (int i = first; i < instanceCount; i++)
                {
                    PlainStep step = instances[i].Step;
                    if (step.At == id) (count, wanted) = (count + instances[i].Count, step.Size);
                    if (step.Op == PlainOp.RequiredExtension && previous < step.At && step.At < id)
                        throw bits.Fault(Cause.Missing, "required extension " + step.At + " is missing");
                }
                if (id == PastEveryId) return;

                int next = bits.At + 8 * (int)length;
                if (count == 0) bits.At = next;
                else if (kind == wanted && (kind != Extension.ListKind || bits.Varint() == count)) ReadPlainField(id, kind == Extension.ListKind, first, next);
                else throw bits.Malformed("extension " + id + " is not of kind " + wanted + ", with " + count + " values");
                bits.Begin(tables[0].Path);
                if (bits.At != next) throw bits.Malformed("extension " + id + " does not have the length that it gives");
                previous = id;
            }
        }

        // Reads one extension's value for each instance, and then the area that ends its list.
        void ReadPlainField(int id, bool isList, int first, int end)
        {
            int last = instanceCount;
            fieldEnd = end;
            for (int i = first; i < last; i++)
            {
                Instance x = instances[i];
                if (x.Step.At != id) continue;
                bits.Begin(x.Patch.Table.Path);
                if (x.Content == NoContent)
                {
                    ReadPlainRow(x.Step.Body, x.Patch, x.Row);
                    continue;
                }
                int mark = instances[i].Mark = contents[x.Content].Length;
                if (CopyValues(x.Step.Body, x.Count, x.Content) || x.Step.Op != PlainOp.PointerExtension) contents[x.Content].InsertVarint(mark, x.Count);
                else contents[x.Content].Length = mark; // a list of nulls is left out
            }
            if (isList) ReadPlainArea(last, end);
            instanceCount = last;

            // Only now, with the lists within it, is each list's length known.
            for (int i = first; i < last; i++)
            {
                Instance x = instances[i];
                if (x.Step.At != id || x.Content == NoContent || contents[x.Content].Length == x.Mark) continue;
                ref PartialContent c = ref contents[x.Content];
                c.InsertVarint(x.Mark, c.Length - x.Mark);
                Span<byte> head = c.Insert(x.Mark, 2);
                (head[0], head[1]) = ((byte)id, (byte)Extension.ListKind);
            }
        }

        void FinishContents()
        {
            for (int i = 0; i < contentCount; i++)
            {
                PartialContent c = contents[i];
                Span<byte> bytes = c.Bytes.AsSpan(0, c.Length);
                if (AllZero(bytes)) continue; // a source keeps an empty blob for the zero value, and sizes should agree
                bits.Begin(c.Column.Path, c.Offset);
                bytes.CopyTo(RoomForBlob(c.Length));
                c.Patch.Now.Blobs[c.Row * c.Patch.Table.Blobs + c.Column.At] = KeepBlob(c.Column, c.Length);
            }
        }

        // Lets go of the buffers that earlier plain snapshots left, if this one cannot need nearly so much.
        void TrimContents(int inputLength)
        {
            const int EntrySize = 80; // with its buffer's own overhead
            long held = (long)EntrySize * contents.Length;
            foreach (PartialContent c in contents) held += c.Bytes?.Length ?? 0;
            if (held > 4L * EntrySize * inputLength + (1 << 20)) (contents, instances) = (Array.Empty<PartialContent>(), Array.Empty<Instance>());
        }
    }
}
