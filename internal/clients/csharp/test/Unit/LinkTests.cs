// The handshake, framing, keep-alive and limits, on a transport with no thread.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Security.Cryptography;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static FakeServer;
using static Harness;

static class LinkTests
{
    public static void HelloHasTheDigestOfTheFingerprint()
    {
        var server = new FakeServer();
        Task connecting = server.Client.ConnectAsync(server);
        byte[] fingerprint = Protocol.Instance.Fingerprint.ToArray();
        using var sha = SHA256.Create();
        server.Got(Frame(255, 1, Join(Hex("4757495203"), sha.ComputeHash(fingerprint).Take(16).ToArray())));

        server.Deliver(Frame(255, 200, Hex("00")), Frame(255, 2, Hex("")));
        byte[] count = { (byte)(fingerprint.Length % 128 + 128), (byte)(fingerprint.Length / 128) };
        server.Got(Frame(255, 3, Join(count, fingerprint)));

        server.Link.Receive(Welcome());
        Equal((false, false), (connecting.IsCompleted, server.Client.IsConnected));
        server.Client.Poll();
        Equal((TaskStatus.RanToCompletion, true, 1L), (connecting.Status, server.Client.IsConnected, server.Client.Skipped));
    }

    public static void ABadHandshakeFailsWithItsReason()
    {
        byte[] query = Frame(255, 2, Hex(""));
        foreach ((byte[] bytes, Reason reason) in new[]
        {
            (Welcome(version: 4), Reason.Incompatible), (Say("early"), Reason.Unreadable), (Ping(1), Reason.Unreadable),
            (Join(query, query), Reason.Unreadable), (Kick("full"), Reason.Kicked), (Hex("485454502f312e31"), Reason.TooLarge),
        })
        {
            var server = new FakeServer();
            List<string> heard = server.Listen();
            Task connecting = server.Client.ConnectAsync(server);
            server.Deliver(bytes, Welcome(), Say("late"));
            server.EndedWith(reason);
            Equal((reason, 0), (Failure(connecting), heard.Count));
        }
    }

    public static void AHandshakeGetsTenSecondsOfWhichAStallIsOne()
    {
        var server = new FakeServer();
        Task connecting = server.Client.ConnectAsync(server);
        server.PollAfter(60_000);
        for (int i = 0; i < 8; i++)
        {
            server.Deliver(Frame(255, 200, Hex(""))); // which buys no time
            server.PollAfter(1000);
        }
        Equal(false, connecting.IsCompleted);
        server.PollAfter(1000);
        Equal(Reason.Timeout, Failure(connecting));
        server.EndedWith(Reason.Timeout);
    }

    public static void ConnectingCanBeCancelledUntilItIsDone()
    {
        var cancel = new CancellationTokenSource();
        FakeServer waiting = new FakeServer(), done = new FakeServer();
        Task connecting = waiting.Client.ConnectAsync(waiting, cancel.Token);
        done.Client.ConnectAsync(done, cancel.Token);
        done.Deliver(Welcome());
        cancel.Cancel();
        waiting.Client.Poll();
        done.Client.Poll();
        waiting.EndedWith(Reason.Closed);
        Equal((true, true), (connecting.IsCanceled, done.Client.IsConnected));
    }

    public static void AnAttemptThatWasCancelledAlreadyClosesItsTransport()
    {
        var server = new FakeServer();
        Equal(true, server.Client.ConnectAsync(server, new CancellationToken(canceled: true)).IsCanceled);
        server.Client.Poll();
        server.EndedWith(Reason.Closed);
    }

    public static void ReadsMayBeSplitAnywhere()
    {
        string longText = new string('x', 3000);
        byte[] bytes = Join(Welcome(), Say("a"), Frame(9, 9, Hex("")), Ping(7), Say(longText), Say(""), Ping(8), Say("b"), Kick("bye"), Say("never"));
        var random = new Random(1);
        for (int most = 1; most < 2 * bytes.Length; most += 1 + most / 16)
        {
            var server = new FakeServer();
            List<string> heard = server.Listen();
            server.Client.ConnectAsync(server);
            server.Forget();
            for (int at = 0, size; at < bytes.Length; at += size)
            {
                size = Math.Min(random.Next(most + 1), bytes.Length - at);
                server.Link.Receive(bytes.AsSpan(at, size));
                if (random.Next(3) == 0) server.Client.Poll();
            }
            server.Client.Poll();
            Equal("a," + longText + ",,b", string.Join(",", heard));
            Equal(("bye", 1L), (server.EndedWith(Reason.Kicked).Text, server.Client.Skipped));
            server.Got(Pong(7), Pong(8));
        }
    }

    public static void AnEmptyMessageIsNotHeldBack()
    {
        FakeServer server = new FakeServer().Connect();
        foreach (byte b in Frame(9, 9, Hex(""))) server.Deliver(new[] { b });
        Equal(1L, server.Client.Skipped);
    }

    public static void BadBytesEndTheConnectionAfterTheGoodMessages()
    {
        foreach ((string hex, Reason reason) in new[]
        {
            ("0301faffffff", Reason.Unreadable), ("030101001000", Reason.TooLarge), ("0301ffffff7f", Reason.TooLarge), ("03010100000005", Reason.Unreadable),
        })
        {
            var server = new FakeServer();
            List<string> heard = server.Listen();
            Task call = server.Connect().Client.CallAsync(new Ask());
            server.Deliver(Say("good"), Hex(hex), Say("after"), Kick("too late"));
            server.EndedWith(reason);
            Equal(("good", reason), (heard.Single(), Failure(call)));
        }
    }

    public static void DamagedStreamsAlwaysEndWithAReason()
    {
        byte[] good = Join(Welcome(), Say("hello"), Ping(1), Reply(1, "yes"), Frame(new World { Motto = "m" }), Frame(255, 10, Hex("020000000700")), Kick("bye"));
        var random = new Random(2);
        var reasons = new HashSet<Reason>();
        for (int i = 0; i < 3000; i++)
        {
            byte[] bytes = good.ToArray();
            for (int n = random.Next(1, 4); n > 0; n--) bytes[random.Next(bytes.Length)] = (byte)random.Next(256);
            var server = new FakeServer();
            server.Listen();
            server.Client.OnBorrowed<World>(_ => { });
            server.Client.ConnectAsync(server);
            int cut = random.Next(bytes.Length);
            server.Deliver(bytes.Take(cut).ToArray());
            Task call = server.Client.IsConnected ? server.Client.CallAsync(new Ask()) : Task.CompletedTask;
            server.Link.Receive(bytes.AsSpan(cut));
            server.Link.Ended(null);
            server.Client.Poll();
            reasons.Add(server.Ends.Single().Reason);
            Equal((1, true), (server.Closes.Count, call.IsCompleted));
        }
        Equal(true, reasons.IsSupersetOf(new[] { Reason.Kicked, Reason.Lost, Reason.Unreadable, Reason.TooLarge }));
    }

    public static void MemoryFollowsTheBytesThatArrive()
    {
        var server = new FakeServer();
        server.Client.MaxReadSize = int.MaxValue;
        server.Connect();
        byte[] start = Hex("0301ffffff7f00");
        AtMost(1000, Garbage(() => server.Link.Receive(start)));
        server.Client.Poll();
        Equal(true, server.Client.IsConnected);
    }

    public static void TheReadLimitIsTheServersUnlessYouSetOne()
    {
        foreach ((byte[] welcome, int yours, int limit) in new[]
        {
            (Welcome(), 0, 1 << 20), (WelcomeSending(3_000_000), 0, 3_000_000), (WelcomeSending(9), 0, 1 << 20),
            (WelcomeSending(3_000_000), 100, 100), (WelcomeSending(3_000_000), 1 << 20, 1 << 20), (Welcome(), 2_000_000, 2_000_000),
        })
        {
            var server = new FakeServer();
            if (yours > 0) server.Client.MaxReadSize = yours;
            server.Client.ConnectAsync(server);
            server.Deliver(welcome, Frame(9, 9, new byte[limit]));
            Equal((true, 1L, limit), (server.Client.IsConnected, server.Client.Skipped, server.Client.MaxReadSize));
            server.Deliver(Frame(9, 9, new byte[limit + 1]));
            Equal(true, server.EndedWith(Reason.TooLarge).Message.Contains("Client.MaxReadSize"));
        }
    }

    public static void TheInboxHasRoomForWhatTheServerMaySend()
    {
        foreach (uint most in new[] { 20_000_000u, uint.MaxValue })
        {
            var server = new FakeServer();
            server.Client.ConnectAsync(server);
            server.Deliver(WelcomeSending(most));
            server.Link.Receive(Frame(9, 9, new byte[20_000_000]));
            server.Deliver(Frame(9, 9, Hex(""))); // as a transport that cannot pause
            Equal((true, 2L), (server.Client.IsConnected, server.Client.Skipped));
        }
    }

    public static void AWrappedErrorShowsItsCause()
    {
        FakeServer server = new FakeServer().Connect();
        server.Link.Ended(new Exception("See the inner exception.", new TimeoutException("The proxy is down.")));
        server.Client.Poll();
        Equal("Lost: See the inner exception. The proxy is down.", server.EndedWith(Reason.Lost).Message);
    }

    public static void PingsAreAnsweredWithoutPoll()
    {
        FakeServer server = new FakeServer().Connect();
        server.Link.Receive(Ping(42));
        server.Got(Pong(42));
        Equal(315_000L, server.Client.RoundTripTime.Ticks);
    }

    public static void ASilentServerIsLostButAStallIsOneCheck()
    {
        FakeServer server = new FakeServer().Connect();
        server.PollAfter(1000 * Interval);
        server.PollAfter(Interval - 1);
        server.PollAfter(1);
        server.Deliver(Ping(1));
        for (int i = 0; i < Patience; i++) server.PollAfter(Interval);
        Equal(true, server.Client.IsConnected);
        server.PollAfter(Interval);
        server.EndedWith(Reason.Lost);
        server.Got(Pong(1));

        FakeServer endless = new FakeServer().Connect(patience: 0);
        for (int i = 0; i < 100; i++) endless.PollAfter(Interval);
        Equal(true, endless.Client.IsConnected);
    }

    public static void TheServerHearsFromUsWhilePingsAreStuck()
    {
        FakeServer server = new FakeServer().Connect();
        server.Deliver(Hex("030100100000")); // the start of a long message
        server.PollAfter(Interval);
        server.Got(Pong(0));
        server.PollAfter(Interval);
        server.Got();
    }

    public static void AFullInboxCountsAsHearingAndLosesNothing()
    {
        var server = new FakeServer();
        List<string> heard = server.Listen();
        server.Connect();
        byte[] message = Say(new string('x', 1 << 19));
        int count = 0;
        for (; !server.Link.IsFull; count++) server.Link.Receive(message);
        for (int i = 0; i < 2 * Patience; i++)
        {
            server.Now += Interval;
            Equal(Interval, server.Link.KeepAlive());
            server.Got(Pong(0));
        }
        server.Client.Poll();
        Equal((8, 8, false, true), (count, heard.Count, server.Link.IsFull, server.Client.IsConnected));

        for (int i = 0; i < 40; i++) server.Link.Receive(message); // as a transport that cannot pause
        server.Client.Poll();
        server.EndedWith(Reason.Overflow);
        Equal(8 + 32, heard.Count);
    }

    public static void AFullSendQueueEndsTheConnection()
    {
        FakeServer server = new FakeServer().Connect();
        server.Queued = (4 << 20) - Say("a").Length;
        server.Client.Send(new Chat { Text = "a" });
        server.Client.Send(new Chat { Text = "ab" });
        server.Client.Send(new Chat { Text = "" });
        server.Got(Say("a"));
        server.Client.Poll();
        server.EndedWith(Reason.Overflow);
    }

    public static void ATransportThatCannotCloseStillEndsTheClient()
    {
        FakeServer broken = new FakeServer().Connect(), disposed = new FakeServer().Connect();
        Task lost = broken.Client.CallAsync(new Ask()), closed = disposed.Client.CallAsync(new Ask());
        broken.OnSend = () => throw new TimeoutException();
        broken.OnClose = disposed.OnClose = () => throw new ObjectDisposedException("socket");
        broken.Client.Send(new Chat());
        broken.Client.Poll();
        disposed.Client.Dispose();
        Equal((Reason.Lost, Reason.Closed), (Failure(lost), Failure(closed)));
        Equal(typeof(TimeoutException), broken.EndedWith(Reason.Lost).InnerException!.GetType());
    }

    public static void ATransportThatMisbehavesIsLost()
    {
        FakeServer server = new FakeServer().Connect();
        server.OnSend = () => server.Link.Receive(Ping(1));
        server.Client.Send(new Chat());
        server.Client.Poll();
        Equal(typeof(InvalidOperationException), server.EndedWith(Reason.Lost).InnerException!.GetType());
    }
}
