#nullable enable
namespace Wire
{
    using System;
    using Wire.Runtime;

    /// <summary>Takes the newest state of a world, and the entities that came and went since the last call.</summary>
    public delegate void SnapshotHandler<in T>(T world, EntityKeys came, EntityKeys went);

    public sealed partial class Client
    {
        /// <summary>
        /// Has Poll apply each snapshot of a T, acknowledge it, and call handler. Call it before connecting.
        /// Every call gets the same T, which the next snapshot overwrites in place, so copy what you need of
        /// an old state. An entity's object stays with its key for as long as the entity is there, and
        /// may then serve another. The keys that came and went are valid until the next snapshot.
        /// Handle went first: after a move to another room, a key may be in both, and has a new object.
        /// </summary>
        /// <remarks>
        /// Steady play makes no garbage, once the history of 64 states has filled at the world's largest
        /// size. A world that shrinks by half and by more than 512 KiB gives memory back, and allocates
        /// when it grows again.
        /// </remarks>
        public void OnSnapshot<T>(SnapshotHandler<T> handler) where T : class, ISnapshot
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            var world = (T)protocol.ConstructorOf(typeof(T))();
            AddHandler(world.Class, world.Flag, new ReplicaHandler<T>(this, world, handler));
        }

        // The server paces snapshots by their acknowledgements. Those are sent from Poll, and not when
        // a snapshot arrives, so that a slow game is sent fewer snapshots and stays near the present.
        sealed class ReplicaHandler<T> : Handler where T : class, ISnapshot
        {
            readonly Replica<T> replica = new Replica<T>();
            readonly Client client;
            readonly T world;
            readonly SnapshotHandler<T> handler;
            SnapshotResult result;
            bool hasState;

            public ReplicaHandler(Client client, T world, SnapshotHandler<T> handler) => (this.client, this.world, this.handler) = (client, world, handler);

            public override bool IsBehind(uint sequence) => !hasState || (unchecked(replica.Sequence - sequence) & 0x7fff) > 0x3fff;

            public override void Read(ReadOnlySpan<byte> content) => result = replica.Apply(content, world);

            public override void Run()
            {
                if (result != SnapshotResult.Applied) return;
                hasState = true;
                client.NoteLastInput();
                client.Link.Acknowledge(world.Class, world.Flag, replica.Sequence);
                try
                {
                    handler(world, replica.Came, replica.Went);
                }
                finally
                {
                    client.DeliverEarly();
                }
            }
        }
    }
}
