#nullable enable
namespace Wire.Runtime
{
    using System;

    // A packet for each Ack would cost the player's battery and the server's processor more than the
    // snapshots do. So an Ack waits for the next message, or goes alone at most once in AckIntervalMillis.
    internal sealed partial class Link
    {
        const int AckIntervalMillis = 100;
        const int AckSize = HeaderSize + 6, AckRouteEnd = HeaderSize + 2;

        readonly MessageBuffer acks = new MessageBuffer();       // the newest Ack of each route, until it is sent
        readonly MessageBuffer newestAcks = new MessageBuffer(); // the same for good, since datagrams repeat them
        long acksDueAt;

        /// <summary>Tells the server that a snapshot, and those of its route before it, have been applied.</summary>
        public void Acknowledge(byte messageClass, byte flag, uint sequence)
        {
            lock (gate)
            {
                Control.WriteAcknowledge(outgoing, messageClass, flag, sequence);
                ReplaceAck(acks, outgoing.Finish());
                ReplaceAck(newestAcks, outgoing.Finish());
                SendAcksIfDue();
            }
        }

        /// <summary>Sends the Acks that no message has taken along in time.</summary>
        public void SendAcksIfDue()
        {
            lock (gate)
            {
                if (acks.Length == 0 || Clock() < acksDueAt) return;
                if (pathIsUp) SendAcksInDatagram();
                else SendAfterAcks(default);
            }
        }

        static void ReplaceAck(MessageBuffer acks, ReadOnlySpan<byte> ack)
        {
            for (int at = 0; at < acks.Length; at += AckSize)
            {
                Span<byte> waiting = acks.Written.Slice(at);
                if (!waiting.StartsWith(ack.Slice(0, AckRouteEnd))) continue;
                ack.CopyTo(waiting);
                return;
            }
            acks.Append(ack);
        }

        // Gives the transport the waiting Acks and a message in one piece, so that they share a packet.
        void SendAfterAcks(ReadOnlySpan<byte> message)
        {
            acks.Append(message);
            Transmit(acks.Written);
            NoteAcksSent();
        }

        void NoteAcksSent()
        {
            acks.Length = 0;
            if (version >= 2) acksDueAt = Clock() + AckIntervalMillis; // a server of version 1 counts on an Ack for each snapshot
        }
    }
}
