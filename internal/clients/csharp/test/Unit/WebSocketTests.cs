// ClientWebSocket, against a Go server on loopback. The script in stream/peer has the cases with a real server.
#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static Harness;
using static Loopback;

static class WebSocketTests
{
    public static void GarbageIsLittle()
    {
        using var server = new EchoServer("ws");
        using var client = new Client(Protocol.Instance);
        var chat = new Chat { Text = "hello" };
        bool heard = false;
        client.OnBorrowed<Chat>(_ => heard = true);
        Task connecting = client.ConnectAsync("ws://127.0.0.1:" + server.Port);
        Until(() => connecting.IsCompleted, client);
        connecting.Wait();
        const int Trips = 10_000;
        long before = AllocatedByAllThreads();
        for (int i = 0; i < Trips; i++)
        {
            heard = false;
            client.Send(chat);
            for (; !heard && client.IsConnected; Thread.Yield()) client.Poll();
        }
        long garbage = (AllocatedByAllThreads() - before) / Trips;
        Console.WriteLine("garbage in a round trip on a WebSocket: " + garbage + " bytes");
        AtMost(MostGarbage, garbage);
        client.Dispose();
        Equal(true, client.Completion.Wait(PatienceMillis));
    }

#if NET8_0_OR_GREATER
    const int MostGarbage = 1024;

    static long AllocatedByAllThreads() => GC.GetTotalAllocatedBytes(precise: true);
#else
    const int MostGarbage = 4096;

    // Mono has no such count, but it collects whenever its nursery of 4 MiB is full.
    static long AllocatedByAllThreads() => GC.CollectionCount(0) * (4L << 20);
#endif
}
