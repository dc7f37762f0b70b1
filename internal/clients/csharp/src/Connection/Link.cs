#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Diagnostics;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>
    /// The half of a client that must go on while the game is not polling: the handshake, Pings
    /// and the keep-alive check. For the stream it has no thread or socket, and runs on whichever thread calls
    /// it, under one lock. What the game must see waits in the inbox. This file has the state and
    /// the sending, Link.Receive.cs the receiving, Link.Acks.cs the acknowledgements of snapshots,
    /// Link.Resume.cs what carries a session from one transport to the next, and Link.Datagrams.cs the datagrams.
    /// </summary>
    internal sealed partial class Link
    {
        public const int QueueLimit = 4 << 20;

        // The server has 10 seconds to accept the connection. As in KeepAlive, they are counted as checks.
        const int HandshakeCheckMillis = 1000, HandshakeChecks = 10;

        static readonly Stopwatch uptime = Stopwatch.StartNew();

        /// <summary>The time in milliseconds. Tests replace it.</summary>
        public Func<long> Clock = () => uptime.ElapsedMilliseconds;

        /// <summary>What the Hello carries for the server's join.</summary>
        public byte[] Credentials = Array.Empty<byte>();

        readonly object gate = new object();
        readonly ProtocolInfo protocol;
        readonly MessageBuffer outgoing = new MessageBuffer(); // the one message being sent
        volatile Attachment? current;                          // null between tries to resume, and once the last has ended
        ClientException? end;
        bool welcomed; // the server has accepted the connection
        byte version;  // of the control messages, as the server chose it
        bool sending;  // the transport's Send is running
        long sendLimit, sendQueueLimit = QueueLimit;

        // A check runs once in each interval. The connection ends when patience checks in a row
        // find that nothing has arrived, or never if patience is 0. The server's Welcome sets both.
        long intervalMillis = HandshakeCheckMillis, nextCheck;
        uint patience = HandshakeChecks, silentChecks;
        bool heardSinceCheck, pongedSinceCheck;

        long roundTripMicros, skipped;
        double clockOffset; // what to add to OwnClock to get the server's milliseconds since 1970, or 0

        // Sending never waits, so the game may not know that its last messages were lost.
        bool gameHasSent;
        bool gameKnowsEnd;                // Poll has taken an end that the game did not ask for
        ClientException? failedToDeliver; // what went wrong after the game had closed
        TaskCompletionSource<bool>? completion; // made on demand, so that it cannot fail with nobody looking

        public Link(ProtocolInfo protocol) => this.protocol = protocol;

        public TimeSpan RoundTripTime => TimeSpan.FromTicks(Interlocked.Read(ref roundTripMicros) * 10);

        public long Skipped => Interlocked.Read(ref skipped);

        public DateTime? ServerTime
        {
            get
            {
                lock (gate) return clockOffset == 0 ? null : DateTime.UnixEpoch.AddTicks((long)((OwnClock + clockOffset) * TimeSpan.TicksPerMillisecond));
            }
        }

        /// <summary>Completes once the link and its last transport have ended, and fails if the game's last messages may be lost.</summary>
        public Task Completion
        {
            get
            {
                lock (gate)
                {
                    completion ??= new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
                    CompleteIfDone();
                    return completion.Task;
                }
            }
        }

        // What Pongs tell the server, in milliseconds. It is never 0, which means none.
        static double OwnClock => 1 + uptime.Elapsed.TotalMilliseconds;

        bool ClosedByGame => end?.Reason == Reason.Closed;

        public void CountSkipped() => Interlocked.Increment(ref skipped);

        /// <summary>Opens the transport, unless the link has ended already.</summary>
        public void Start(ITransport transport)
        {
            lock (gate)
            {
                if (end != null) return;
                redialer = transport as IResumableTransport;
                RestartChecks();
                Open(() => transport);
            }
        }

        /// <summary>Does the reading and the keep-alive check for a transport that has no thread of its own.</summary>
        public void Poll()
        {
            Attachment? polled = current;
            try
            {
                if (Volatile.Read(ref end) == null) polled?.Transport.Poll();
            }
            catch (Exception error)
            {
                polled!.Ended(error);
            }
            KeepAlive();
        }

        public void Send(IRoutedMessage message)
        {
            lock (gate)
            {
                outgoing.Begin(message.Class, message.Flag);
                message.WriteTo(outgoing);
                if (offer != null && message is IUnreliableMessage) SendUnreliable(message);
                else SendWithinLimit(message);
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

        /// <summary>Sends a control message that is one uint32, such as a Cancel.</summary>
        public void SendControl(ControlFlag flag, uint number)
        {
            lock (gate)
            {
                Control.WriteNumber(outgoing, flag, number);
                SendOutgoing();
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
                Attachment? last = current;
                bool flush = ClosedByGame && !IsReconnecting;
                if (IsReconnecting)
                {
                    failedToDeliver = ClientException.Local(Reason.Lost, "the client closed while it was reconnecting");
                    broken = null;
                }
                else if (secret != null && cause.Reason > Reason.Lost)
                {
                    // This side ends the session. A socket that merely closed would leave the server waiting for another.
                    Write(Control.Leave);
                    flush = true;
                }
                last?.Close(flush);
                CompleteIfDone();
                return cause;
            }
        }

        void CompleteIfDone()
        {
            if (end == null || current != null) return;
            ClientException? loss = ClosedByGame ? failedToDeliver : end;
            if (loss != null && gameHasSent && !gameKnowsEnd) completion?.TrySetException(loss.Copy());
            else completion?.TrySetResult(true);
        }

        void Open(Func<ITransport> create)
        {
            try
            {
                current = new Attachment(this, create());
                current.Transport.Open(current);
            }
            catch (Exception error)
            {
                // Open may have failed because another client is using the transport, so do not close it.
                current = null;
                Lose(ClientException.Lost(error));
            }
        }

        // Sends the first message on a transport.
        void Greet()
        {
            if (end != null) return;
            FindServerAddresses();
            if (secret == null)
            {
                uint features = (redialer != null ? Control.CanResume : 0) | (serverAddresses.Length > 0 ? Control.CanUdp : 0);
                Control.WriteHello(outgoing, Control.OurVersion, protocol.Digest.Span, features, Credentials);
                SendOutgoing();
            }
            else
            {
                Control.WriteResume(outgoing, secret, receivedCount);
                Write(outgoing.Finish());
            }
        }

        // Handles the end of the current transport.
        void Ended(Exception? error)
        {
            // A server closes in order once it has read all that came before our own close.
            if (error != null || !ClosedByGame) Lose(ClientException.Lost(error));
            current = null;
            CompleteIfDone();
        }

        // A debugger or a suspended app can pause this process for minutes, which would look like a
        // silent server. So silence is counted in checks, and a pause of any length is one check.
        int KeepAlive()
        {
            lock (gate)
            {
                if (end != null) return int.MaxValue;
                long now = Clock();
                if (now >= nextCheck)
                {
                    nextCheck = now + intervalMillis;
                    if (IsReconnecting) Redial();
                    else Check();
                }
                return (int)Math.Min(nextCheck - now, IsReconnecting ? RedialCheckMillis : int.MaxValue);
            }
        }

        void RestartChecks()
        {
            heardSinceCheck = false;
            silentChecks = 0;
            nextCheck = Clock() + intervalMillis;
        }

        void Check()
        {
            // While the inbox is full the transport does not read, so silence says nothing about the server.
            if (welcomed && (heardSinceCheck || IsFull))
            {
                // The server drops a client that it does not hear from. Its Pings may be queued
                // behind a long message, so send a Pong without waiting for one.
                if (!pongedSinceCheck) SendPong(0);
                (heardSinceCheck, pongedSinceCheck, silentChecks) = (false, false, 0);
            }
            else if (patience > 0)
            {
                silentChecks++;
                if (silentChecks < patience) return;
                Lose(welcomed
                    ? ClientException.Local(Reason.Lost, "the server sent nothing for " + intervalMillis * patience + " ms")
                    : ClientException.Local(Reason.Timeout, "the server did not accept the connection within 10 seconds"));
            }
        }

        void SendWithinLimit(IRoutedMessage message)
        {
            RequireWithinLimit(message, outgoing.Length - HeaderSize);
            gameHasSent = true;
            SendOutgoing();
        }

        void RequireWithinLimit(IRoutedMessage message, int size)
        {
            if (size > sendLimit) throw new WireException(Cause.TooLarge, message.GetType().Name, 0, size + " bytes are over the server's limit of " + sendLimit);
        }

        void SendOutgoing() => SendOnStream(outgoing.Finish());

        void SendOnStream(ReadOnlySpan<byte> message)
        {
            if (acks.Length > 0 && !pathIsUp) SendAfterAcks(message);
            else Transmit(message);
        }

        // Once the link has ended, a message is dropped without an error. The game cannot know
        // of the end until Poll reports it, and messages that were sent just before are lost too.
        void Transmit(ReadOnlySpan<byte> message)
        {
            if (end != null) return;

            // The server may allow messages larger than the queue. Raise the limit so that one fits, with room for others.
            sendQueueLimit = Math.Max(sendQueueLimit, 2L * message.Length);

            // A session also holds what is on its way, and what the server has read since its last Ping.
            long limit = secret == null ? sendQueueLimit : Math.Min(4 * sendQueueLimit, 1 << 30);
            long waiting = secret == null ? Queued() : unconfirmed.Length;
            if (waiting + message.Length > limit)
            {
                End(ClientException.Local(Reason.Overflow, "over " + limit + " bytes were waiting to be sent"));
                return;
            }
            if (secret != null) unconfirmed.Append(message);
            else confirmedCount = unchecked(confirmedCount + (uint)message.Length); // a Welcome confirms the handshake
            if (!IsReconnecting) Write(message);
        }

        long Queued()
        {
            try
            {
                return current!.Transport.Queued;
            }
            catch (Exception error)
            {
                Ended(error);
                return 0;
            }
        }

        void Write(ReadOnlySpan<byte> bytes)
        {
            Attachment? target = current;
            sending = true;
            try
            {
                target?.Transport.Send(bytes);
            }
            catch (Exception error)
            {
                target!.Ended(error);
            }
            sending = false;
        }
    }
}
