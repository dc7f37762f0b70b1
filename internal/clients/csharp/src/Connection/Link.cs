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
    /// the sending, Link.Receive.cs the receiving, and Link.Acks.cs the acknowledgements of snapshots.
    /// </summary>
    internal sealed partial class Link : ITransportLink
    {
        public const int QueueLimit = 4 << 20;

        // The server has 10 seconds to accept the connection. As in KeepAlive, they are counted as checks.
        const int HandshakeCheckMillis = 1000, HandshakeChecks = 10;

        static readonly Stopwatch uptime = Stopwatch.StartNew();

        /// <summary>The time in milliseconds. Tests replace it.</summary>
        public Func<long> Clock = () => uptime.ElapsedMilliseconds;

        readonly object gate = new object();
        readonly ProtocolInfo protocol;
        readonly MessageBuffer outgoing = new MessageBuffer(); // the one message being sent
        ITransport? transport;
        ClientException? end;
        bool welcomed; // the server has accepted the connection
        bool sending;  // the transport's Send is running
        long sendLimit, sendQueueLimit = QueueLimit;

        // A check runs once in each interval. The connection ends when patience checks in a row
        // find that nothing has arrived, or never if patience is 0. The server's Welcome sets both.
        long intervalMillis = HandshakeCheckMillis, nextCheck;
        uint patience = HandshakeChecks, silentChecks;
        bool heardSinceCheck, pongedSinceCheck;

        long roundTripMicros, skipped;

        // Sending never waits, so the game may not know that its last messages were lost.
        bool gameHasSent;
        bool gameKnowsEnd;                // Poll has taken an end that the game did not ask for
        ClientException? failedToDeliver; // what went wrong after the game had closed

        public Link(ProtocolInfo protocol) => this.protocol = protocol;

        public TimeSpan RoundTripTime => TimeSpan.FromTicks(Interlocked.Read(ref roundTripMicros) * 10);

        public long Skipped => Interlocked.Read(ref skipped);

        /// <summary>
        /// Why the game's last messages may not have arrived, or null if they did or Poll has reported
        /// the end. It is final once the transport has closed.
        /// </summary>
        public ClientException? UnreportedLoss
        {
            get
            {
                lock (gate)
                {
                    if (!gameHasSent || gameKnowsEnd) return null;
                    return ClosedByGame ? failedToDeliver : end;
                }
            }
        }

        bool ClosedByGame => end?.Reason == Reason.Closed;

        public void CountSkipped() => Interlocked.Increment(ref skipped);

        /// <summary>Opens the transport, unless the link has ended already.</summary>
        public void Start(ITransport carrier)
        {
            lock (gate)
            {
                if (end != null) return;
                transport = carrier;
                nextCheck = Clock() + intervalMillis;
                try
                {
                    carrier.Open(this);
                }
                catch (Exception error)
                {
                    // Open may have failed because another client is using the transport, so do not close it.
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

        /// <summary>Does the reading and the keep-alive check for a transport that has no thread of its own.</summary>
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

        // A debugger or a suspended app can pause this process for minutes, which would look like a
        // silent server. So silence is counted in checks, and a pause of any length is one check.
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

        public void Ended(Exception? error)
        {
            lock (gate)
            {
                // A server closes in order once it has read all that came before our own close.
                if (error == null && ClosedByGame) return;
                End(ClientException.Lost(error));
            }
        }

        /// <summary>Closes the transport. Only the first cause counts, and it is returned.</summary>
        public ClientException End(ClientException cause)
        {
            lock (gate)
            {
                if (ClosedByGame && cause.Reason != Reason.Closed) failedToDeliver ??= cause;
                if (end != null) return end;
                end = cause;
                try
                {
                    transport?.Close(flush: cause.Reason == Reason.Closed);
                }
                catch (Exception)
                {
                    // A transport that has broken often cannot close either. The game must
                    // still learn the first cause, and its waiting calls must still fail.
                }
                return cause;
            }
        }

        void Check()
        {
            // While the inbox is full the transport does not read, so silence says nothing about the server.
            if (welcomed && (heardSinceCheck || IsFull))
            {
                // The server drops a client that it does not hear from. Its Pings may be queued
                // behind a long message, so send a Pong without waiting for one.
                if (!pongedSinceCheck) SendControl(ControlFlag.Pong, 0);
                (heardSinceCheck, pongedSinceCheck, silentChecks) = (false, false, 0);
            }
            else if (patience > 0)
            {
                silentChecks++;
                if (silentChecks < patience) return;
                End(welcomed
                    ? ClientException.Local(Reason.Lost, "the server sent nothing for " + intervalMillis * patience + " ms")
                    : ClientException.Local(Reason.Timeout, "the server did not accept the connection within 10 seconds"));
            }
        }

        void SendWithinLimit(IRoutedMessage message)
        {
            int size = outgoing.Length - MessageBuffer.HeaderSize;
            if (size > sendLimit) throw new WireException(Cause.TooLarge, message.GetType().Name, 0, size + " bytes are over the server's limit of " + sendLimit);
            gameHasSent = true;
            SendOutgoing();
        }

        void SendOutgoing()
        {
            if (acks.Length > 0) SendAfterAcks(outgoing.Finish());
            else Transmit(outgoing.Finish());
        }

        // Once the link has ended, a message is dropped without an error. The game cannot know
        // of the end until Poll reports it, and messages that were sent just before are lost too.
        void Transmit(ReadOnlySpan<byte> message)
        {
            if (end != null) return;

            // The server may allow messages larger than the queue. Raise the limit so that one fits, with room for others.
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
