#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Wire;
using Worlds;
using static Harness;
using static Traces;

static class ReplicaValueTests
{
    public static void AnObjectStaysWithItsKey()
    {
        KeepsObjects<Simple, Unit>(Simple.UnitsPath, world => world.Units.ToDictionary(unit => (long)unit.ID));
        KeepsObjects<Nested, Team>(Nested.TeamsPath, world => world.Teams.ToDictionary(team => team.ID));
    }

    public static void AnObjectInAMapStaysWithItsKey() => KeepsObjects<Nested, Item>(Nested.TeamsPlayersItemsPath, world => (
        from team in world.Teams
        from player in team.Players
        from item in player.Items
        select (Key: (team.ID * 1000 + player.ID) * 1000 + item.Key, item.Value)).ToDictionary(e => e.Key, e => e.Value));

    public static void AnotherSourceHasOtherEntities()
    {
        // Both are full snapshots of units 1 and 5. The second's sequence number is 2^20 + 1 higher.
        var game = new Follower<Simple>();
        game.Apply(FakeServer.Hex("0001f09cb00010005c1016a184"));
        Unit[] before = game.World.Units.ToArray();
        game.Apply(FakeServer.Hex("0002810613960002000b8202d43080"));
        Same(new long[] { 1, 5, 1, 5 }, game.Replica.Went.Concat(game.Replica.Came).Select(e => e.Key));
        Equal(false, game.World.Units.Any(unit => before.Any(old => ReferenceEquals(old, unit))));
    }

    public static void TheValueNeedNotHoldTheLastState()
    {
        var (tidy, spoilt, fresh) = (new Follower<Nested>(), new Follower<Nested>(), new Replica<Nested>());
        int tick = 0;
        foreach (byte[] snapshot in Load("Nested").Take(100))
        {
            var newValue = new Nested();
            tidy.Apply(snapshot);
            spoilt.Apply(snapshot);
            fresh.Apply(snapshot, newValue);
            Same(Encode(tidy.World), Encode(spoilt.World));
            Same(Encode(tidy.World), Encode(newValue));
            Spoil(spoilt.World, tick++);
        }
    }

    public static void AFailureChangesNothing()
    {
        var game = new Follower<Blobs>();
        byte[][] trace = Load("Blobs");
        game.Apply(trace[0]);
        foreach (byte[] snapshot in trace.Skip(1).Take(70))
        {
            string before = Describe(game);
            Equal(Cause.Truncated, Throws<WireException>(() => game.Apply(snapshot.Take(snapshot.Length - 1).ToArray())).Cause);
            Equal(Cause.Malformed, Throws<WireException>(() => game.Apply(snapshot.Append((byte)1).ToArray())).Cause);
            Equal(before, Describe(game));
            game.Apply(snapshot);
        }
    }

    public static void EntitiesThatAreKeptTooLongAreRefused()
    {
        var game = new Follower<Nested>();
        game.Apply(Load("Nested")[0]);
        EntityKeys came = game.Replica.Came;
        EntityKey player = came.First(e => e.List == Nested.TeamsPlayersPath);
        Equal((1, game.World.Teams[0].ID), (player.Depth, player.Within(0)));
        Throws<ArgumentOutOfRangeException>(() => player.Within(1));
        game.Idle(65);
        Equal(game.World.Teams[0].Players[0].ID, player.Key);
        Throws<InvalidOperationException>(() => player.Within(0));
        Throws<InvalidOperationException>(() => came.Count());
    }

    public static void ANewReplicaHasNoEntities() => Equal(0, new Replica<Simple>().Came.Concat(new Replica<Simple>().Went).Count());

    static string Describe(Follower<Blobs> game) => string.Join(
        " ", Convert.ToBase64String(Encode(game.World)), game.Replica.Sequence,
        string.Join(",", game.Replica.Came.Select(e => e.Key)), string.Join(",", game.Replica.Went.Select(e => e.Key)));

    static void Spoil(Nested world, int tick)
    {
        world.Teams = world.Teams.Reverse().Append(null!).Append(new Team { ID = 3 }).ToArray();
        world.Teams[0].Corners = new Vec?[1];
        world.Teams[0].Players[0].Items = new Dictionary<ushort, Item>();
        world.Teams[1].Players[0].Items[999] = null!;
        world.Boss = new Team();
        if (tick % 2 == 0) world.Long[4] = 4;
        else (world.Long, world.Grid, world.Sides[1], world.Teams[1].Players) = (null!, new bool[2][], null!, null!);
    }

    // Also checks that Came and Went are the difference between the two values.
    static void KeepsObjects<T, TEntity>(string list, Func<T, Dictionary<long, TEntity>> entitiesOf) where T : class, ISnapshot, new()
    {
        IEnumerable<long> KeysOf(EntityKeys all) => all.Where(e => e.List == list)
            .Select(e => Enumerable.Range(0, e.Depth).Select(e.Within).Append(e.Key).Aggregate((outer, key) => outer * 1000 + key));

        var game = new Follower<T>();
        var before = new Dictionary<long, TEntity>();
        int stayed = 0;
        foreach (byte[] snapshot in Load(typeof(T).Name).Take(100))
        {
            game.Apply(snapshot);
            Dictionary<long, TEntity> now = entitiesOf(game.World);
            Same(now.Keys.Except(before.Keys), KeysOf(game.Replica.Came));
            Same(before.Keys.Except(now.Keys), KeysOf(game.Replica.Went));
            foreach (long key in now.Keys.Intersect(before.Keys))
            {
                Equal(true, ReferenceEquals(before[key], now[key]));
                stayed++;
            }
            before = now;
        }
        Equal(true, stayed > 100);
    }
}
