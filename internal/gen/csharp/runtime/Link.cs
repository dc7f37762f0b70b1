#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Diagnostics;
    using System.Threading;

    /// <summary>
    /// The half of a client that must go on while the game is not polling: the handshake, Pings
    /// and the keep-alive check. It has no thread or socket, and runs on whichever thread calls
    /// it, under one lock. What the game must see waits in the inbox. This file has the state and
    /// the sending, and Link.Receive.cs the receiving.
    /// </summary>
    internal sealed partial class Link : ITransportLink
    {
        public const int QueueLimit = 4 << 20;

        // The handshake's 10 seconds are counted in checks too, so that a long frame does not use them up.
        const int HandshakeCheckMillis = 1000, HandshakeChecks = 10;

        static readonly Stopwatch uptime = Stopwatch.StartNew();

        /// <summary>The time in milliseconds. Tests replace it.</summary>
        public Func<long> Clock = () => uptime.ElapsedMilliseconds;

        readonly object gate = new object();
        readonly ProtocolInfo protocol;
        readonly MessageBuffer outgoing = new MessageBuffer(); // the one message being sent
        ITransport? transport;
        ClientException? end;
        bool welcomed, sending;
        long sendLimit, sendQueueLimit = QueueLimit;

        long intervalMillis = HandshakeCheckMillis, nextCheck;
        uint patience = HandshakeChecks, silentChecks;
        bool heard, ponged; // since the last check

        long roundTripMicros, skipped;

        public Link(ProtocolInfo protocol) => this.protocol = protocol;

        public TimeSpan RoundTripTime => TimeSpan.FromTicks(Interlocked.Read(ref roundTripMicros) * 10);

        public long Skipped => Interlocked.Read(ref skipped);

        public void CountSkipped() => Interlocked.Increment(ref skipped);

        /// <summary>Opens the transport, unless the link has ended already.</summary>
        public void Start(ITransport carrier, int maxReadSize)
        {
            lock (gate)
            {
                if (end != null) return;
                (transport, readLimit, nextCheck) = (carrier, maxReadSize, Clock() + intervalMillis);
                try
                {
                    carrier.Open(this);
                }
                catch (Exception error)
                {
                    // What did not open is not ours to close: it may be carrying another client.
                    transport = null;
                    Ended(error);
                }
            }
        }

        public void Opened()
        {
            lock (gate)
            {
                Control.WriteHello(outgoing, protocol.Digest.Span);
                SendOutgoing();
            }
        }

        /// <summary>Gives a transport with no thread its turn.</summary>
        public void Poll()
        {
            try
            {
                if (Volatile.Read(ref end) == null) transport?.Poll();
            }
            catch (Exception error)
            {
                Ended(error);
            }
            KeepAlive();
        }

        public void Send(IRoutedMessage message)
        {
            lock (gate)
            {
                outgoing.Begin(message.Class, message.Flag);
                message.WriteTo(outgoing);
                SendWithinLimit(message);
            }
        }

        public void SendCall(uint id, IRoutedMessage request)
        {
            lock (gate)
            {
                Control.WriteCall(outgoing, id, request);
                SendWithinLimit(request);
            }
        }

        /// <summary>Sends a control message that is one uint32, such as a Pong or a Cancel.</summary>
        public void SendControl(ControlFlag flag, uint number)
        {
            lock (gate)
            {
                Control.WriteNumber(outgoing, flag, number);
                SendOutgoing();
            }
        }

        // This counts checks and not time, so that a pause of this process is not taken for the server's silence.
        public int KeepAlive()
        {
            lock (gate)
            {
                if (end != null || transport == null) return int.MaxValue;
                long now = Clock();
                if (now >= nextCheck)
                {
                    nextCheck = now + intervalMillis;
                    Check();
                }
                return (int)Math.Min(nextCheck - now, int.MaxValue);
            }
        }

        public void Ended(Exception? error) =>
            End(ClientException.Local(Reason.Lost, error?.Message ?? "the server closed the connection without a reason", error));

        /// <summary>Closes the transport. Only the first cause counts, and it is returned.</summary>
        public ClientException End(ClientException cause)
        {
            lock (gate)
            {
                if (end != null) return end;
                end = cause;
                transport?.Close(flush: cause.Reason == Reason.Closed);
                return cause;
            }
        }

        void Check()
        {
            if (welcomed && (heard || IsFull))
            {
                // Pings can be stuck behind other messages, but the server must still hear from us.
                if (!ponged) SendControl(ControlFlag.Pong, 0);
                (heard, ponged, silentChecks) = (false, false, 0);
            }
            else if (patience > 0 && ++silentChecks >= patience)
            {
                End(welcomed
                    ? ClientException.Local(Reason.Lost, "the server sent nothing for " + intervalMillis * patience + " ms")
                    : ClientException.Local(Reason.Timeout, "the server did not accept the connection within 10 seconds"));
            }
        }

        void SendWithinLimit(IRoutedMessage message)
        {
            int size = outgoing.Length - MessageBuffer.HeaderSize;
            if (size > sendLimit) throw new WireException(Cause.TooLarge, message.GetType().Name, 0, size + " bytes are over the server's limit of " + sendLimit);
            SendOutgoing();
        }

        // After the end a message is dropped, like any that was still on its way. Poll reports why.
        void SendOutgoing()
        {
            if (end != null) return;
            ReadOnlySpan<byte> message = outgoing.Finish();

            // A message that the server allows must fit the queue, and leave room for those behind it.
            sendQueueLimit = Math.Max(sendQueueLimit, 2L * message.Length);
            sending = true;
            try
            {
                if (transport!.Queued + message.Length <= sendQueueLimit) transport.Send(message);
                else End(ClientException.Local(Reason.Overflow, "over " + sendQueueLimit + " bytes were waiting to be sent"));
            }
            catch (Exception error)
            {
                Ended(error);
            }
            sending = false;
        }
    }
}
