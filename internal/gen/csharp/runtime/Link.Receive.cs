#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Threading;

    internal sealed partial class Link
    {
        const int HeaderSize = MessageBuffer.HeaderSize;

        // A browser's WebSocket cannot stop reading, so the inbox needs a limit beyond IsFull.
        const int InboxLimit = 4 * QueueLimit;

        readonly MessageBuffer unfinished = new MessageBuffer(); // the start of a message whose rest has not come
        MessageBuffer inbox = new MessageBuffer();               // whole messages, for Poll
        int readLimit;
        bool queried;

        public bool IsFull
        {
            get
            {
                lock (gate) return end == null && inbox.Length >= QueueLimit;
            }
        }

        /// <summary>
        /// Swaps a buffer that Poll has finished with for the inbox. If the link has ended it returns
        /// why, and then nothing will follow these messages.
        /// </summary>
        public ClientException? TakeInbox(ref MessageBuffer messages, out bool wasWelcomed)
        {
            lock (gate)
            {
                messages.Length = 0;
                (messages, inbox, wasWelcomed) = (inbox, messages, welcomed);
                return end;
            }
        }

        public void Receive(ReadOnlySpan<byte> bytes)
        {
            lock (gate)
            {
                if (sending) throw new InvalidOperationException("a transport must not call Receive from Send");
                if (end != null || bytes.IsEmpty) return;
                heard = true;
                if (inbox.Length >= InboxLimit)
                {
                    End(ClientException.Local(Reason.Overflow, "over " + InboxLimit + " bytes were waiting for Poll"));
                    return;
                }
                try
                {
                    unfinished.Append(AcceptWhole(FinishMessage(Bytes.Input(bytes))));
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
                if (AcceptWhole(unfinished.Written).IsEmpty) unfinished.Length = 0;
            }
            return bytes;
        }

        // Accepts the whole messages at the start of bytes, and returns the rest.
        // Declared messages that follow each other go to the inbox in one copy.
        Span<byte> AcceptWhole(Span<byte> bytes)
        {
            int copied = 0, at = 0;
            try
            {
                for (long size; (size = SizeWanted(bytes.Slice(at))) <= bytes.Length - at; at += (int)size)
                {
                    if (welcomed && bytes[at] != Control.Class) continue;
                    inbox.Append(bytes.Slice(copied, at - copied));
                    copied = at + (int)size;
                    if (welcomed) AcceptControl(bytes.Slice(at, (int)size));
                    else AcceptHandshake(bytes.Slice(at, (int)size));
                }
            }
            finally
            {
                // The messages before a bad header are good, and the game still gets them.
                if (at > copied) inbox.Append(bytes.Slice(copied, at - copied));
            }
            return bytes.Slice(at);
        }

        // Returns the size of the message that bytes start with, or of a header until that is whole.
        long SizeWanted(Span<byte> bytes)
        {
            if (bytes.Length < HeaderSize) return HeaderSize;
            int size = MessageBuffer.ContentSize(bytes);
            if (size < 0 || size > readLimit) throw BadSize(size);
            return (long)HeaderSize + size;
        }

        Exception BadSize(int size)
        {
            string hint = welcomed ? "" : "; is the server speaking TLS or HTTP?";
            if (size < 0) return new WireException(Cause.Malformed, "header", 2, "the size " + size + " is negative" + hint);
            return ClientException.Local(Reason.TooLarge, "a message of " + size + " bytes is over the limit of " + readLimit + hint);
        }

        void AcceptControl(Span<byte> message)
        {
            var flag = (ControlFlag)message[1];
            if (flag == ControlFlag.Ping)
            {
                Control ping = Control.Read(flag, message.Slice(HeaderSize));
                Interlocked.Exchange(ref roundTripMicros, ping.RoundTripMicros);
                ponged = true;
                SendControl(ControlFlag.Pong, ping.Stamp);
            }
            else if (flag == ControlFlag.Goodbye)
            {
                Control goodbye = Control.Read(flag, message.Slice(HeaderSize));
                throw ClientException.Remote(goodbye.Reason, goodbye.Text);
            }
            else
            {
                // Answers keep their place among the messages. Poll skips what it has no use for.
                inbox.Append(message);
            }
        }

        void AcceptHandshake(Span<byte> message)
        {
            var flag = (ControlFlag)message[1];
            switch (flag)
            {
                case var _ when message[0] != Control.Class:
                    throw OutOfTurn(message);
                case ControlFlag.Query when !queried:
                    queried = true;
                    Control.WriteFingerprint(outgoing, protocol.Fingerprint.Span);
                    SendOutgoing();
                    break;
                case ControlFlag.Welcome:
                    AcceptWelcome(Control.Read(flag, message.Slice(HeaderSize)));
                    break;
                case ControlFlag.Goodbye:
                    AcceptControl(message);
                    break;
                case >= ControlFlag.Hello and <= ControlFlag.Cancel:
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
            (sendLimit, intervalMillis, patience) = (welcome.SizeLimit, welcome.IntervalMillis, welcome.Patience);
            (welcomed, heard, silentChecks, nextCheck) = (true, false, 0, Clock() + intervalMillis);
        }

        static WireException OutOfTurn(Span<byte> message) =>
            new WireException(Cause.Malformed, "header", 0, "a message of class " + message[0] + ", flag " + message[1] + " is out of turn in the handshake");
    }
}
