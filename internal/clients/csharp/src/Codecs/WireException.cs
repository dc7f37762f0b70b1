#nullable enable
namespace Wire
{
    using System.IO;

    /// <summary>Why a value could not be read or written. Go has message.ErrTruncated and so on.</summary>
    public enum Cause
    {
        /// <summary>More bytes were needed.</summary>
        Truncated,

        /// <summary>No further bytes could make the input right, or the value has no encoding.</summary>
        Malformed,

        /// <summary>A size is over a limit, or a value does not fit its field.</summary>
        TooLarge,

        /// <summary>A required extension field is absent.</summary>
        Missing,
    }

    /// <summary>Says which field was at fault, and why. It never quotes content, which may hold passwords.</summary>
    public sealed class WireException : IOException
    {
        internal WireException(Cause cause, string field, long offset, string reason)
            : base(field + " at byte " + offset + ": " + reason)
        {
            Cause = cause;
            Field = field;
            Offset = offset;
        }

        /// <summary>The kind of fault.</summary>
        public Cause Cause { get; }

        /// <summary>The path of the field in Go's names, as in "Snapshot.Entities[3].Health".</summary>
        public string Field { get; }

        /// <summary>
        /// Where the field starts in the content. When writing fails inside a union's variant, or an
        /// extension that is sent as a list, it counts from the start of that variant or value.
        /// </summary>
        public long Offset { get; }
    }
}
