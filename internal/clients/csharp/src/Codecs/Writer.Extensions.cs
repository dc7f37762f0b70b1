#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// Bytes that cannot yet go where they belong: the values of one extension list, or a
    /// content that outgrew the output's free space. Lists form a tree that a thread keeps from
    /// one write to the next. A failed write drops the tree, so its bytes cannot reach the next one.
    /// </summary>
    internal sealed class SideBuffer
    {
        // One huge message must not hold its memory for ever.
        public const int LargestKept = 4 << 20;

        public readonly SideBuffer? Outer;
        public byte[] Bytes = Array.Empty<byte>();
        public int Length, Count;
        public bool AnyPresent;

        // The lists in this content's own area, by ID, and the root for a variant within it.
        public SideBuffer?[] Lists = Array.Empty<SideBuffer>();
        public SideBuffer? Variant;

        public SideBuffer(SideBuffer? outer = null) => Outer = outer;

        public SideBuffer? Find(int id) => id < Lists.Length ? Lists[id] : null;

        public SideBuffer AddList(int id)
        {
            if (Lists.Length <= id) Array.Resize(ref Lists, id + 1);
            return Lists[id] = new SideBuffer(this);
        }

        public void Reset()
        {
            (Length, Count, AnyPresent) = (0, 0, false);
            if (Bytes.Length > LargestKept) Bytes = Array.Empty<byte>();
        }
    }

    // Extension fields. A codec meets a nested struct's extension in the middle of the fixed
    // part, but it belongs at the end of the content, so it waits in a side buffer.
    public ref partial struct Writer
    {
        [ThreadStatic] static SideBuffer? idleLists;

        /// <summary>Writes an extension's ID and kind. Its length comes next.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Extension(int at, byte id, byte kind) => Byte(Byte(at, id), kind);

        /// <summary>Moves the fault to the start of its extension field, and returns -1.</summary>
        public int InExtension(int start, string field)
        {
            fault!.MoveTo(start);
            return In(field);
        }

        /// <summary>Begins a content that has lists.</summary>
        public void OpenLists()
        {
            if (lists == null)
            {
                lists = idleLists ?? new SideBuffer();
                idleLists = null;
            }
            else
            {
                lists.Variant ??= new SideBuffer(lists);
                lists = lists.Variant;
            }
        }

        /// <summary>Ends the content that OpenLists began, once all its lists are written.</summary>
        public void CloseLists()
        {
            if (lists!.Outer == null) idleLists = lists;
            lists = lists.Outer;
        }

        /// <summary>Makes a writer for the next value of that list, and returns where the value starts.</summary>
        [MethodImpl(Bytes.Inline)]
        public int BeginValue(int id, out Writer value)
        {
            SideBuffer list = lists!.Find(id) ?? lists.AddList(id);
            value = new Writer(list.Bytes) { side = list, lists = list, depth = depth };
            return list.Length;
        }

        /// <summary>Adds what the value's writer wrote to its list, or takes over its fault.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool EndValue(ref Writer value, int end, bool present)
        {
            SideBuffer list = value.side!;
            if (end < 0)
            {
                fault = value.fault!;
                fault.Rebase(list.Length);
                return false;
            }
            list.Length = end;
            list.Count++;
            list.AnyPresent |= present;
            return true;
        }

        /// <summary>Writes the list with that ID as an extension field, unless it has only nulls or nothing.</summary>
        public int List(int at, byte id) => List(at, id, lists!.Find(id));

        int List(int at, byte id, SideBuffer? list)
        {
            if (list == null) return at;
            if (list.AnyPresent)
            {
                int start = BeginSized(Extension(at, id, Runtime.Extension.ListKind));
                at = Raw(Uvarint(start, (ulong)list.Count), list.Bytes.AsSpan(0, list.Length));
                for (int inner = 0; inner < list.Lists.Length; inner++) at = List(at, (byte)inner, list.Lists[inner]);
                at = EndSized(start, at);
            }
            list.Reset();
            return at;
        }
    }
}
