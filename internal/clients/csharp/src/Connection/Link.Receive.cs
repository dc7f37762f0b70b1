#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Threading;

    internal sealed partial class Link
    {
        const int HeaderSize = MessageBuffer.HeaderSize;
        const double MaxClockOffset = 5e13; // 1,500 years, which keeps the server's time within a DateTime

        readonly MessageBuffer unfinished = new MessageBuffer(); // the start of a message whose rest has not come
        MessageBuffer inbox = new MessageBuffer();               // whole messages, for Poll
        volatile int readLimit = 1 << 20;
        bool readLimitIsFixed; // the game has set it, so the server's Welcome does not raise it
        bool sentFingerprint;

        public int ReadLimit => readLimit;

        // IsFull asks the transport to stop reading. A browser's WebSocket cannot, so past this limit the
        // connection ends. It has room for a few of the largest messages, but no more than an array can hold.
        long InboxLimit => Math.Min(4L * Math.Max(QueueLimit, readLimit), 1 << 30);

        public bool IsFull
        {
            get
            {
                lock (gate) return end == null && inbox.Length >= QueueLimit;
            }
        }

        public void FixReadLimit(int limit)
        {
            readLimit = limit;
            readLimitIsFixed = true;
        }

        /// <summary>
        /// Gives Poll the messages that have arrived, and reuses its previous buffer as the new inbox.
        /// If the link has ended it returns why, and no message will follow these.
        /// </summary>
        public ClientException? TakeInbox(ref MessageBuffer messages, out bool wasWelcomed)
        {
            lock (gate)
            {
                long now = Clock();
                messages.Recycle(now);
                if (unfinished.Length == 0) unfinished.Recycle(now);
                (messages, inbox) = (inbox, messages);
                datagramBytesWaiting = 0;
                wasWelcomed = welcomed;
                gameKnowsEnd = end != null && !ClosedByGame;
                return end;
            }
        }

        void Receive(ReadOnlySpan<byte> bytes)
        {
            if (sending) throw new InvalidOperationException("a transport must not call Receive from Send");

            // After the game has closed, only a Goodbye matters: it means that the server drops what it has not read.
            bool awaitsGoodbye = ClosedByGame && failedToDeliver == null;
            if (bytes.IsEmpty || (end != null && !awaitsGoodbye)) return;
            if (awaitsGoodbye) inbox.Length = 0;
            heardSinceCheck = true;
            if (inbox.Length >= InboxLimit)
            {
                End(ClientException.Local(Reason.Overflow, "over " + InboxLimit + " bytes were waiting for Poll"));
                return;
            }
            try
            {
                if (IsReconnecting) bytes = AcceptAnswer(bytes);
                receivedCount = unchecked(receivedCount + (uint)bytes.Length);
                unfinished.Append(AcceptWhole(FinishMessage(Bytes.Input(bytes))));
                if (secret != null && unchecked(receivedCount - reportedCount) >= ConfirmAfter) SendPong(0);
            }
            catch (WireException error)
            {
                End(ClientException.Local(Reason.Unreadable, error.Message, error));
            }
            catch (ClientException cause)
            {
                End(cause);
            }
        }

        // Adds to the unfinished message, if there is one, and returns the bytes after it. The
        // buffer grows with the bytes that arrive, never with the size that a header declares.
        Span<byte> FinishMessage(Span<byte> bytes)
        {
            while (unfinished.Length > 0 && !bytes.IsEmpty)
            {
                int count = (int)Math.Min(SizeWanted(unfinished.Written) - unfinished.Length, bytes.Length);
                unfinished.Append(bytes.Slice(0, count));
                bytes = bytes.Slice(count);
                if (AcceptWhole(unfinished.Written).IsEmpty) unfinished.Recycle(Clock());
            }
            return bytes;
        }

        // Accepts the whole messages at the start of bytes, and returns the rest.
        Span<byte> AcceptWhole(Span<byte> bytes)
        {
            while (true)
            {
                // The game's messages need nothing from the link, so a run of them goes to the inbox in one copy.
                int run = welcomed ? GameMessagesLength(bytes) : 0;
                inbox.Append(bytes.Slice(0, run));
                bytes = bytes.Slice(run);

                long size = SizeWanted(bytes);
                if (size > bytes.Length) return bytes;
                if (welcomed) AcceptControl(bytes.Slice(0, (int)size));
                else AcceptHandshake(bytes.Slice(0, (int)size));
                bytes = bytes.Slice((int)size);
            }
        }

        // Returns where the first message starts that is a control message, is unfinished or has a bad size.
        int GameMessagesLength(Span<byte> bytes)
        {
            int at = 0;
            while (bytes.Length - at >= HeaderSize && bytes[at] != Control.Class)
            {
                int size = MessageBuffer.ContentSize(bytes, at);
                if (size < 0 || size > readLimit || size > bytes.Length - at - HeaderSize) break;
                at += HeaderSize + size;
            }
            return at;
        }

        // Returns the size of the message that bytes start with, or of a header until that is whole.
        long SizeWanted(Span<byte> bytes)
        {
            if (bytes.Length < HeaderSize) return HeaderSize;
            int size = MessageBuffer.ContentSize(bytes, 0);
            if (size < 0 || size > readLimit) throw BadSize(size);
            return (long)HeaderSize + size;
        }

        Exception BadSize(int size)
        {
            string hint = welcomed ? "" : "; is the server speaking TLS or HTTP?";
            if (size < 0) return new WireException(Cause.Malformed, "header", 2, "the size " + size + " is negative" + hint);
            if (welcomed) hint = "; the limit is Client.MaxReadSize or, if that is not set, the server's Config.MaxSendSize";
            return ClientException.Local(Reason.TooLarge, "a message of " + size + " bytes is over the limit of " + readLimit + hint);
        }

        void AcceptControl(Span<byte> message)
        {
            var flag = (ControlFlag)message[1];
            switch (flag)
            {
                case ControlFlag.Ping:
                    AcceptPing(Control.Read(flag, message.Slice(HeaderSize)));
                    break;
                case ControlFlag.Goodbye:
                    Control goodbye = Control.Read(flag, message.Slice(HeaderSize));
                    throw ClientException.Remote(goodbye.Reason, goodbye.Text);
                case ControlFlag.DatagramState:
                    AcceptDatagramState(Control.Read(flag, message.Slice(HeaderSize)).Up);
                    break;
                case ControlFlag.Reply or ControlFlag.Failure or ControlFlag.Unreliable or ControlFlag.AfterInput:
                    inbox.Append(message); // these must reach the game in order with its messages
                    break;
                default:
                    CountSkipped();
                    break;
            }
        }

        void AcceptPing(Control ping)
        {
            Interlocked.Exchange(ref roundTripMicros, ping.RoundTripMicros);
            if (Math.Abs(ping.ClockOffset) is > 0 and < MaxClockOffset) clockOffset = ping.ClockOffset;
            pongedSinceCheck = true;
            if (secret != null && ping.Received is uint count) Confirm(count);
            SendPong(ping.Stamp);
        }

        void AcceptHandshake(Span<byte> message)
        {
            var flag = (ControlFlag)message[1];
            switch (flag)
            {
                case var _ when message[0] != Control.Class:
                    throw OutOfTurn(message);
                case ControlFlag.Query when !sentFingerprint:
                    sentFingerprint = true;
                    Control.WriteFingerprint(outgoing, protocol.Fingerprint.Span);
                    SendOutgoing();
                    break;
                case ControlFlag.Welcome:
                    AcceptWelcome(Control.Read(flag, message.Slice(HeaderSize)));
                    break;
                case ControlFlag.Goodbye:
                    AcceptControl(message);
                    break;
                case ControlFlag.Datagrams:
                    Control terms = Control.Read(flag, message.Slice(HeaderSize));
                    if (terms.Keys != null) offer = terms;
                    break;
                case >= ControlFlag.Hello and <= ControlFlag.Cancel:
                case >= ControlFlag.Resume and <= ControlFlag.Leave:
                    throw OutOfTurn(message);
                default:
                    CountSkipped();
                    break;
            }
        }

        void AcceptWelcome(Control welcome)
        {
            if (welcome.Version > Control.OurVersion)
            {
                throw ClientException.Local(Reason.Incompatible, "the server chose version " + welcome.Version + " of the control messages");
            }
            welcomed = true;
            version = welcome.Version;
            sendLimit = welcome.SizeLimit;
            if (!readLimitIsFixed) readLimit = (int)Math.Clamp(welcome.SendLimit, readLimit, (long)int.MaxValue);

            intervalMillis = welcome.IntervalMillis;
            patience = welcome.Patience;
            RestartChecks();

            windowMillis = welcome.WindowMillis;
            if (redialer != null && windowMillis != 0) secret = welcome.Secret;
            if (offer != null) StartDatagrams(offer.Value);
        }

        static WireException OutOfTurn(Span<byte> message) =>
            new WireException(Cause.Malformed, "header", 0, "a message of class " + message[0] + ", flag " + message[1] + " is out of turn in the handshake");
    }
}
