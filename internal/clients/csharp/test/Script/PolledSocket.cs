#nullable enable
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using Wire;

/// <summary>
/// A transport with no thread, timer or task, which does all its work when the client calls it.
/// It stands in for a browser's WebSocket. Its blocking connect and close are fit only for loopback.
/// </summary>
sealed class PolledSocket : IResumableTransport, IAddressedTransport
{
    readonly Socket socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
    readonly List<byte> unsent = new List<byte>();
    readonly byte[] buffer = new byte[64 << 10];
    readonly string host;
    readonly int port;
    ITransportLink? link;

    public PolledSocket(string host, int port) => (this.host, this.port) = (host, port);

    public long Queued => unsent.Count;

    public IPAddress[] ServerAddresses => new[] { IPAddress.Parse(host) };

    public ITransport Redial() => new PolledSocket(host, port);

    public void Open(ITransportLink link)
    {
        this.link = link;
        socket.Connect(host, port);
        socket.Blocking = false;
        link.Opened();
    }

    public void Send(ReadOnlySpan<byte> bytes)
    {
        bool wasBlocked = unsent.Count > 0;
        unsent.AddRange(bytes.ToArray());
        if (!wasBlocked) Flush();
    }

    public void Poll()
    {
        Flush();
        while (link is { IsFull: false })
        {
            int count = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out SocketError error);
            if (error == SocketError.WouldBlock) return;
            if (count > 0) link.Receive(buffer.AsSpan(0, count));
            else link.Ended(error == SocketError.Success ? null : new SocketException((int)error));
        }
    }

    // The socket stays open until the runner exits, since closing it with unread input would reset it.
    public void Close(bool flush)
    {
        link?.Ended(null);
        link = null;
        socket.Blocking = true;
        if (flush) Flush();
        try
        {
            socket.Shutdown(SocketShutdown.Send);
        }
        catch (SocketException)
        {
            // The server has reset the connection already.
        }
    }

    void Flush()
    {
        if (unsent.Count == 0) return;
        int count = socket.Send(unsent.ToArray(), 0, unsent.Count, SocketFlags.None, out SocketError error);
        unsent.RemoveRange(0, error is SocketError.Success or SocketError.WouldBlock ? Math.Max(count, 0) : unsent.Count);
    }
}
