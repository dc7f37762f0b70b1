#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.Net;
    using System.Net.Sockets;
    using System.Threading;

    // The UDP socket has a thread of its own, whatever the stream's transport is. The server finds the link's rate from
    // when its datagrams arrive, so they cannot wait for a frame, and it needs heartbeats while the game loads a scene.
    internal sealed partial class Link
    {
        // How long a socket may bring nothing before it is replaced, while the path is up and while it is down.
        const int ReopenMillis = 1000, SlowReopenMillis = 5000;

        const int UdpWaitMillis = 40, UdpErrorPauseMillis = 10;

        /// <summary>Makes the ciphers. Tests replace it.</summary>
        public Func<uint, byte[], long, DatagramPath> NewPath = (id, keys, now) => new DatagramPath(id, keys, now);

        partial void FindServerAddresses() => serverAddresses = (current?.Transport as IAddressedTransport)?.ServerAddresses ?? serverAddresses;

        partial void StartDatagrams(Control terms)
        {
            try
            {
                path = NewPath(terms.Id, terms.Keys!, Clock());
            }
            catch (Exception)
            {
                // A linker has stripped the platform's ciphers. A server that gets no heartbeat stays on the stream.
                return;
            }
            if (serverAddresses.Length > 0) Background.Start("gamewire datagrams", () => RunUdp(path, (int)terms.Port));
        }

        // When a phone changes networks, its old socket is bound to an address that it has lost. So one that is silent is replaced.
        void RunUdp(DatagramPath ours, int port)
        {
            byte[] packet = new byte[DatagramPath.MaxSize + 1];
            for (int choice = 0; Volatile.Read(ref end) == null;)
            {
                IPAddress[] addresses = Volatile.Read(ref serverAddresses);
                uint before = ours.Newest;
                using (Socket? socket = addresses.Length == 0 ? null : OpenUdp(addresses[choice % addresses.Length], port))
                {
                    // Until one of several addresses has answered, the next is tried soon.
                    if (socket != null) UseUntilSilent(socket, ours, packet, isGuess: before == 0 && choice < addresses.Length - 1);
                    else Thread.Sleep(ReopenMillis);
                }
                if (ours.Newest == before) choice++;
            }
            lock (gate) ours.Dispose();
        }

        // Returns null if that cannot be done now, as when there is no network.
        static Socket? OpenUdp(IPAddress address, int port)
        {
            Socket? socket = null;
            try
            {
                socket = new Socket(address.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
                socket.Connect(new IPEndPoint(address, port));
                socket.Blocking = false;
                return socket;
            }
            catch (SocketException)
            {
                socket?.Close();
                return null;
            }
        }

        void UseUntilSilent(Socket socket, DatagramPath ours, byte[] packet, bool isGuess)
        {
            // A failure to send is ignored, since a datagram may be lost in any case.
            lock (gate) WriteDatagram = (bytes, size) => socket.Send(bytes, 0, size, SocketFlags.None, out _);
            try
            {
                for (long openedAt = Clock(); Volatile.Read(ref end) == null;)
                {
                    SendHeartbeatIfDue();
                    ReadUdp(socket, packet);
                    int patience = pathIsUp || (isGuess && ours.Newest == 0) ? ReopenMillis : SlowReopenMillis;
                    if (Clock() - Math.Max(openedAt, ours.ArrivedAt) >= patience) break;
                }
            }
            catch (SocketException)
            {
                Thread.Sleep(UdpWaitMillis); // the system has taken the socket away
            }
            lock (gate) WriteDatagram = null;
        }

        // Waits a moment for one datagram. It reads even if Poll finds none, since only that clears an error.
        void ReadUdp(Socket socket, byte[] packet)
        {
            socket.Poll(UdpWaitMillis * 1000, SelectMode.SelectRead);
            int size = socket.Receive(packet, 0, packet.Length, SocketFlags.None, out SocketError error);
            if (error == SocketError.Success) ReceiveDatagram(packet, size);
            else if (error == SocketError.MessageSize) ReceiveDatagram(packet, packet.Length);
            else if (error != SocketError.WouldBlock) Thread.Sleep(UdpErrorPauseMillis); // most likely an earlier datagram found the port closed
        }
    }
}
#endif
