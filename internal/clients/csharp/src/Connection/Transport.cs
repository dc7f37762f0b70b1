#nullable enable
namespace Wire
{
    using System;
    using System.Net;

    /// <summary>
    /// Carries one connection's bytes, in order and in pieces of any size. No member may block,
    /// and none needs a thread, so a browser's WebSocket can be one. The client calls Open, Send
    /// and Close one at a time, under the lock that the link's members take. So do not call the
    /// link while you hold a lock that these need.
    /// </summary>
    /// <remarks>
    /// A transport that reads only in Poll cannot answer Pings between frames, so a frame
    /// longer than the server's idle timeout ends the connection.
    /// </remarks>
    public interface ITransport
    {
        /// <summary>How many of the bytes given to Send are still waiting, as in a WebSocket's bufferedAmount.</summary>
        long Queued { get; }

        /// <summary>Starts to connect. From then on the transport tells link what happens.</summary>
        void Open(ITransportLink link);

        /// <summary>
        /// Sends bytes, or queues a copy. It must not call the link's Receive. If a write fails, drop
        /// the bytes and read on, since the server's reason may still be unread.
        /// </summary>
        void Send(ReadOnlySpan<byte> bytes);

        /// <summary>Runs at the start of each Client.Poll, for a transport that has to ask for its input.</summary>
        void Poll();

        /// <summary>Ends the connection, after what is queued if flush is set. It is called once after Open.</summary>
        void Close(bool flush);
    }

    /// <summary>A transport that can be replaced when it breaks, so that a session resumes if the server allows it.</summary>
    public interface IResumableTransport : ITransport
    {
        /// <summary>Returns a new transport to the same server, not yet opened. The client calls it within the link's KeepAlive.</summary>
        ITransport Redial();
    }

    /// <summary>A transport that knows where its server is, so that the client can use datagrams beside it, except in WebGL.</summary>
    public interface IAddressedTransport : ITransport
    {
        /// <summary>The address of the server, or each that it may have. The client reads it within the link's Opened.</summary>
        IPAddress[] ServerAddresses { get; }
    }

    /// <summary>What a transport reports to. Any thread may call it, and no handler runs when it does.</summary>
    public interface ITransportLink
    {
        /// <summary>
        /// Whether 4 MiB are waiting for Client.Poll, so that the transport should stop reading.
        /// If it cannot, the connection ends at four times the largest message that it reads, and at least 16 MiB.
        /// </summary>
        bool IsFull { get; }

        /// <summary>Says that the transport has connected and can send.</summary>
        void Opened();

        /// <summary>Takes the next bytes from the server, and answers any Ping among them.</summary>
        void Receive(ReadOnlySpan<byte> bytes);

        /// <summary>
        /// Runs the keep-alive check if it is due, and returns the milliseconds until the next.
        /// Client.Poll does this too. A transport with a thread or a timer calls it to cover long frames.
        /// It also redials, so such a transport goes on calling it after Ended, until it returns int.MaxValue.
        /// </summary>
        int KeepAlive();

        /// <summary>
        /// Says that no more bytes will come. The error is null if the server closed in order.
        /// After Close, it is what Client.Completion waits for.
        /// </summary>
        void Ended(Exception? error);
    }
}
