#nullable enable
namespace Wire
{
    using System;
    using Wire.Runtime;

    // What a client has for datagrams and for prediction.
    public sealed partial class Client
    {
        const int MaxEarly = 32;

        int datagramStart, datagramEnd; // where the datagram that is being handled is in arrived
        uint? arrivingInput;            // of the snapshot that is being applied
        volatile uint lastInput;

        MessageBuffer early = new MessageBuffer();       // the datagrams that wait for a snapshot, the oldest first
        MessageBuffer? spareEarly = new MessageBuffer(); // null while they are being tried again
        int earlyCount;

        /// <summary>Whether snapshots and unreliable messages now travel in datagrams. It is false while they travel on the stream, and while reconnecting.</summary>
        public bool UsesDatagrams => IsConnected && !Reconnecting && Link.UsesDatagrams;

        /// <summary>How many datagrams were dropped because they were forged, altered, replayed, far too late or too large.</summary>
        public long DroppedDatagrams => Link.DroppedDatagrams;

        /// <summary>
        /// The time on the server's clock now, in UTC. It is right to within half of the difference
        /// between the delays of the two directions. It is null for the first round trip or two.
        /// </summary>
        public DateTime? ServerTime => Link.ServerTime;

        /// <summary>
        /// What the server had given Conn.SetLastInput when it broadcast the newest snapshot that has
        /// been applied, or 0. It is set before that snapshot's handler runs.
        /// </summary>
        public uint LastInput => lastInput;

        // Runs when a snapshot has been applied, and not for a stale one.
        void NoteLastInput() => lastInput = arrivingInput ?? lastInput;

        // Handles the control messages that hold a declared one.
        void Unwrap(ControlFlag flag, Span<byte> content)
        {
            Control wrapper = Control.Read(flag, content);
            Handler? handler = handlers[wrapper.RouteClass]?[wrapper.RouteFlag];
            if (handler == null)
            {
                Link.CountSkipped();
                return;
            }
            if (flag == ControlFlag.Unreliable)
            {
                if (wrapper.Order < handler.Order) return;
                handler.Order = wrapper.Order;
            }
            arrivingInput = flag == ControlFlag.AfterInput ? wrapper.LastInput : null;
            try
            {
                Handle(handler, content.Slice(Control.WrapperSize));
            }
            finally
            {
                arrivingInput = null;
            }
        }

        // A message must not be handled before the snapshot that was sent before it. The least jitter lets it pass that one, so it waits.
        void KeepDatagramIfEarly(Span<byte> content)
        {
            Control after = Control.Read(ControlFlag.After, content);
            if (handlers[after.RouteClass]?[after.RouteFlag]?.IsBehind(after.Sequence) != true) return;
            if (earlyCount == MaxEarly) early.RemoveFirst(MessageBuffer.HeaderSize + MessageBuffer.ContentSize(early.Written, 0), Link.Clock());
            else earlyCount++;
            early.Append(arrived.Written.Slice(datagramStart, datagramEnd - datagramStart));
            delivered = datagramEnd;
        }

        // Tries those datagrams again, after a snapshot has been handled. They stand in for arrived meanwhile.
        void DeliverEarly()
        {
            if (earlyCount == 0 || spareEarly == null) return;
            var interrupted = (arrived, delivered, datagramStart, datagramEnd);
            (arrived, early, spareEarly, earlyCount) = (early, spareEarly, null, 0);
            DeliverAll();
            spareEarly = arrived;
            spareEarly.Length = 0;
            (arrived, delivered, datagramStart, datagramEnd) = interrupted;
        }
    }
}
