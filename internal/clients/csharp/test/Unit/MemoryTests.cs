#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Game;
using Wire;
using static Harness;

static class MemoryTests
{
    static World WorldOf(int first, int count)
    {
        var world = new World { Voice = new byte[count], Motto = string.Concat(Enumerable.Repeat("部屋😀", 99)) };
        for (int i = first; i < first + count; i++)
        {
            Unit NewUnit() => new Unit { Name = (i % 2 == 0 ? "unit " : "名前") + i, Target = i % 3 == 0 ? null : 5u, Tags = Enumerable.Repeat("tag", i % 3).ToArray() };
            world.Units.Add(NewUnit());
            world.Owners[(long)i << 32] = NewUnit();
            world.Bag[(byte)i] = new Potion { Doses = new byte[i] };
            world.Scores["player " + i] = 1;
        }
        return world;
    }

    // Counts go up and down, and every element moves to another place.
    public static void SteadyPlayMakesNoGarbage()
    {
        byte[][] contents = new[] { WorldOf(0, 50), WorldOf(1, 30), WorldOf(0, 0), WorldOf(2, 45), WorldOf(2, 45) }.Select(Encode).ToArray();
        var (world, output, stream) = (new World(), new ArrayBufferWriter<byte>(), new MemoryStream());
        var writer = new BinaryWriter(stream);
        bool same = true;
        void Play(int rounds)
        {
            for (int i = 0; i < rounds * contents.Length; i++)
            {
                world.ReadFrom(contents[i % contents.Length]);
                output.Clear();
                world.WriteTo(output);
                same &= output.WrittenSpan.SequenceEqual(contents[i % contents.Length]);
                stream.Position = 0;
                world.Write(writer);
            }
        }
        Play(3);

        // Long enough to be trimmed many times over, if reused memory counted as allocated.
        Equal(0, Garbage(() => Play(300)));
        Equal(true, same);
    }

    public static void RemovedElementsAreTheUsers()
    {
        byte[] first = Encode(WorldOf(0, 2)), second = Encode(WorldOf(10, 2));
        World world = Decode<World>(first);
        world.ReadFrom(first);
        Unit listed = world.Units[1], mapped = world.Owners[1L << 32];
        world.Units.RemoveAt(1);
        world.Owners.Remove(1L << 32);
        world.ReadFrom(second);
        Equal(("名前1", "名前1"), (listed.Name, mapped.Name));
        Equal(true, Encode(world).SequenceEqual(second));
    }

    public static void AFailedReadShowsNoNulls()
    {
        var world = new World();
        Throws<WireException>(() => world.ReadFrom(Encode(WorldOf(0, 9)).AsSpan(0, 150)));
        Equal(true, world.Units.All(unit => unit != null));
    }

    public static void AReusedValueDoesNotHoardSpares()
    {
        foreach (int cut in new[] { 0, 1 })
        {
            var kept = new Hungry();
            for (int filled = 39; filled >= 0; filled--)
            {
                var sent = new Hungry { Shelves = Enumerable.Range(0, filled + 1).Select(_ => new Shelf()).ToArray() };
                sent.Shelves[filled].Items = Enumerable.Repeat("", 100000).ToArray();
                byte[] content = Encode(sent).SkipLast(cut).ToArray();
                if (cut == 0) kept.ReadFrom(content);
                else Throws<WireException>(() => kept.ReadFrom(content));
                AtMost((256 << 10) + 4L * content.Length, Slots(kept));
                if (cut == 0) Equal(100000, kept.Shelves[filled].Items.Count);
            }
        }
    }

    // Counts the places in all the arrays that value can reach, spares included.
    static long Slots(object? value) => value switch
    {
        null or string or ValueType => 0,
        string[] texts => texts.Length,
        Array array => array.Length + array.Cast<object>().Sum(Slots),
        _ => value.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).Sum(f => Slots(f.GetValue(value))),
    };

    // These keys all have the hash code 0.
    public static void ChosenKeysDoNotCollide()
    {
        IEqualityComparer<long> keys = new World().Owners.Comparer;
        AtMost(10, 1000 - Enumerable.Range(0, 1000).Select(i => keys.GetHashCode((long)i << 32 | (uint)i)).Distinct().Count());
    }
}
