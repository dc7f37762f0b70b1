#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.ComponentModel;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// A reader's place in one extension list, or the root of a content's lists. Cursors form
    /// a tree that a thread keeps from one read to the next, so that it is allocated once.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class ListCursor
    {
        internal readonly ListCursor? Outer;

        // The lists in this content's own area, by ID, and the root for a variant within it.
        internal ListCursor?[] Lists = Array.Empty<ListCursor>();
        internal ListCursor? Variant;

        // Count is -1 if the list is absent or its count is bad.
        internal int Count, Instances;

        internal ListCursor(ListCursor? outer) => Outer = outer;

        /// <summary>Where the next value starts.</summary>
        public int At { get; internal set; }

        /// <summary>Where the list ends.</summary>
        public int End { get; internal set; }

        internal void Reset(Area area)
        {
            foreach (Extension known in area.Extensions)
            {
                if (known.Kind != Extension.ListKind) continue;
                if (Lists.Length <= known.Id) Array.Resize(ref Lists, area.Extensions[area.Extensions.Length - 1].Id + 1);
                ListCursor list = Lists[known.Id] ??= new ListCursor(this);
                (list.Count, list.Instances) = (-1, 0);
            }
        }
    }

    // The extensions of nested structs. They lie in lists at the end of the content, but a codec
    // wants each value as it reads the struct. So the reader first skips the fixed part to find
    // the lists. That pass reports nothing: whatever stops it is met again by the codec, which knows the field.
    public partial struct Reader
    {
        [ThreadStatic] static ListCursor? idleLists;

        /// <summary>Finds the lists of the content that starts at that position.</summary>
        public void OpenLists(Span<byte> b, int at, Area area)
        {
            if (lists == null)
            {
                lists = idleLists ?? new ListCursor(null);
                idleLists = null;
            }
            else
            {
                lists.Variant ??= new ListCursor(lists);
                lists = lists.Variant;
            }

            // A reader of its own keeps this pass's faults out of the result.
            default(Reader).FindLists(b, at, 1, area, lists);
        }

        /// <summary>Ends the content that OpenLists began, and returns end.</summary>
        public int CloseLists(int end)
        {
            if (lists!.Outer == null) idleLists = lists;
            lists = lists.Outer;
            return end;
        }

        /// <summary>
        /// Counts an instance of the struct that has that extension. If its list has a value
        /// left, it returns the list, and the caller reads the value and calls EndValue.
        /// </summary>
        [MethodImpl(Bytes.Inline)]
        public ListCursor? BeginValue(int id)
        {
            ListCursor list = lists!.Lists[id]!;
            list.Instances++;
            if (list.Instances > list.Count) return null;
            lists = list;
            return list;
        }

        /// <summary>Moves the current list to the end of its value.</summary>
        [MethodImpl(Bytes.Inline)]
        public void EndValue(int end)
        {
            lists!.At = end;
            lists = lists.Outer;
        }

        // Opens the lists that follow that many values.
        void FindLists(Span<byte> b, int at, int values, Area area, ListCursor content)
        {
            if (area.Steps == null) return;
            content.Reset(area);
            at = Skip(b, at, values, area.Steps, area.Sequence, area.Size);
            if (at < 0) return;
            var walk = new AreaWalk(area, at);
            while (walk.Next < b.Length && NextField(b, ref walk))
            {
                Extension? known = area.Find(walk.Id);
                if (known?.Kind != Extension.ListKind || walk.Kind != Extension.ListKind) continue;
                Span<byte> bytes = b.Slice(0, walk.Next);
                at = Count(bytes, walk.At, Op.Count, int.MaxValue, 0, out int count);
                if (at < 0) continue;
                ListCursor list = content.Lists[known.Id]!;
                (list.At, list.End, list.Count) = (at, walk.Next, count);
                FindLists(bytes, at, count, known.Inner, list);
            }
        }

        // Skips that many elements. One that has steps takes at least a byte, so the input bounds the time.
        int Skip(Span<byte> b, int at, int times, int[] steps, int sequence, int size)
        {
            if (sequence < 0) return SkipBytes(b, at, (long)times * size);
            for (; times > 0; times--)
            {
                for (int i = sequence * Area.StepLength; steps[i] != (int)Op.End; i += Area.StepLength)
                {
                    var op = (Op)steps[i];
                    int count = steps[i + 1];
                    if (op != Op.Times) at = SkipPrefix(b, at, op, out count);
                    if (at < 0) return -1;
                    at = steps[i + 2] < 0 ? SkipBytes(b, at, (long)count * steps[i + 3]) : Skip(b, at, count, steps, steps[i + 2], 0);
                    if (at < 0) return -1;
                }
            }
            return at;
        }

        // Skips what comes before a step's elements, and says how many of those there are.
        [MethodImpl(Bytes.Inline)]
        int SkipPrefix(Span<byte> b, int at, Op op, out int count)
        {
            count = 0;
            if (at == b.Length) return -1;
            switch (op)
            {
                case Op.Varint:
                    while (b[at] >= 0x80)
                    {
                        at++;
                        if (at == b.Length) return -1;
                    }
                    return at + 1;
                case Op.CString:
                    int length = b.Slice(at).IndexOf((byte)0);
                    return length < 0 ? -1 : at + length + 1;
                case Op.Union:
                    return Variant(b, at, out _, out int end) < 0 ? -1 : end;
                case Op.Flag:
                    count = b[at] == 0 ? 0 : 1;
                    return at + 1;
                default:
                    return Count(b, at, op, int.MaxValue, 0, out count);
            }
        }

        static int SkipBytes(Span<byte> b, int at, long size) => size <= b.Length - at ? at + (int)size : -1;
    }
}
