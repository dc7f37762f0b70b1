#nullable enable
namespace Wire
{
    using System;
    using System.Collections.Generic;

    /// <summary>A message declared with //wire:message, which gets no answer.</summary>
    public interface IOneWayMessage : IRoutedMessage
    {
    }

    /// <summary>A request declared with //wire:call, which the server answers with a TReply.</summary>
    public interface ICall<TReply> : IRoutedMessage where TReply : class, IMessage
    {
        /// <summary>Returns an empty reply to read into.</summary>
        TReply NewReply();
    }

    /// <summary>One version of a protocol. wiregen writes it as Protocol.Instance, beside your types.</summary>
    public sealed class ProtocolInfo
    {
        readonly Dictionary<Type, Func<IRoutedMessage>> constructors = new Dictionary<Type, Func<IRoutedMessage>>();

        /// <summary>
        /// For generated code, which gives the bytes in base 64. It lists the constructors
        /// because "new T()" works by reflection, which code stripping can break.
        /// </summary>
        public ProtocolInfo(string fingerprint, string digest, Func<IRoutedMessage>[] messages)
        {
            Fingerprint = Convert.FromBase64String(fingerprint);
            Digest = Convert.FromBase64String(digest);
            foreach (Func<IRoutedMessage> create in messages) constructors[create().GetType()] = create;
        }

        /// <summary>What the server compares with its own version. It is opaque to a client.</summary>
        public ReadOnlyMemory<byte> Fingerprint { get; }

        /// <summary>The 16-byte hash of the fingerprint, which is all that equal versions exchange.</summary>
        public ReadOnlyMemory<byte> Digest { get; }

        /// <summary>Refuses a message of another protocol, whose bytes the server would misread.</summary>
        internal Func<IRoutedMessage> ConstructorOf(Type type) =>
            constructors.TryGetValue(type, out Func<IRoutedMessage>? create)
                ? create
                : throw new ArgumentException(type + " is not a message of this client's protocol");
    }
}
