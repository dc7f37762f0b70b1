// TcpTransport, against sockets on loopback. The script in stream/peer has the cases with a real server.
#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static FakeServer;
using static Harness;
using static Loopback;

static class TcpTests
{
    public static void ARefusedConnectionIsLostWithItsCause()
    {
        using Socket deaf = Bound(); // it holds the port, and does not listen
        using var client = new Client(Protocol.Instance);
        Task connecting = client.ConnectAsync(new TcpTransport("127.0.0.1", PortOf(deaf)));
        Until(() => connecting.IsCompleted, client);
        Equal(Reason.Lost, Failure(connecting));
        Equal(SocketError.ConnectionRefused, ((SocketException)connecting.Exception!.InnerException!.InnerException!).SocketErrorCode);
    }

    public static void AUsedTransportIsRefusedAndUnharmed()
    {
        using var pair = new Pair();
        pair.Connect();
        using var second = new Client(Protocol.Instance);
        Task connecting = second.ConnectAsync(pair.Transport);
        second.Poll();
        Equal(Reason.Lost, Failure(connecting));
        for (int i = 0; i < 20; i++)
        {
            pair.Client.Send(new Chat());
            Equal(ToHex(Say("")), ToHex(pair.Read(Say("").Length)));
        }
    }

    public static void DisposeDeliversAllWhileTheServerKeepsSending()
    {
        using var pair = new Pair();
        pair.Connect();
        var chat = new Chat { Text = new string('x', 100_000) };
        for (int i = 0; i < 30; i++) pair.Client.Send(chat);
        pair.Client.Dispose();
        Thread.Sleep(100); // time for a close that would lose the bytes
        byte[] want = Frame(chat);
        for (int i = 0; i < 30; i++)
        {
            pair.Server.Send(Say("more"));
            Equal(true, want.SequenceEqual(pair.Read(want.Length)));
        }
        Equal(0, pair.Read(1).Length);
        pair.Server.Close();
        Equal(null, pair.Loss());
    }

    public static void CompletionFailsIfTheServerBreaksOff()
    {
        using Pair pair = Pair.DisposedAfterSending();
        pair.Server.Close(); // with unread input, which resets the connection
        Equal(Reason.Lost, pair.Loss()?.Reason);
    }

    public static void CompletionFailsIfTheServerSaysGoodbyeAndDiscardsTheRest()
    {
        using Pair pair = Pair.DisposedAfterSending();
        pair.Server.Send(Join(Say("hello"), Ping(2), Kick("bye")));
        pair.Read(1 << 20);
        pair.Server.Close();
        Equal("bye", pair.Loss()?.Text);
    }

    public static void CompletionFailsIfTheServerFallsSilent()
    {
        using Pair pair = Pair.DisposedAfterSending(transport => transport.Inner.SilenceMillis = 50);
        Equal(true, pair.Loss()?.Message.Contains("did not confirm"));
    }

    public static void CompletionFailsIfTheServerTalksButNeverCloses()
    {
        using Pair pair = Pair.DisposedAfterSending(transport => (transport.Inner.SilenceMillis, transport.Inner.LongestFlushMillis) = (100, 300));
        Task completion = pair.Transport.Completion;
        byte[] ping = Ping(2);
        Until(() =>
        {
            pair.Server.Send(ping, 0, ping.Length, SocketFlags.None, out SocketError _);
            return completion.IsCompleted;
        });
        Equal(Reason.Lost, pair.Loss()?.Reason);
    }

    public static void CompletionFailsForAnEndThatPollHasNotReported()
    {
        using var pair = new Pair();
        pair.Connect();
        var chat = new Chat { Text = new string('x', 1_000_000) };
        for (int i = 0; i < 200; i++) pair.Client.Send(chat);
        pair.Client.Dispose();
        Equal(Reason.Overflow, pair.Loss()?.Reason);
    }

    public static void SendNeverWaitsForAServerThatDoesNotRead()
    {
        using var pair = new Pair();
        pair.Connect();
        var chat = new Chat { Text = new string('x', 1_000_000) };
        for (int i = 0; i < 200 && pair.Client.IsConnected; i++)
        {
            pair.Client.Send(chat);
            pair.Client.Poll();
        }
        Equal(Reason.Overflow, pair.End?.Reason);
        Equal(true, pair.Transport.Completion.Wait(PatienceMillis));
    }

    public static void ALoadingSceneLosesNothingAndKeepsTheConnection()
    {
        using var pair = new Pair();
        int heard = 0;
        pair.Client.OnBorrowed<Chat>(_ => heard++);
        pair.Connect(interval: 20);
        byte[] message = Say(new string('x', 500_000));
        Task sending = Task.Run(() =>
        {
            for (int i = 0; i < 60; i++) pair.Server.Send(message);
        });
        Until(() => pair.Client.Link.IsFull);
        pair.Read(pair.Server.Available / Pong(0).Length * Pong(0).Length);
        for (int i = 0; i < 10; i++) Equal(ToHex(Pong(0)), ToHex(pair.Read(Pong(0).Length)));
        Until(() => heard == 60 || pair.End != null, pair.Client);
        Equal((60, true), (heard, sending.Wait(PatienceMillis)));
    }

    public static void AReasonSurvivesAFailedWrite()
    {
        using var pair = new Pair();
        pair.Connect();

        // Holding the reader back makes sure that the writer is the first to meet the reset.
        byte[] filler = Say(new string('x', (1 << 19) - 9));
        for (int i = 0; i < 8; i++) pair.Server.Send(filler);
        Until(() => pair.Client.Link.IsFull);
        Thread.Sleep(50);
        pair.Server.Send(Kick("bye"));
        pair.Server.Close();
        for (int i = 0; i < 20; i++)
        {
            pair.Client.Send(new Chat());
            Thread.Sleep(5);
        }
        Until(() => pair.End != null, pair.Client);
        Equal("bye", pair.End!.Text);
    }

    public static void NoThreadOutlivesItsConnection()
    {
        using Socket silent = Bound();
        silent.Listen(1); // so most connects hang, and the others get no answer to TLS
        TcpTransport[] transports = Enumerable.Range(0, 6).Select(_ => new TcpTransport("127.0.0.1", PortOf(silent), tls: true)).ToArray();
        Client[] clients = transports.Select(_ => new Client(Protocol.Instance)).ToArray();

        // The monitor of Mono's thread pool inherits the name of the thread that first uses the pool.
        Task.Delay(1).Wait();
        string[] before = OurThreads();
        for (int i = 0; i < clients.Length; i++) clients[i].ConnectAsync(transports[i]);
        using (var pair = new Pair())
        {
            pair.Connect();
            Until(() => OurThreads().Except(before).Count() >= clients.Length + 2);
        }
        foreach (Client client in clients) client.Dispose();
        Until(() => !OurThreads().Except(before).Any());
        Equal(true, transports.All(transport => transport.Completion.IsCompleted));
    }

    public static void SteadyPlayOverTcpMakesNoGarbage()
    {
        using var pair = new Pair();
        int heard = 0;
        pair.Client.OnBorrowed<Chat>(_ => heard++);
        pair.Connect();
        var chat = new Chat { Text = "hello" };
        byte[] echo = new byte[Frame(chat).Length];
        Action play = () =>
        {
            for (int goal = heard + 1, last = heard + 300; goal <= last; goal++)
            {
                pair.Client.Send(chat);
                pair.Server.Send(echo, pair.Server.Receive(echo), SocketFlags.None);
                for (; heard < goal && pair.Client.IsConnected; Thread.Yield()) pair.Client.Poll();
            }
        };
        play();

        // A lock allocates the first time that a thread has to wait for it, whenever that is.
        Equal(0L, Math.Min(Garbage(play), Math.Min(Garbage(play), Garbage(play))));
        Equal(1200, heard);
    }

    /// <summary>A client, and the socket on which the test plays its server.</summary>
    sealed class Pair : IDisposable
    {
        public readonly Client Client = new Client(Protocol.Instance);
        public TcpTransport Transport = null!;
        public Socket Server = null!;
        public ClientException? End;

        public void Connect(uint interval = 60_000)
        {
            using Socket listener = Bound();
            listener.Listen(1);
            Client.Closed += why => End = why;
            Client.ConnectAsync(Transport = new TcpTransport("127.0.0.1", PortOf(listener)));
            Server = listener.Accept();
            (Server.NoDelay, Server.ReceiveTimeout) = (true, PatienceMillis);
            Read(31); // the Hello
            Server.Send(Join(Welcome(interval: interval, patience: 0), Ping(1)));
            Equal(ToHex(Pong(1)), ToHex(Read(Pong(1).Length)));
            Until(() => Client.IsConnected, Client);
        }

        public static Pair DisposedAfterSending(Action<TcpTransport>? adjust = null)
        {
            var pair = new Pair();
            pair.Connect();
            adjust?.Invoke(pair.Transport);
            pair.Client.Send(new Chat());
            Until(() => pair.Server.Available > 0);
            pair.Client.Dispose();
            return pair;
        }

        /// <summary>Waits for Completion, and returns why it failed, or null if it did not.</summary>
        public ClientException? Loss()
        {
            Task completion = Transport.Completion;
            Until(() => completion.IsCompleted);
            return (ClientException?)completion.Exception?.InnerException;
        }

        public byte[] Read(int size) => new BinaryReader(new NetworkStream(Server)).ReadBytes(size);

        public void Dispose()
        {
            Client.Dispose();
            Server.Close();
            Loss();
        }
    }
}
