#nullable enable
namespace Wire.Runtime
{
    using System;

    internal sealed partial class Link
    {
        /// <summary>
        /// What one transport reports to. A session outlives its transports, and one that has been given
        /// up may still report bytes or an error. So only what the current one says is passed on.
        /// </summary>
        internal sealed class Attachment : ITransportLink
        {
            public readonly Link Link;
            public readonly ITransport Transport;

            public Attachment(Link link, ITransport transport) => (Link, Transport) = (link, transport);

            public bool IsFull => IsCurrent && Link.IsFull;

            bool IsCurrent => Link.current == this;

            public void Opened()
            {
                lock (Link.gate)
                {
                    if (IsCurrent) Link.Greet();
                }
            }

            public void Receive(ReadOnlySpan<byte> bytes)
            {
                lock (Link.gate)
                {
                    if (IsCurrent) Link.Receive(bytes);
                }
            }

            public int KeepAlive()
            {
                lock (Link.gate) return IsCurrent || Link.broken == this ? Link.KeepAlive() : int.MaxValue;
            }

            public void Ended(Exception? error)
            {
                lock (Link.gate)
                {
                    if (IsCurrent) Link.Ended(error);
                }
            }

            public void Close(bool flush)
            {
                try
                {
                    Transport.Close(flush);
                }
                catch (Exception)
                {
                    // A transport that has broken often cannot close either. The game must
                    // still learn the first cause, and its waiting calls must still fail.
                }
            }
        }
    }
}
