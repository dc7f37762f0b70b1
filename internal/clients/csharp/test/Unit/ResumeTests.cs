// Sessions, on a fake clock. The script in stream/peer has the cases with a real server.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;
using Game;
using Wire;
using static FakeServer;
using static Harness;
using static Loopback;

static class ResumeTests
{
    const uint HelloSize = 31, WelcomeSize = 43, Window = 30_000;

    static readonly byte[] Secret = Encoding.ASCII.GetBytes("sixteen secrets.");

    public static void ATransportThatCannotRedialAsksForNoSession()
    {
        var server = new FakeServer();
        server.Client.Credentials = Hex("6b6579");
        server.Client.ConnectAsync(server);
        server.Got(Frame(255, 1, Join(Hex("4757495203"), Protocol.Instance.Digest.ToArray(), Hex("00000000036b6579"))));
        server.Deliver(SessionWelcome(), Ping(1));
        server.Got(Pong(1));
        server.Link.Ended(null);
        server.Client.Poll();
        server.EndedWith(Reason.Lost);
    }

    public static void BadCredentialsAndUrlsAreRefusedWithoutBeingQuoted()
    {
        using var client = new Client(Protocol.Instance) { Credentials = new byte[8192] };
        Throws<ArgumentException>(() => client.Credentials = new byte[8193]);
        foreach (string url in new[] { "", "token.test:7777", "http://127.0.0.1/?token", "tcp://token.test", "ws://127.0.0.1:99999/?token" })
        {
            Equal(false, Throws<ArgumentException>(() => client.ConnectAsync(url)).Message.Contains("token"));
        }
        client.ConnectAsync(new FakeServer());
        Throws<InvalidOperationException>(() => client.Credentials = new byte[1]);
    }

    public static void EachSideCarriesOnFromTheOthersCount()
    {
        var s = new Session();
        byte[] up = Say("up"), down = Say("down");
        s.Client.Send(new Chat { Text = "up" });
        s.Deliver(down.Take(3).ToArray());
        Line first = s.Break();
        s.Client.Send(new Chat { Text = "later" });
        s.Last.Got(Frame(255, 17, Join(Secret, Number(WelcomeSize + 3))));

        // What the old transport still reports is in no count.
        first.Link.Receive(Say("stale"));
        first.Link.Ended(new IOException());
        foreach (byte b in Resumed(HelloSize + 2).SkipLast(1)) s.Deliver(new[] { b });
        Equal((true, true), (s.Client.Reconnecting, s.Client.IsConnected));
        s.Deliver(new byte[1], down.Skip(3).ToArray());
        s.Last.Got(up.Skip(2).ToArray(), Say("later"));
        Equal("True down False", string.Join(" ", s.Events));
        Equal((2, false), (s.Lines.Count, first.Closes.Single()));
    }

    public static void PausesDoubleUntilTheWindowHasPassed()
    {
        var s = new Session();
        s.Break();
        for (int longest = 250; s.Client.IsConnected; longest = Math.Min(2 * longest, 2000))
        {
            long failedAt = s.Now;
            int tries = s.Lines.Count;
            s.Deliver(Frame(255, 5, Hex("0700"))); // the server is full
            Equal(failedAt < Window, s.Client.IsConnected);
            while (s.Client.IsConnected && s.Lines.Count == tries) s.PollAfter(1);
            AtMost(longest, s.Now - failedAt);
            if (s.Client.IsConnected) AtMost(s.Now - failedAt, longest / 2);
        }
        Equal("True False Lost", string.Join(" ", s.Events));
        Equal(true, s.Lines.All(line => line.Closes.Count == 1));
        Equal(false, s.End!.ToString().Contains("secrets") || s.End.ToString().Contains(ToHex(Secret)));
    }

    public static void ABadAnswerOrNoneCostsOnlyThatTry()
    {
        byte[] page = Encoding.ASCII.GetBytes("HTTP/1.1 302 Found");
        foreach (byte[] answer in new[] { Resumed(HelloSize + 1), Resumed(HelloSize - 1), Frame(255, 18, new byte[3]), Say("hi"), page, new byte[0] })
        {
            var s = new Session();
            s.Break();
            s.Deliver(answer);
            s.PollAfter(answer.Length == 0 ? 5000 : 0);
            s.PollAfter(250);
            Equal(3, s.Lines.Count);
            s.Deliver(Resumed(HelloSize));
            Equal("True False", string.Join(" ", s.Events));
        }
    }

    public static void ClosingSendsLeaveOrReportsTheLoss()
    {
        var s = new Session();
        s.Client.Send(new Chat());
        s.Client.Dispose();
        s.Last.Got(Say(""), Frame(255, 19, new byte[0]));
        Equal((true, false), (s.Last.Closes.Single(), s.Client.Completion.IsCompleted));
        s.Last.Link.Ended(null);
        Equal(TaskStatus.RanToCompletion, s.Client.Completion.Status);

        s = new Session();
        s.Client.Send(new Chat());
        s.Break();
        s.Client.Dispose();
        s.Last.Link.Ended(null);
        s.PollAfter(10_000);
        Equal((2, Reason.Lost), (s.Lines.Count, Failure(s.Client.Completion)));
        Equal("True False Closed", string.Join(" ", s.Events));
    }

    public static void UnreadableBytesEndTheSessionOnTheServerToo()
    {
        var s = new Session();
        s.Deliver(Frame(3, 1, Hex("05")));
        s.Last.Got(Frame(255, 19, new byte[0]));
        Equal((Reason.Unreadable, true), (s.End?.Reason, s.Last.Closes.Single()));
    }

    public static void WhatIsKeptIsBounded()
    {
        var s = new Session();
        s.Break();
        var chat = new Chat { Text = new string('x', 1_000_000) };
        for (int i = 1; i <= 17; i++)
        {
            s.Client.Send(chat);
            s.Client.Poll();
            Equal(i <= 16, s.Client.IsConnected);
        }
        Equal(Reason.Overflow, s.End?.Reason);
    }

    public static void ADownloadIsConfirmedEarly()
    {
        var s = new Session();
        byte[] large = Say(new string('x', 100_000));
        s.Deliver(large.Take(65_000).ToArray());
        s.Last.Got();
        s.Deliver(large.Skip(65_000).Take(1000).ToArray());
        s.Last.Got(Frame(255, 7, Join(Number(0), Number(WelcomeSize + 66_000))));
    }

    // It plays on until the count of what it has sent has wrapped.
    public static void ASteadySessionMakesNoGarbage()
    {
        var s = new Session();
        s.Last.Discards = true;
        var world = new World { Voice = new byte[500_000] };
        byte[] ping = Frame(255, 6, Join(Number(1), Number(0), Number(0)));
        void Play(int rounds)
        {
            for (int i = 0; i < rounds; i++)
            {
                s.Client.Send(world);
                BitConverter.TryWriteBytes(ping.AsSpan(14), unchecked((uint)(s.Last.Count - 5)));
                s.Last.Link.Receive(ping);
                s.PollAfter(100);
            }
        }
        Play(3);

        // Over so long a run, .NET has counted a few kilobytes once. An object in each round would be 24 bytes a round.
        const int Rounds = 8600;
        Equal(0L, Garbage(() => Play(Rounds)) / Rounds);
        Equal((true, true), (s.Last.Count > uint.MaxValue, s.Client.IsConnected));
    }

    public static void TcpResumesWhileASceneLoads()
    {
        using Socket listener = Bound();
        listener.Listen(1);
        using var client = new Client(Protocol.Instance);
        var transport = new TcpTransport("127.0.0.1", PortOf(listener));
        client.ConnectAsync(transport);
        using (Socket first = Accept(listener))
        {
            Read(first, (int)HelloSize);
            first.Send(SessionWelcome());
            Until(() => client.IsConnected, client);
        }

        // From here on, nothing polls.
        Accept(listener).Close();
        Task completion = transport.Completion;
        using (Socket third = Accept(listener))
        {
            Equal(ToHex(Frame(255, 17, Join(Secret, Number(WelcomeSize)))), ToHex(Read(third, 26)));
            client.Send(new Chat());
            third.Send(Resumed(HelloSize));
            Equal(ToHex(Say("")), ToHex(Read(third, Say("").Length)));
            client.Dispose();
            Equal(true, ToHex(Read(third, 1000)).EndsWith("ff1300000000"));
            Equal(false, completion.IsCompleted);
        }
        Equal(true, completion.Wait(PatienceMillis));
    }

    static Socket Accept(Socket listener)
    {
        Equal(true, listener.Poll(PatienceMillis * 1000, SelectMode.SelectRead));
        Socket socket = listener.Accept();
        socket.ReceiveTimeout = PatienceMillis;
        return socket;
    }

    static byte[] Read(Socket socket, int size) => new BinaryReader(new NetworkStream(socket)).ReadBytes(size);

    static byte[] SessionWelcome() => Frame(255, 4, Join(Welcome(2, 1000, 4).Skip(6).ToArray(), Number(0), Number(Window), Secret));

    static byte[] Resumed(uint count) => Frame(255, 18, Number(count));

    /// <summary>A client in a session, whose clock and server the test plays.</summary>
    sealed class Session
    {
        public readonly Client Client = new Client(Protocol.Instance);
        public readonly List<Line> Lines = new List<Line>();
        public readonly List<object> Events = new List<object>();
        public ClientException? End;
        public long Now;

        public Session()
        {
            Client.Link.Clock = () => Now;
            Client.On<Chat>(chat => Events.Add(chat.Text));
            Client.ReconnectingChanged += reconnecting => Events.Add(reconnecting);
            Client.Closed += why => End = why;
            Client.Closed += why => Events.Add(why.Reason);
            Client.ConnectAsync(new Line(Lines));
            Last.Got(Frame(255, 1, Join(Hex("4757495203"), Protocol.Instance.Digest.ToArray(), Number(1))));
            Deliver(SessionWelcome());
        }

        public Line Last => Lines[Lines.Count - 1];

        public void Deliver(params byte[][] parts)
        {
            Last.Link.Receive(Join(parts));
            Client.Poll();
        }

        public void PollAfter(long millis)
        {
            Now += millis;
            Client.Poll();
        }

        /// <summary>Ends the last transport and returns it. The client makes its first try at once.</summary>
        public Line Break()
        {
            Line broken = Last;
            broken.Link.Ended(new IOException("reset"));
            Client.Poll();
            return broken;
        }
    }

    /// <summary>One of a session's transports.</summary>
    sealed class Line : IResumableTransport
    {
        public readonly List<bool> Closes = new List<bool>(); // the flush of each
        public ITransportLink Link = null!;
        public bool Discards;
        public long Count;

        readonly List<Line> all;
        readonly List<byte> sent = new List<byte>();

        public Line(List<Line> all) => this.all = all;

        public long Queued => 0;

        /// <summary>Checks all that the client has sent since the last check.</summary>
        public void Got(params byte[][] messages)
        {
            Equal(ToHex(Join(messages)), ToHex(sent.ToArray()));
            sent.Clear();
        }

        public ITransport Redial() => new Line(all);

        public void Open(ITransportLink link)
        {
            all.Add(this);
            Link = link;
            link.Opened();
        }

        public void Send(ReadOnlySpan<byte> bytes)
        {
            Count += bytes.Length;
            if (!Discards) sent.AddRange(bytes.ToArray());
        }

        public void Poll()
        {
        }

        public void Close(bool flush) => Closes.Add(flush);
    }
}
