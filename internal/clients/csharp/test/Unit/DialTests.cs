// How TcpTransport connects. These need Linux, where all of 127.0.0.0/8 is loopback.
#nullable enable
using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static Harness;
using static Loopback;

static class DialTests
{
    static readonly IPAddress Other = IPAddress.Parse("127.0.0.2");

    // In turn, with seconds for each, these would use up the 10 seconds that connecting may take.
    public static void AddressesThatNeverAnswerDoNotHoldUpOneThatDoes()
    {
        using Socket listener = Bound();
        listener.Listen(1);
        using var silent = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        silent.Bind(new IPEndPoint(Other, PortOf(listener)));
        silent.Listen(0);
        using var filler = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        filler.Connect(silent.LocalEndPoint!); // now its queue is full, and further attempts hang

        using var client = new Client(Protocol.Instance);
        Task connecting = client.ConnectAsync(Resolving(PortOf(listener), Enumerable.Repeat(Other, 6).Append(IPAddress.Loopback).ToArray()));
        Until(() => connecting.IsCompleted || listener.Poll(0, SelectMode.SelectRead), client);
        Equal(false, connecting.IsCompleted);
        using Socket server = listener.Accept();
        server.Send(FakeServer.Welcome());
        Until(() => client.IsConnected, client);

        // The attempts that lost have ended.
        Until(() => OurThreads().Length == 2);
    }

    public static void ConnectingFailsOnceEveryAddressHas()
    {
        using Socket deaf = Bound();
        using var deafToo = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        deafToo.Bind(new IPEndPoint(Other, PortOf(deaf)));
        using var client = new Client(Protocol.Instance);
        Task connecting = client.ConnectAsync(Resolving(PortOf(deaf), Other, IPAddress.Loopback));
        Until(() => connecting.IsCompleted, client);
        Equal(SocketError.ConnectionRefused, ((SocketException)connecting.Exception!.InnerException!.InnerException!).SocketErrorCode);
    }

    public static void NoReaderStartsAfterClose()
    {
        using Socket listener = Bound();
        listener.Listen(1);
        var transport = new TcpTransport("127.0.0.1", PortOf(listener));
        var link = new ClosingLink(transport);
        ((ITransport)transport).Open(link);
        listener.Accept().Close();
        Equal(true, transport.Completion.Wait(PatienceMillis));
        Equal(false, link.HeardFromReader);
    }

    static TcpTransport Resolving(int port, params IPAddress[] addresses) => new TcpTransport("game.test", port) { Resolve = _ => addresses };

    /// <summary>Closes at the last moment before the reader would start, as a Dispose on another thread can.</summary>
    sealed class ClosingLink : ITransportLink
    {
        public bool HeardFromReader;
        readonly ITransport transport;

        public ClosingLink(ITransport transport) => this.transport = transport;

        public bool IsFull => false;

        public void Opened()
        {
            transport.Send(new byte[1]);
            transport.Close(flush: true);
        }

        public void Receive(ReadOnlySpan<byte> bytes) => HeardFromReader = true;

        public int KeepAlive() => int.MaxValue;

        public void Ended(Exception? error) => HeardFromReader |= Thread.CurrentThread.Name == "gamewire reader";
    }
}
