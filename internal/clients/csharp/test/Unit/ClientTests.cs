// What the game sees of a client: handlers, calls and the end.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static FakeServer;
using static Harness;

static class ClientTests
{
    public static void OnGivesANewValueAndOnBorrowedTheSame()
    {
        foreach (bool borrowed in new[] { false, true })
        {
            var server = new FakeServer();
            var kept = new List<Chat>();
            if (borrowed) server.Client.OnBorrowed<Chat>(kept.Add);
            else server.Client.On<Chat>(kept.Add);
            server.Connect().Deliver(Say("a"), Say("b"));
            Equal(borrowed ? "bb" : "ab", kept[0].Text + kept[1].Text);
        }
    }

    public static void MessagesAnswersAndTheEndKeepTheirOrder()
    {
        var server = new FakeServer();
        List<string> heard = server.Listen();
        server.Client.Closed += why => heard.Add(why.Text);
        async Task Play()
        {
            await server.Client.ConnectAsync(server);
            heard.Add("connected");
            heard.Add((await server.Client.CallAsync(new Ask())).Text);
        }
        _ = Play();
        server.Link.Receive(Join(Welcome(), Say("a"), Reply(1, "b"), Say("c"), Kick("d")));
        Equal(0, heard.Count);
        server.Client.Poll();
        Equal("connected a b c d", string.Join(" ", heard));
    }

    public static void AHandlerThatThrowsHarmsNothing()
    {
        var server = new FakeServer();
        var heard = new List<string>();
        server.Client.On<Chat>(chat =>
        {
            if (chat.Text == "decode") new Chat().ReadFrom(Hex("05"));
            if (chat.Text == "poll") server.Client.Poll();
            heard.Add(chat.Text);
        });
        server.Connect();
        Throws<WireException>(() => server.Deliver(Say("a"), Say("decode"), Say("b")));
        Equal(2, Throws<AggregateException>(() => server.Deliver(Say("poll"), Say("c"), Say("poll"))).InnerExceptions.Count);
        server.Deliver(Say("d"));
        Equal(("abcd", true), (string.Concat(heard), server.Client.IsConnected));

        server.Client.Closed += _ => throw new FormatException();
        Throws<FormatException>(() => server.Deliver(Kick("")));
        server.Client.Poll();
        server.EndedWith(Reason.Kicked);
    }

    public static void SendFailsOnlyOncePollHasReportedTheEnd()
    {
        FakeServer server = new FakeServer().Connect();
        server.Link.Receive(Kick("a\n<b>\u202e勇"));
        Equal(true, server.Client.IsConnected);
        server.Client.Send(new Chat());
        server.Client.Poll();
        ClientException why = Throws<ClientException>(() => server.Client.Send(new Chat()));
        Equal(("a\n<b>\u202e勇", "Kicked: \"a\\u000a\\u003cb>\\u202e勇\""), (why.Text, why.Message));
        Equal(Reason.Kicked, Failure(server.Client.CallAsync(new Ask())));
        server.Got();
    }

    public static void AValueThatCannotBeSentHarmsNothing()
    {
        FakeServer server = new FakeServer().Connect();
        Equal(Cause.Malformed, Throws<WireException>(() => server.Client.Send(new Chat { Text = null! })).Cause);
        Equal(Cause.TooLarge, Throws<WireException>(() => server.Client.Send(new Chat { Text = new string('x', 1 << 20) })).Cause);
        Equal(true, server.Client.CallAsync(new Ask { Text = null! }).Exception!.InnerException is WireException);
        server.Client.Send(new Chat { Text = "fine" });
        server.PollAfter(60_000);
        server.Got(Say("fine"));
    }

    public static void MisuseThatCompilesIsRefused()
    {
        var server = new FakeServer();
        Client client = server.Client;
        server.Listen();
        Throws<InvalidOperationException>(() => client.OnBorrowed<Chat>(_ => { }));
        Throws<InvalidOperationException>(() => client.Send(new Chat()));
        Throws<InvalidOperationException>(() => client.CallAsync(new Ask()));
        server.Connect();
        Throws<InvalidOperationException>(() => client.On<World>(_ => { }));
        Throws<InvalidOperationException>(() => client.MaxReadSize = 5);
        Throws<InvalidOperationException>(() => client.ConnectAsync(server));

        var other = new Client(new ProtocolInfo("", "", new Func<IRoutedMessage>[] { () => new World() }));
        Throws<ArgumentException>(() => other.On<Chat>(_ => { }));
        Throws<ArgumentException>(() => other.Send(new Chat()));
    }

    public static void ATypeOfAnotherProtocolIsRefusedThoughItsNameAndRouteMatch()
    {
        var server = new FakeServer();
        Client client = server.Client;
        Throws<ArgumentException>(() => client.On<Foreign.Chat>(_ => { }));
        Throws<ArgumentException>(() => client.OnBorrowed<Foreign.Chat>(_ => { }));
        Throws<ArgumentException>(() => client.OnSnapshot<Foreign.Clock>((_, _, _) => { }));
        server.Connect();
        Throws<ArgumentException>(() => client.Send(new Foreign.Chat()));
        Throws<ArgumentException>(() => client.CallAsync(new Foreign.Ask()));
        Throws<ArgumentException>(() => client.CallAsync(new Foreign.Ask(), Timeout.InfiniteTimeSpan));
        server.Got();
    }

    public static void CallsTimeOutUnlessTheirAnswerIsWaiting()
    {
        FakeServer server = new FakeServer().Connect(patience: 0);
        Task usual = server.Client.CallAsync(new Ask()), endless = server.Client.CallAsync(new Ask(), Timeout.InfiniteTimeSpan);
        Task<Answer> answered = server.Client.CallAsync(new Ask(), TimeSpan.FromSeconds(1));
        server.Link.Receive(Reply(3, "in time"));
        server.PollAfter(29_999);
        Equal((true, false), (answered.IsCompleted && answered.Result.Text == "in time", usual.IsCompleted));
        server.Forget();
        server.PollAfter(1);
        Equal(Reason.Timeout, Failure(usual));
        server.Got(Frame(255, 11, Number(1)));
        server.Deliver(Reply(1, "late"));
        server.PollAfter(int.MaxValue);
        Equal((false, 0L), (endless.IsCompleted, server.Client.Skipped));
    }

    public static void ACancelledCallEndsInPollAndNeverSucceeds()
    {
        FakeServer server = new FakeServer().Connect();
        var cancel = new CancellationTokenSource();
        Task waiting = server.Client.CallAsync(new Ask(), cancel.Token), answered = server.Client.CallAsync(new Ask(), cancel.Token);
        server.Forget();
        cancel.Cancel();
        Equal((false, true), (waiting.IsCompleted, server.Client.CallAsync(new Ask(), cancel.Token).IsCanceled));
        server.Deliver(Reply(2, ""));
        Equal((true, true), (waiting.IsCanceled, answered.IsCanceled));
        server.Got(Frame(255, 11, Number(1)));
    }

    public static void CallIdsWrapAndPassOverThoseInUse()
    {
        FakeServer server = new FakeServer().Connect();
        var calls = new List<Task<Answer>> { server.Client.CallAsync(new Ask()) };
        server.Client.Calls.LastId = uint.MaxValue - 1;
        for (int i = 0; i < 3; i++) calls.Add(server.Client.CallAsync(new Ask()));
        server.Deliver(Reply(2, "d"), Reply(0, "c"), Reply(uint.MaxValue, "b"), Reply(1, "a"));
        Equal("abcd", string.Concat(calls.Where(call => call.IsCompleted).Select(call => call.Result.Text)));
    }

    public static void DisposeWorksInAHandlerAndAfterAnAwait()
    {
        foreach (byte[] trigger in new[] { Say("stop"), Reply(1, "") })
        {
            var server = new FakeServer();
            int handled = 0;
            server.Client.On<Chat>(_ => server.Client.Dispose());
            server.Client.On<World>(_ => handled++);
            server.Client.Closed += _ => server.Client.Dispose();
            server.Connect().Client.CallAsync(new Ask()).ContinueWith(_ => server.Client.Dispose(), TaskContinuationOptions.ExecuteSynchronously);
            Task pending = server.Client.CallAsync(new Ask());
            server.Deliver(Frame(new World()), trigger, Frame(new World()), Reply(2, ""));
            server.Client.Poll();
            server.EndedWith(Reason.Closed);
            Equal((1, Reason.Closed), (handled, Failure(pending)));
        }
    }

    public static void DisposeNeedsNoPollAndNoConnection()
    {
        var server = new FakeServer();
        Task connecting = server.Client.ConnectAsync(server);
        server.Client.Dispose();
        Equal((Reason.Closed, 0), (Failure(connecting), server.Ends.Count));

        var unused = new FakeServer();
        unused.Client.Dispose();
        Throws<InvalidOperationException>(() => unused.Client.ConnectAsync(unused));
    }

    public static void DisposeOnAnotherThreadLeavesNoCallWaiting()
    {
        for (int round = 0; round < 100; round++)
        {
            FakeServer server = new FakeServer { Discards = true }.Connect();
            var calls = new List<Task>();
            var disposer = new Thread(server.Client.Dispose);
            disposer.Start();
            while (server.Ends.Count == 0)
            {
                calls.Add(server.Client.CallAsync(new Ask()));
                server.Client.Poll();
            }
            disposer.Join();
            server.EndedWith(Reason.Closed);
            Equal(true, calls.All(call => Failure(call) == Reason.Closed));
        }
    }

    public static void SteadyPlayMakesNoGarbage()
    {
        var server = new FakeServer { Discards = true };
        int units = 0;
        server.Client.OnBorrowed<World>(world => units += world.Units.Count);
        server.Connect().Client.CallAsync(new Ask(), Timeout.InfiniteTimeSpan);
        var sent = new World { Units = new[] { new Unit { Name = "ada" }, new Unit { Name = "bo" } } };
        byte[] tick = Join(Frame(sent), Ping(1), Say("skipped"));
        Action play = () =>
        {
            for (int i = 0; i < 100; i++)
            {
                server.Link.Receive(tick.AsSpan(0, 10));
                server.Link.Receive(tick.AsSpan(10));
                server.PollAfter(Interval);
                server.Client.Send(sent);
            }
        };
        play();
        Equal((0L, 400), (Garbage(play), units));
    }
}
