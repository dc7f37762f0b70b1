#nullable enable
using System;
using System.Linq;
using Wire;
using Worlds;
using static Harness;
using static Traces;

static class ReplicaMemoryTests
{
    const int MiB = 1 << 20;

    public static void NamedEntitiesComeAndGoWithoutGarbage() => NoGarbage<Simple>("Simple");

    public static void ListsAndMapsOfEveryKeyMakeNoGarbage() => NoGarbage<Keys>("Keys");

    public static void TablesWithinTablesMakeNoGarbage() => NoGarbage<Nested>("Nested");

    public static void BytesAndContentsThatChangeMakeNoGarbage() => NoGarbage<Blobs>("Blobs");

    public static void ExtensionsMakeNoGarbage() => NoGarbage<Grown>("Grown");

    public static void ExtensionsWithinContentsMakeNoGarbage() => NoGarbage<Lists>("Lists");

    public static void UnionsOfDifferentVariantsAndNamesChangeWithoutGarbage()
    {
        byte[][] trace = Load("ByUnion");
        var game = new Follower<ByUnion>();
        long Play(byte[][] snapshots) => Garbage(() =>
        {
            foreach (byte[] snapshot in snapshots) game.Apply(snapshot);
        });
        Play(trace.Take(150).ToArray());
        Equal(0, Play(trace.Skip(150).ToArray()));
    }

    public static void ADroppedSnapshotMakesNoGarbage()
    {
        var game = new Follower<Simple>();
        byte[] first = Load("Simple")[0];
        game.Apply(first);
        byte[] orphan = Unchanged(game.Replica.Sequence + 9, 2);
        Equal(SnapshotResult.Stale, game.Replica.Apply(first, game.World));
        Equal(SnapshotResult.NoBaseline, game.Replica.Apply(orphan, game.World));
        Equal(0, Garbage(() => _ = (game.Replica.Apply(first, game.World), game.Replica.Apply(orphan, game.World))));
    }

    public static void HistoryStopsAt64States()
    {
        var game = new Follower<Simple>();
        game.Apply(Load("Simple")[0]);
        game.Idle(62);
        Equal(true, Garbage(IdleTick(game)) > 0); // the 64th
        game.Idle(1); // the one to decode into
        for (int i = 0; i < 200; i++) Equal(0, Garbage(IdleTick(game)));
        game.Apply(Unchanged(game.Replica.Sequence + 1, 63));
    }

    public static void HistoryStopsAt64MiB()
    {
        var game = new Follower<Blobs>();
        game.Apply(Load("12 MiB of text")[0]);
        game.Idle(20);
        Equal(SnapshotResult.NoBaseline, game.Replica.Apply(Unchanged(game.Replica.Sequence + 1, 6), game.World));
        game.Apply(Unchanged(game.Replica.Sequence + 1, 5));
    }

    public static void AWorldThatShrinksLetsItsMemoryGo()
    {
        byte[][] trace = Load("large and then empty");
        long before = GC.GetTotalMemory(true);
        var game = new Follower<Keys>();
        game.Apply(trace[0]);
        game.Idle(20);
        Equal(true, GC.GetTotalMemory(true) - before > 40 * MiB);
        Apply(game, trace[1]);
        game.Idle(70);
        AtMost(4 * MiB, GC.GetTotalMemory(true) - before);
        GC.KeepAlive(game);

        // It was sent as the second snapshot, and does not depend on the first.
        static void Apply(Follower<Keys> game, byte[] full)
        {
            (full[0], full[1]) = (0, (byte)(game.Replica.Sequence + 1));
            game.Apply(full);
        }
    }

    public static void SpareEntitiesDoNotHoardStrings()
    {
        byte[][] trace = Load("the last row leaves with a long text");
        long before = GC.GetTotalMemory(true);
        var game = new Follower<Blobs>();
        foreach (byte[] snapshot in trace) game.Apply(snapshot);
        game.Idle(70);
        AtMost(8 * MiB, GC.GetTotalMemory(true) - before);
        GC.KeepAlive((game, trace));
    }

    public static void ACountOrALengthAloneAllocatesNothing()
    {
        string units = Binary(1, 16) + Number(0) + Number(0) + "1" + "1" + Binary(0, 8) + "1" + Number(0);
        string oneUnit = units + Number(1) + "11" + Binary(7, 16) + Number(0) + "1" + Binary(0, 8);
        Refused<Simple>(FromBits(units + Number(1_000_000)), Cause.TooLarge, "Simple.Units", 16 << 10);
        Refused<Simple>(FromBits(oneUnit + Binary(0, 28) + Binary(1 << 30, 31)), Cause.Truncated, "Simple.Units[].Name", 16 << 10);
    }

    // Each team takes a bit of the input, and hundreds of bytes as objects.
    public static void ManyTinyEntitiesAreTaken()
    {
        var game = new Follower<Nested>();
        game.Apply(Load("250,000 teams")[0]);
        Equal(250_000, game.World.Teams.Count);
    }

    public static void APlainSnapshotIsRefusedWithTheWayOut()
    {
        foreach (byte[] plain in new[] { new byte[] { 0x80, 2, 5, 0 }, new byte[] { 0, 1, 0xc0, 5, 0 } })
        {
            WireException error = Throws<WireException>(() => new Follower<Simple>().Apply(plain));
            Equal(true, error.Message.Contains("update the server, or convert the recording"));
        }
    }

    static void Refused<T>(byte[] snapshot, Cause cause, string field, long mostMemory) where T : class, ISnapshot, new()
    {
        WireException error = Throws<WireException>(() => new Follower<T>().Apply(snapshot));
        Equal((cause, field), (error.Cause, error.Field));
        AtMost(mostMemory, Garbage(() => Throws<WireException>(() => new Follower<T>().Apply(snapshot))));
    }

    static System.Action IdleTick(Follower<Simple> game)
    {
        byte[] snapshot = Unchanged(game.Replica.Sequence + 1, 1);
        return () => game.Apply(snapshot);
    }

    static void NoGarbage<T>(string name) where T : class, ISnapshot, new()
    {
        byte[][] trace = Load(name);
        var game = new Follower<T>();
        int came = 0, went = 0;
        long Play(byte[][] snapshots) => Garbage(() =>
        {
            (came, went) = (0, 0);
            foreach (byte[] snapshot in snapshots)
            {
                game.Apply(snapshot);
                foreach (EntityKey _ in game.Replica.Came) came++;
                foreach (EntityKey _ in game.Replica.Went) went++;
            }
        });
        Play(trace.Take(trace.Length - 200).ToArray());
        Equal(0, Play(trace.Skip(trace.Length - 200).ToArray()));
        Equal(true, came > 200 && went > 200);
    }
}
