// Snapshots on a connection. The replica's own tests are in the directory of that name.
#nullable enable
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
        server.Connect().Deliver(Full);

        // Each says that nothing has changed since the one before.
        byte[][] ticks = Enumerable.Range(8, 200).Select(sequence => Frame(Clock.Class, Clock.Flag, new byte[] { 0, (byte)sequence, 0x60 })).ToArray();
        long Play(int from) => Garbage(() =>
        {
            for (int i = from; i < from + 100; i++)
            {
                server.Link.Receive(ticks[i]);
                server.Client.Poll();
            }
        });
        Play(0);
        Equal((0L, 201), (Play(100), handled));
    }
}
