#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;

    // The extension area at the end of a content.
    public partial struct Reader
    {
        // Returns the length of a bool's or a number's value, and 0 for the other kinds.
        static int KindSize(int kind) => kind switch { 1 or 2 or 3 => 1, 4 or 5 => 2, 6 or 7 or 10 => 4, 8 or 9 or 11 => 8, _ => 0 };

        /// <summary>Checks and skips the area of a content that knows no extension.</summary>
        [MethodImpl(Bytes.Inline)]
        public int SkipArea(Span<byte> b, int at) => at == b.Length ? at : CheckArea(b, at, null);

        /// <summary>
        /// Moves to the next known field that is not a list, and checks those that it passes.
        /// It returns false at the end of the area, or at a fault; EndArea tells which.
        /// </summary>
        public bool NextExtension(Span<byte> b, ref AreaWalk walk)
        {
            while (walk.Next < b.Length)
            {
                int start = walk.Next;
                Extension? known = walk.Area.Find(b[start]);
                if (!NextField(b, ref walk) || known != null && !CheckKnown(b, start, walk, known))
                {
                    In(known?.Path ?? "");
                    return false;
                }
                if (known != null && known.Kind != Extension.ListKind) return true;
            }
            return false;
        }

        /// <summary>Checks that the walk met no fault, and saw every required field.</summary>
        public int EndArea(Span<byte> b, ref AreaWalk walk)
        {
            if (fault != null) return -1;
            foreach (Extension known in walk.Area.Extensions)
            {
                if (!known.Required || walk.Saw(known.Id)) continue;
                if (known.Kind == Extension.ListKind && lists!.Lists[known.Id]!.Instances == 0) continue;
                Fail(Cause.Missing, b.Length, "required extension " + known.Id + " is missing");
                return In(known.Path);
            }
            return b.Length;
        }

        // Checks an area that has no field for the caller to read.
        int CheckArea(Span<byte> b, int at, Area? area)
        {
            var walk = new AreaWalk(area ?? Area.Empty, at);
            NextExtension(b, ref walk);
            return EndArea(b, ref walk);
        }

        // Moves past one field, with the checks that apply whether or not it is known.
        bool NextField(Span<byte> b, ref AreaWalk walk)
        {
            int start = walk.Next;
            if (!Has(b, start, 2)) return false;
            int id = b[start], kind = b[start + 1];
            int at = Uvarint(b, start + 2, 32, out ulong length);
            if (at < 0)
            {
                fault!.MoveTo(start);
                return false;
            }
            if (KindSize(kind) != 0 && (long)length != KindSize(kind))
                return Malformed(start, id, "needs a length of " + KindSize(kind) + ", not " + length);
            if (!CheckCount(start, (long)length, int.MaxValue, 1, b.Length - at, out int size)) return false;
            if (walk.Saw(id)) return Malformed(start, id, "comes twice");
            walk.Mark(id);
            (walk.Id, walk.Kind, walk.At, walk.Next) = (id, kind, at, at + size);
            return true;
        }

        bool CheckKnown(Span<byte> b, int start, in AreaWalk walk, Extension known)
        {
            int size = walk.Size;
            if (walk.Kind != known.Kind) return Malformed(start, known.Id, "has kind " + walk.Kind + ", not " + known.Kind);
            if (known.Length != 0 && size != known.Length) return Malformed(start, known.Id, "holds " + size + " bytes, not " + known.Length);
            if (size > known.Limit) return OverLimit(start, size, known.Limit) >= 0;
            return known.Kind != Extension.ListKind || CheckList(b.Slice(0, walk.Next), start, known);
        }

        // Checks a list, all of whose values have been read by now.
        bool CheckList(Span<byte> b, int start, Extension known)
        {
            ListCursor list = lists!.Lists[known.Id]!;
            if (list.Count != list.Instances) return Malformed(start, known.Id, "does not count one value for each of " + list.Instances + " instances");
            lists = list;
            int end = CheckArea(b, list.At, known.Inner);
            lists = list.Outer;
            return end >= 0;
        }

        bool Malformed(int start, int id, string reason) => Fail(Cause.Malformed, start, "extension " + id + " " + reason) >= 0;
    }
}
