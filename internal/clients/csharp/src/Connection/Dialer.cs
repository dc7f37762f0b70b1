#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Net;
    using System.Net.Sockets;
    using System.Runtime.ExceptionServices;
    using System.Threading;

    /// <summary>
    /// Connects to whichever of a host's addresses answers first, as in RFC 8305. One may never answer,
    /// as with a broken IPv6 route, and Windows takes seconds to report that ::1 has refused. So each
    /// address gets a short head start, and then the next is tried beside it.
    /// </summary>
    /// <remarks>
    /// Each attempt blocks a thread. After one asynchronous call such as ConnectAsync, .NET would
    /// emulate all of that socket's blocking calls, which makes garbage.
    /// </remarks>
    internal sealed class Dialer
    {
        const int HeadStartMillis = 250;

        readonly object gate = new object(); // guards the fields below, and signals that an attempt has ended
        int running;
        Socket? winner;
        Exception? failure;

        /// <summary>Returns a connected socket, or throws the error of the attempt that failed last.</summary>
        public static Socket Connect(IPAddress[] addresses, int port, CancellationToken cancellation)
        {
            using var stop = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            var dialer = new Dialer();
            dialer.Race(AlternateFamilies(addresses), port, stop.Token);
            stop.Cancel();
            return dialer.Outcome();
        }

        // If one family is broken, all its addresses are, so the other must not wait behind them.
        static IEnumerable<IPAddress> AlternateFamilies(IPAddress[] addresses)
        {
            IPAddress[] preferred = Array.FindAll(addresses, address => address.AddressFamily == addresses[0].AddressFamily);
            IPAddress[] others = Array.FindAll(addresses, address => address.AddressFamily != addresses[0].AddressFamily);
            for (int i = 0; i < addresses.Length; i++)
            {
                if (i < preferred.Length) yield return preferred[i];
                if (i < others.Length) yield return others[i];
            }
        }

        // Returns once an attempt has won, or all have failed.
        void Race(IEnumerable<IPAddress> addresses, int port, CancellationToken stop)
        {
            lock (gate)
            {
                foreach (IPAddress address in addresses)
                {
                    if (winner != null || stop.IsCancellationRequested) break;
                    Background.Start("gamewire dialer", () => Attempt(address, port, stop));
                    running++;
                    Monitor.Wait(gate, HeadStartMillis);
                }
                while (winner == null && running > 0) Monitor.Wait(gate);
            }
        }

        // Waits until the attempts that lost have closed their sockets.
        Socket Outcome()
        {
            lock (gate)
            {
                while (running > 0) Monitor.Wait(gate);
                if (winner == null) ExceptionDispatchInfo.Throw(failure ?? new SocketException((int)SocketError.HostNotFound));
                return winner!;
            }
        }

        void Attempt(IPAddress address, int port, CancellationToken stop)
        {
            Socket? socket = null;
            Exception? error = null;
            try
            {
                socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);

                // Closing the socket is the only way to interrupt Connect.
                using (stop.Register(socket.Close)) socket.Connect(address, port);
                stop.ThrowIfCancellationRequested();
            }
            catch (Exception thrown)
            {
                error = thrown;
            }
            lock (gate)
            {
                if (error == null && winner == null) winner = socket;
                else socket?.Close();

                // On a system without IPv6 there is no socket, which says less than another address's refusal.
                if (socket != null || failure == null) failure = error;
                running--;
                Monitor.Pulse(gate);
            }
        }
    }
}
#endif
