#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Rpg;
using Wire;

// What both kinds of hand-written codec share. They read into the generated classes, and
// reuse their objects as the generated code does. They refuse what it refuses, but with
// no field's path, and they neither skip unknown extensions nor keep a memory budget.
static class ByHand
{
    const long Epoch = 62135596800000000, End = 253402300800000000;

    public static Exception Bad() => new InvalidDataException();

    public static Span<T> Resize<T>(WireList<T> list, int count) where T : new()
    {
        while (list.Count > count) list.RemoveAt(list.Count - 1);
        while (list.Count < count) list.Add(new T());
        return list.AsSpan();
    }

    public static DateTime Time(long microseconds) =>
        microseconds >= -Epoch && microseconds < End ? new DateTime((microseconds + Epoch) * 10, DateTimeKind.Utc) : throw Bad();

    public static long Microseconds(DateTime time) => time.Kind == DateTimeKind.Utc ? time.Ticks / 10 - Epoch : throw Bad();

    // Returns the item to read a slot into, and refuses a slot that this message has had.
    public static Item ItemAt(Dictionary<byte, Item> slots, byte slot, Span<bool> seen)
    {
        if (seen[slot]) throw Bad();
        seen[slot] = true;
        if (!slots.TryGetValue(slot, out Item? item)) slots.Add(slot, item = Spares.Count > 0 ? Spares.Pop() : new Item());
        return item;
    }

    // Removes the slots that the message did not have, and keeps their items for later.
    public static void RemoveUnseen(Dictionary<byte, Item> slots, int count, Span<bool> seen)
    {
        for (int slot = 0; slots.Count > count; slot++)
        {
            if (!seen[slot] && slots.Remove((byte)slot, out Item? item)) Spares.Push(item);
        }
    }

    static readonly Stack<Item> Spares = new Stack<Item>();
}
