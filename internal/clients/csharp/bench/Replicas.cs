// Times a replica beside reading the same states as plain messages.
#nullable enable
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Wire;

static class Replicas
{
    // Each input is one tick, in the three parts that replayedTicks in internal/dev/bench describes.
    public static IEnumerable<(string, Func<int>)> Contenders<T>(byte[][] inputs) where T : class, ISnapshot, new()
    {
        byte[][][] ticks = inputs.Select(input => Split(input).ToArray()).ToArray();
        yield return ("Apply", Applying<T>(inputs, false));
        yield return ("Apply, Came and Went", Applying<T>(inputs, true));

        var world = new T();
        yield return ("ReadFrom of the plain message", () =>
        {
            foreach (byte[][] tick in ticks) world.ReadFrom(tick[2]);
            return ticks.Length;
        });
    }

    static IEnumerable<byte[]> Split(byte[] input)
    {
        var reader = new BinaryReader(new MemoryStream(input));
        while (reader.BaseStream.Position < input.Length) yield return reader.ReadBytes(reader.ReadInt32());
    }

    public static Func<int> Applying<T>(byte[][] inputs, bool visitEntities) where T : class, ISnapshot, new()
    {
        byte[][][] ticks = inputs.Select(input => Split(input).ToArray()).ToArray();
        var (replica, world) = (new Replica<T>(), new T());
        int entities = 0;
        void Apply(byte[] snapshot)
        {
            // A replica refuses a snapshot twice, so each is renumbered to follow the last.
            BinaryPrimitives.WriteUInt16BigEndian(snapshot, (ushort)((snapshot[0] & 0x80u) << 8 | (replica.Sequence + 1) & 0x7fff));
            if (replica.Apply(snapshot, world) != SnapshotResult.Applied) throw new InvalidDataException("a snapshot was not applied");
            if (!visitEntities) return;
            foreach (EntityKey _ in replica.Came) entities++;
            foreach (EntityKey _ in replica.Went) entities--;
        }

        var output = new ArrayBufferWriter<byte>();
        foreach (int part in new[] { 0, 1, 1 })
        {
            foreach (byte[][] tick in ticks)
            {
                Apply(tick[part]);
                output.Clear();
                world.WriteTo(output);
                if (!output.WrittenSpan.SequenceEqual(tick[2])) throw new InvalidDataException("the replica does not hold the plain message's state");
            }
        }
        GC.Collect();
        return () =>
        {
            foreach (byte[][] tick in ticks) Apply(tick[1]);
            return ticks.Length;
        };
    }
}
