#nullable enable
namespace Wire
{
    using System;
    using System.Buffers;
    using System.IO;

    /// <summary>Every generated message, of every protocol.</summary>
    public interface IMessage
    {
        /// <summary>
        /// Sets this value from one message's content, and keeps nothing of that content.
        /// It overwrites the value's lists and nested objects in place, so read into a new
        /// value if you still need the old ones. After a failure the value is partly overwritten.
        /// </summary>
        /// <exception cref="WireException">The content is bad.</exception>
        void ReadFrom(ReadOnlySpan<byte> content);

        /// <summary>Appends this value's content to output, or throws and appends nothing.</summary>
        /// <exception cref="WireException">A field cannot be sent.</exception>
        void WriteTo(IBufferWriter<byte> output);
    }

    /// <summary>A message that was declared with a Class and a Flag. A call's reply has none.</summary>
    public interface IRoutedMessage : IMessage
    {
        /// <summary>The first byte of the message's header.</summary>
        byte Class { get; }

        /// <summary>The second byte of the message's header.</summary>
        byte Flag { get; }
    }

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

        /// <summary>Where the field starts in the content.</summary>
        public long Offset { get; }
    }
}
