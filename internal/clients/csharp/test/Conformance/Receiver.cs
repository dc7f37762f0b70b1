// The requests about snapshots, which are described in internal/dev/conformance/worlds/interop_test.go.
#nullable enable
using System;
using System.Linq;
using Wire;

// A replica, and the value that it applies snapshots to.
sealed class Receiver
{
    readonly Replica<ISnapshot> replica = new Replica<ISnapshot>();
    readonly ISnapshot value;

    public Receiver(ISnapshot value) => this.value = value;

    public string Apply(byte[] snapshot)
    {
        try
        {
            // The snapshot need not start its array.
            SnapshotResult result = replica.Apply(new byte[3].Concat(snapshot).ToArray().AsSpan(3), value);
            return result == SnapshotResult.Applied ? "ok " + replica.Sequence : result.ToString().ToLowerInvariant();
        }
        catch (WireException e)
        {
            return Runner.Describe(e);
        }
    }

    public string Value() => "ok " + Describer.Describe(value);

    public string Came() => Describe(replica.Came);

    public string Went() => Describe(replica.Went);

    static string Describe(EntityKeys entities) => "ok " + string.Join(" ", entities.Select(e =>
        e.List + ":" + string.Join(":", Enumerable.Range(0, e.Depth).Select(e.Within).Append(e.Key))));
}
