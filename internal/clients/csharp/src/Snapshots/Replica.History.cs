#nullable enable
namespace Wire.Runtime
{
    /// <summary>The states that a replica has applied, which later snapshots may name as their baselines.</summary>
    internal sealed class History
    {
        public const int Length = 64;
        const long MaxSize = 64 << 20;

        readonly State?[] ring = new State?[Length];
        int newest, count;
        long size;

        /// <summary>Returns the state that has had that many applied after it, if it is still held.</summary>
        public State? Applied(int ago) => ring[Slot(ago)];

        public State? Find(uint sequence)
        {
            for (int ago = 0; ago < count; ago++)
            {
                if (Applied(ago)!.Sequence == sequence) return Applied(ago);
            }
            return null;
        }

        /// <summary>Adds the newest state. If old ones have to make room, it returns one of them to reuse.</summary>
        public State? Add(State state)
        {
            State? dropped = null;
            while (count == Length || size + state.Size > MaxSize)
            {
                dropped = Applied(--count)!;
                ring[Slot(count)] = null;
                size -= dropped.Size;
            }
            newest = Slot(-1);
            ring[newest] = state;
            count++;
            size += state.Size;
            return dropped;
        }

        int Slot(int ago) => (newest - ago) & (Length - 1);
    }
}
