#nullable enable
namespace Wire
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;

    /// <summary>A message declared with //wire:message, which gets no answer.</summary>
    public interface IOneWayMessage : IRoutedMessage
    {
    }

    /// <summary>
    /// A message that was declared unreliable. It may be lost. It is never repeated, nor handled after
    /// a newer one of its type, but it keeps no order with other messages.
    /// </summary>
    public interface IUnreliableMessage : IOneWayMessage
    {
    }

    /// <summary>A request declared with //wire:call, which the server answers with a TReply.</summary>
    public interface ICall<TReply> : IRoutedMessage where TReply : class, IMessage
    {
        /// <summary>Returns an empty reply to read into.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        TReply NewReply();
    }

    /// <summary>
    /// One version of a protocol. wiregen writes it as Protocol.Instance, beside your types. If the namespace
    /// already has a Protocol, the class takes the package's and the file's names, as in ChatMessagesProtocol.
    /// </summary>
    public sealed class ProtocolInfo
    {
        readonly Dictionary<Type, Func<IRoutedMessage>> constructors = new Dictionary<Type, Func<IRoutedMessage>>();

        /// <summary>
        /// For generated code, which gives the bytes in base 64. It lists the constructors
        /// because "new T()" works by reflection, which code stripping can break.
        /// </summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        public ProtocolInfo(string fingerprint, string digest, Func<IRoutedMessage>[] messages)
        {
            Fingerprint = Convert.FromBase64String(fingerprint);
            Digest = Convert.FromBase64String(digest);
            foreach (Func<IRoutedMessage> create in messages) constructors[create().GetType()] = create;
        }

        /// <summary>What the server compares with its own version. It is opaque to a client.</summary>
        internal ReadOnlyMemory<byte> Fingerprint { get; }

        /// <summary>The 16-byte hash of the fingerprint. The server asks for the fingerprint only if its own hash differs.</summary>
        internal ReadOnlyMemory<byte> Digest { get; }

        /// <summary>Refuses a message of another protocol, whose bytes the server would misread.</summary>
        internal void RequireMember(IRoutedMessage message) => ConstructorOf(message.GetType());

        /// <summary>Returns what makes a message of that type, or throws if the protocol has none.</summary>
        internal Func<IRoutedMessage> ConstructorOf(Type type) =>
            constructors.TryGetValue(type, out Func<IRoutedMessage>? create)
                ? create
                : throw new ArgumentException(type + " is not a message of this client's protocol");
    }
}
