#nullable enable
namespace Wire.Runtime
{
    using System.ComponentModel;

    /// <summary>What a step skips. The Count ops also name the forms of a count.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public enum Op
    {
        /// <summary>Ends a sequence of steps.</summary>
        End,

        /// <summary>Bytes up to the first one below 0x80.</summary>
        Varint,

        /// <summary>Bytes up to the first zero.</summary>
        CString,

        /// <summary>A variant number; unless that is 0, a length and those bytes.</summary>
        Union,

        /// <summary>A fixed number of elements.</summary>
        Times,

        /// <summary>A byte; unless that is 0, one element.</summary>
        Flag,

        /// <summary>A uvarint count of elements.</summary>
        Count,

        /// <summary>A uint8 count.</summary>
        Count8,

        /// <summary>A uint16 count.</summary>
        Count16,

        /// <summary>A big-endian uint16 count.</summary>
        Count16BE,

        /// <summary>An int32 count.</summary>
        Count32,

        /// <summary>A big-endian int32 count.</summary>
        Count32BE,
    }

    /// <summary>An extension field that a reader knows.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class Extension
    {
        internal const int StringKind = 12, BytesKind = 13, ListKind = 14;

        internal readonly int Id, Kind, Length, Limit;
        internal readonly string Path;
        internal readonly bool Required;
        internal readonly Area Inner;

        /// <summary>
        /// Describes a field. Length is that of a byte array, limit bounds a string or bytes,
        /// and inner is the area that ends a list.
        /// </summary>
        public Extension(int id, int kind, string path, bool required = false, int length = 0, int limit = int.MaxValue, Area? inner = null)
        {
            Id = id;
            Kind = kind;
            Path = path;
            Required = required;
            Length = length;
            Limit = limit;
            Inner = inner ?? Area.Empty;
        }
    }

    /// <summary>The extension fields that can end one content.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public sealed class Area
    {
        /// <summary>The numbers in a step: its Op, its times, and its element's sequence and size.</summary>
        internal const int StepLength = 4;

        internal static readonly Area Empty = new Area(new Extension[0]);

        internal readonly Extension[] Extensions;
        internal readonly int[]? Steps;
        internal readonly int Sequence, Size;

        /// <summary>
        /// Describes an area, by ascending ID. If it has lists, the rest says how to skip a value
        /// before it: by the steps from that sequence on or, if sequence is -1, as size bytes.
        /// </summary>
        public Area(Extension[] extensions, int[]? steps = null, int sequence = -1, int size = 0)
        {
            Extensions = extensions;
            Steps = steps;
            Sequence = sequence;
            Size = size;
        }

        internal static int CountWidth(Op form) => form == Op.Count8 ? 1 : form <= Op.Count16BE ? 2 : 4;

        internal Extension? Find(int id)
        {
            foreach (Extension known in Extensions)
            {
                if (known.Id == id) return known;
            }
            return null;
        }
    }

    /// <summary>A reader's progress through an extension area.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public struct AreaWalk
    {
        internal readonly Area Area;
        internal int Next;
        ulong seen0, seen1, seen2, seen3;

        /// <summary>Starts at the area's first byte.</summary>
        public AreaWalk(Area area, int at)
        {
            this = default;
            Area = area;
            Next = at;
        }

        /// <summary>The current field's ID.</summary>
        public int Id { readonly get; internal set; }

        /// <summary>Where the current field's value starts.</summary>
        public int At { readonly get; internal set; }

        /// <summary>The bytes in the current field's value.</summary>
        public readonly int Size => Next - At;

        internal int Kind { readonly get; set; }

        /// <summary>Reports whether a field with that ID has come.</summary>
        public readonly bool Saw(int id) => ((id < 128 ? id < 64 ? seen0 : seen1 : id < 192 ? seen2 : seen3) >> id & 1) != 0;

        internal void Mark(int id)
        {
            // A shift uses only the low six bits of its count.
            ulong bit = 1UL << id;
            if (id < 64) seen0 |= bit;
            else if (id < 128) seen1 |= bit;
            else if (id < 192) seen2 |= bit;
            else seen3 |= bit;
        }
    }
}
