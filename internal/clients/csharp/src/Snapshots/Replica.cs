#nullable enable
namespace Wire
{
    using System;
    using Wire.Runtime;

    /// <summary>A message that was declared with //wire:snapshot. Only a <see cref="Replica{T}"/> calls its methods.</summary>
    public interface ISnapshot : IRoutedMessage
    {
        /// <summary>Returns a new description of the type's tables, the root first.</summary>
        Table[] Describe();

        /// <summary>Sets this value from a state that has passed every check.</summary>
        void Unpack(State state);
    }

    /// <summary>What became of a snapshot. All three are normal on a link that can lose, repeat or reorder.</summary>
    public enum SnapshotResult
    {
        /// <summary>The value holds the snapshot's state. Acknowledge the replica's Sequence.</summary>
        Applied,

        /// <summary>The replica already holds this snapshot or a newer one.</summary>
        Stale,

        /// <summary>It builds on one that the replica does not hold. Within 64 ticks, the server sends a full one.</summary>
        NoBaseline,
    }

    /// <summary>
    /// Rebuilds the states of a T from the snapshots that a server sends to one viewer. It keeps the
    /// last 64 that it has applied, or fewer if they would pass 64 MiB. It is for one thread at a time.
    /// </summary>
    public sealed class Replica<T> where T : class, ISnapshot
    {
        // A server adds this to the sequence number when it moves a viewer to another source.
        const uint SourceJump = 1 << 20;

        readonly History history = new History();
        Decoder? decoder;
        State? spare; // to decode the next snapshot into
        bool moved;   // the last two states are of different sources

        /// <summary>The sequence number of the last snapshot applied, which is the one to acknowledge.</summary>
        public uint Sequence => history.Applied(0)?.Sequence ?? 0;

        /// <summary>The entities that the last snapshot applied has, and the one applied before it had not.</summary>
        /// <remarks>
        /// After a move to another source, as to another room, every old entity went and every new
        /// one came, even where their keys are equal. So handle Went first.
        /// </remarks>
        public EntityKeys Came => new EntityKeys(history.Applied(0), moved ? null : history.Applied(1));

        /// <summary>The entities that the last snapshot applied no longer has.</summary>
        public EntityKeys Went => new EntityKeys(history.Applied(1), moved ? null : history.Applied(0));

        /// <summary>
        /// Sets value to the state in a snapshot, and keeps nothing of the bytes. The value need not hold
        /// the last state. Its objects are overwritten in place, and an entity's object stays with its key.
        /// Unless the result is Applied, the value and the replica are unchanged.
        /// </summary>
        /// <exception cref="WireException">The snapshot is bad. The value and the replica are unchanged.</exception>
        public SnapshotResult Apply(ReadOnlySpan<byte> snapshot, T value)
        {
            if (value == null) throw new ArgumentNullException(nameof(value));
            decoder ??= new Decoder(value.Describe());
            State next = spare ??= decoder.NewState();
            SnapshotResult result = decoder.Decode(snapshot, history, next);
            if (result != SnapshotResult.Applied) return result;
            moved = history.Applied(0) != null && unchecked(next.Sequence - Sequence) >= SourceJump;
            foreach (Rows rows in next.Tables) rows.AreStrangers = moved;
            value.Unpack(next);
            spare = history.Add(next);
            return result;
        }
    }
}
