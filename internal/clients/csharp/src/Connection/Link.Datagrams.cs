#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Net;
    using System.Threading;

    // Datagrams beside the stream. The client sends heartbeats whether or not the path is up, answers the
    // server's challenges, and uses the path while the server says that it is up. Link.Udp.cs has the socket.
    internal sealed partial class Link
    {
        /// <summary>How many bytes of datagrams may wait for Poll. Later ones are lost, as they would be on the way.</summary>
        public const int DatagramQueueLimit = 256 << 10;

        // Heartbeats slow down once nothing has come for EagerMillis.
        const int HeartbeatMillis = 200, SlowHeartbeatMillis = 1000, EagerMillis = 3000;

        /// <summary>Sends the start of an array as a datagram. It is null while there is no socket. Tests replace it.</summary>
        public Action<byte[], int>? WriteDatagram = null;

        readonly MessageBuffer datagram = new MessageBuffer(); // the messages of the one being sent
        IPAddress[] serverAddresses = Array.Empty<IPAddress>();
        Control? offer;
        DatagramPath? path = null; // it stays so in WebGL, or if the platform has no ciphers
        volatile bool pathIsUp;
        long datagramSentAt = -SlowHeartbeatMillis;
        long droppedDatagrams;
        int datagramBytesWaiting;

        public bool UsesDatagrams => pathIsUp;

        public long DroppedDatagrams => Interlocked.Read(ref droppedDatagrams);

        /// <summary>Takes a datagram that has just come, and decrypts it in place.</summary>
        public void ReceiveDatagram(byte[] packet, int size)
        {
            long arrivedAt = Clock(); // the server would take a wait for the lock as a queue on the way
            lock (gate)
            {
                if (end != null || path == null) return;
                if (path.Open(packet, size, arrivedAt, out Span<byte> messages)) AcceptDatagram(messages, 2 * path.LastAccepted);
                else Interlocked.Increment(ref droppedDatagrams);
            }
        }

        public void SendHeartbeatIfDue()
        {
            lock (gate)
            {
                if (path == null) return;
                long now = Clock();
                int interval = now - path.ArrivedAt < EagerMillis ? HeartbeatMillis : SlowHeartbeatMillis;
                if (now - datagramSentAt >= interval) SendAcksInDatagram();
            }
        }

        // These have no body in WebGL, which has no sockets.
        partial void FindServerAddresses();

        partial void StartDatagrams(Control terms);

        void AcceptDatagramState(bool up)
        {
            pathIsUp = up && path != null;

            // The datagrams that had the newest Acks may have been lost.
            acks.Length = 0;
            acks.Append(newestAcks.Written);
            SendAcksIfDue();
        }

        // Poll gets a datagram as one message that holds the others, in the forms that they have on the stream.
        void AcceptDatagram(Span<byte> messages, uint order)
        {
            int start = inbox.Length;
            inbox.AppendHeader(Control.Class, (byte)ControlFlag.Arrived, 0);
            while (DatagramPath.TakeMessage(ref messages, out byte messageClass, out byte flag, out Span<byte> content))
            {
                if (messageClass != Control.Class)
                {
                    Control.AppendUnreliable(inbox, order, messageClass, flag, content);
                }
                else if ((ControlFlag)flag is ControlFlag.After or ControlFlag.AfterInput)
                {
                    inbox.AppendHeader(messageClass, flag, content.Length);
                    inbox.Append(content);
                }
                else if ((ControlFlag)flag == ControlFlag.Challenge && content.Length >= Control.ChallengeSize)
                {
                    datagram.Length = 0;
                    DatagramPath.AppendMessage(datagram, Control.Class, (byte)ControlFlag.Proof, content.Slice(0, Control.ChallengeSize));
                    SendDatagram();
                }
            }
            int size = inbox.Length - start;
            if (size == HeaderSize || datagramBytesWaiting + size > DatagramQueueLimit)
            {
                inbox.Length = start;
                return;
            }
            inbox.FinishAt(start);
            datagramBytesWaiting += size;
        }

        // Sends the message in outgoing in a datagram if it can. On the stream it gets an order,
        // so that the server does not handle it after a newer one that went the other way.
        void SendUnreliable(IRoutedMessage message)
        {
            Span<byte> content = outgoing.Written.Slice(HeaderSize);
            RequireWithinLimit(message, content.Length + Control.WrapperSize);
            datagram.Length = 0;
            if (pathIsUp && content.Length <= DatagramPath.MaxUp - 4) // the short form adds four bytes at most
            {
                DatagramPath.AppendMessage(datagram, message.Class, message.Flag, content);
                if (AppendAcks()) NoteAcksSent();
                SendDatagram();
                return;
            }
            Control.AppendUnreliable(datagram, 2 * (path?.LastSent ?? 0) + 1, message.Class, message.Flag, content);
            SendOnStream(datagram.Written);
        }

        void SendAcksInDatagram()
        {
            datagram.Length = 0;
            if (pathIsUp)
            {
                AppendAcks();
                NoteAcksSent();
            }
            SendDatagram();
        }

        // A datagram may be lost, so each one repeats the newest Acks. This returns whether they all fitted.
        bool AppendAcks()
        {
            for (int at = 0; at < newestAcks.Length; at += AckSize)
            {
                Span<byte> content = newestAcks.Written.Slice(at + HeaderSize, AckSize - HeaderSize);
                if (datagram.Length + 3 + content.Length > DatagramPath.MaxUp) return false;
                DatagramPath.AppendMessage(datagram, Control.Class, (byte)ControlFlag.Acknowledge, content);
            }
            return true;
        }

        void SendDatagram()
        {
            if (end != null || path == null || WriteDatagram == null) return;
            datagramSentAt = Clock();
            int size = path.Seal(datagram.Written, datagramSentAt);
            if (size > 0) WriteDatagram(path.Sealed, size);
        }
    }
}
