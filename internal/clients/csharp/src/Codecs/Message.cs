#nullable enable
namespace Wire
{
    using System;
    using System.Buffers;

    /// <summary>Every generated message, of every protocol. Different values may be used on different threads.</summary>
    /// <remarks>
    /// A Dictionary is written in its own order. Of keys that read as the same text, because their
    /// bytes are not UTF-8, the last wins. A TimeSpan is read rounded toward zero to 100 ns. A local
    /// DateTime is converted to UTC. A message or a union's variant is always a class, never a struct.
    /// </remarks>
    public interface IMessage
    {
        /// <summary>
        /// Sets this value from one message's content, and keeps nothing of that content.
        /// It overwrites the value's lists and nested objects in place, by position. To keep an
        /// element, remove it from its list or map first, or read into a new value. No object may be
        /// in two places of the value. After a failure the value is partly overwritten, and can be read into again.
        /// </summary>
        /// <remarks>
        /// It allocates only for a new string, a variant or optional object that was not there before,
        /// more capacity, and each map key that has U+FFFD. A list or map that shrinks keeps its spare
        /// elements, and each thread remembers up to 2,048 short strings, so changing counts and moving
        /// names make no garbage.
        /// A reused value lets its spares go once they are far more than its latest content needs.
        /// </remarks>
        /// <exception cref="WireException">The content is bad.</exception>
        void ReadFrom(ReadOnlySpan<byte> content);

        /// <summary>Appends this value's content to output, or throws and appends nothing. Once warm, it does not allocate.</summary>
        /// <exception cref="WireException">
        /// A field cannot be sent: Go would refuse it, or it is a null where Go has no nil, an array of another
        /// length, half of a surrogate pair, a DateTime of unspecified Kind or a TimeSpan of over 292 years.
        /// </exception>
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
}
