// Snapshots on a connection. The replica's own tests are in the directory of that name.
#nullable enable
using System;
using System.Linq;
using Game;
using Wire;
using static FakeServer;
using static Harness;

static class SnapshotTests
{
    // A full snapshot with the sequence number 7 and the tick 42.
    static readonly byte[] Full = Frame(Clock.Class, Clock.Flag, Hex("0007f2a0"));
    static readonly byte[] Acknowledgement = Hex("ff1006000000020107000000");

    public static void PollAcknowledgesBeforeItCallsTheHandler()
    {
        var server = new FakeServer();
        int tick = 0;
        server.Client.OnSnapshot<Clock>((clock, _, _) =>
        {
            server.Got(Acknowledgement);
            tick += clock.Tick;
        });
        server.Connect().Link.Receive(Join(Full, Full));
        server.Got();
        server.Client.Poll();
        server.Got();
        Equal(42, tick);
    }

    public static void AnAckWaitsForAMessageOrFor100Milliseconds()
    {
        var server = new FakeServer();
        server.Client.OnSnapshot<Clock>((_, _, _) => { });
        server.Connect(patience: 0, version: 2).Deliver(Full, Unchanged(8), Unchanged(9));
        server.Got(Acknowledgement);
        server.PollAfter(99);
        server.Got();

        int writes = 0;
        server.OnSend = () => writes++;
        server.Client.Send(new Chat { Text = "hi" });
        server.Got(Ack(9), Say("hi"));
        server.Deliver(Unchanged(10));
        server.Deliver(Ping(5));
        server.Got(Ack(10), Pong(5));
        Equal(2, writes);

        server.Deliver(Unchanged(11));
        server.PollAfter(99);
        server.Got();
        server.PollAfter(1);
        server.Got(Ack(11));
    }

    public static void EachRouteHasItsOwnAck()
    {
        FakeServer server = new FakeServer().Connect(version: 2);
        foreach ((byte flag, uint sequence) in new (byte, uint)[] { (1, 1), (1, 2), (9, 7), (1, 3) }) server.Client.Link.Acknowledge(2, flag, sequence);
        server.Deliver(Ping(5));
        server.Got(Ack(1), Ack(3), Hex("ff1006000000020907000000"), Pong(5));
    }

    public static void AServerOfVersion1GetsEveryAck()
    {
        var server = new FakeServer();
        server.Client.OnSnapshot<Clock>((_, _, _) => { });
        server.Connect().Deliver(Full, Unchanged(8), Unchanged(9));
        server.Got(Ack(7), Ack(8), Ack(9));
    }

    public static void ALargeMessageTakesMemoryAsItComesAndGivesItBack()
    {
        var server = new FakeServer { Discards = true };
        server.Client.ConnectAsync(server);
        server.Deliver(Frame(255, 4, Join(Welcome(patience: 0).Skip(6).ToArray(), Number(64 << 20))));
        byte[] large = Frame(9, 9, new byte[12 << 20]);
        long before = GC.GetTotalMemory(true);
        AtMost(10_000, Garbage(() => server.Link.Receive(large.AsSpan(0, 1000))));
        server.Link.Receive(large.AsSpan(1000));
        for (int second = 0; second < 10; second++) server.PollAfter(1000);
        AtMost(before + (4 << 20), GC.GetTotalMemory(true));
        Equal(1L, server.Client.Skipped);
        GC.KeepAlive(large);
    }

    public static void AHandlerThatThrowsDoesNotStopSnapshots()
    {
        var server = new FakeServer();
        server.Client.OnSnapshot<Clock>((_, _, _) => new Chat().ReadFrom(default));
        Throws<WireException>(() => server.Connect().Deliver(Full));
        server.Got(Acknowledgement);
        Equal(true, server.Client.IsConnected);
    }

    public static void SnapshotsAndAcknowledgementsMakeNoGarbage()
    {
        var server = new FakeServer { Discards = true };
        int handled = 0;
        server.Client.OnSnapshot<Clock>((_, _, _) => handled++);
        server.Connect(version: 2).Deliver(Full);
        byte[][] ticks = Enumerable.Range(8, 200).Select(Unchanged).ToArray();
        long Play(int from) => Garbage(() =>
        {
            for (int i = from; i < from + 100; i++)
            {
                server.Link.Receive(ticks[i]);
                server.PollAfter(30);
            }
        });
        Play(0);
        Equal((0L, 201), (Play(100), handled));
    }

    // Says that nothing has changed since the snapshot before.
    static byte[] Unchanged(int sequence) => Frame(Clock.Class, Clock.Flag, new byte[] { 0, (byte)sequence, 0x60 });

    static byte[] Ack(uint sequence) => Frame(255, 16, Join(new[] { Clock.Class, Clock.Flag }, Number(sequence)));
}
