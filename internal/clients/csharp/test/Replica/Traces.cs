// The replica's tests are built on the code of package internal/dev/conformance/worlds.
// The build writes the snapshots that they read.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Wire;
using static Harness;

static class Traces
{
    /// <summary>Returns the snapshots of the trace with that name.</summary>
    public static byte[][] Load(string name) =>
        File.ReadAllLines(Fixture(name)).Select(Convert.FromBase64String).ToArray();

    /// <summary>Returns a snapshot which says that nothing has changed since the one that is age ticks older.</summary>
    public static byte[] Unchanged(uint sequence, uint age) => FromBits(Binary(sequence & 0x7fff, 16) + Number(age) + Number(0) + "0");

    public static string Binary(uint value, int bits) => Convert.ToString(value, 2).PadLeft(bits, '0');

    public static string Number(uint value) => value == 0 ? "1" : Binary(value, 2 * Binary(value, 0).Length);

    public static byte[] FromBits(string bits) =>
        Enumerable.Range(0, (bits.Length + 7) / 8).Select(i => Convert.ToByte((bits + "0000000").Substring(8 * i, 8), 2)).ToArray();

    public static void Same<T>(IEnumerable<T> want, IEnumerable<T> got) => Equal(string.Join(" ", want), string.Join(" ", got));
}

/// <summary>A replica and the value that it applies snapshots to.</summary>
sealed class Follower<T> where T : class, ISnapshot, new()
{
    public readonly Replica<T> Replica = new Replica<T>();
    public readonly T World = new T();

    public void Apply(byte[] snapshot)
    {
        if (Replica.Apply(snapshot, World) != SnapshotResult.Applied) throw new Exception("a snapshot was not applied");
    }

    public void Idle(int ticks)
    {
        for (int i = 0; i < ticks; i++) Apply(Traces.Unchanged(Replica.Sequence + 1, 1));
    }
}
