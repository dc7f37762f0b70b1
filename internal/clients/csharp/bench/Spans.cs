// Codecs written by hand with Span and BinaryPrimitives. A reader slices each run of
// numbers once, so that the JIT drops the checks within it, and keeps a string that has
// not changed. A writer asks once for the most room that it could need.
#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Rpg;
using static System.Buffers.Binary.BinaryPrimitives;
using static ByHand;
using static SpanParts;

static class SpanParts
{
    const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
    static readonly Encoding Strict = new UTF8Encoding(false, true);

    [MethodImpl(Inline)]
    public static int ReadCount(Span<byte> b, ref int at, int minSize)
    {
        long count = b[at++];
        if (count >= 0x80)
        {
            count &= 0x7f;
            for (int shift = 7, part = 0x80; part >= 0x80; shift += 7) count |= shift < 35 ? ((part = b[at++]) & 0x7fL) << shift : throw Bad();
        }
        return count * minSize <= b.Length - at ? (int)count : throw Bad();
    }

    [MethodImpl(Inline)]
    public static int WriteCount(Span<byte> b, int at, int count)
    {
        for (; count >= 0x80; count >>= 7) b[at++] = (byte)(count | 0x80);
        b[at] = (byte)count;
        return at + 1;
    }

    [MethodImpl(Inline)]
    public static void ReadString(Span<byte> b, ref int at, ref string value)
    {
        int size = ReadCount(b, ref at, 1);
        Span<byte> text = b.Slice(at, size);
        at += size;
        int same = 0;
        if (value?.Length == size)
        {
            while (same < text.Length && (sbyte)text[same] == value[same]) same++;
            if (same == size) return;
        }
        value = Encoding.UTF8.GetString(text);
    }

    // Up to 42 chars take under 128 bytes, so their count takes one.
    [MethodImpl(Inline)]
    public static int WriteString(Span<byte> b, int at, string value)
    {
        if (value.Length > 42) return (at = WriteCount(b, at, Strict.GetByteCount(value))) + Strict.GetBytes(value, b.Slice(at));
        int size = Strict.GetBytes(value, b.Slice(at + 1));
        b[at] = (byte)size;
        return at + 1 + size;
    }

    [MethodImpl(Inline)]
    public static float ReadFloat(ReadOnlySpan<byte> b) => MemoryMarshal.Read<float>(b);

    [MethodImpl(Inline)]
    public static void WriteFloat(Span<byte> b, float value) => WriteInt32LittleEndian(b, BitConverter.SingleToInt32Bits(value));

    [MethodImpl(Inline)]
    public static void ReadVec(ReadOnlySpan<byte> b, ref Vec3 v)
    {
        v.X = ReadFloat(b);
        v.Y = ReadFloat(b.Slice(4));
        v.Z = ReadFloat(b.Slice(8));
    }

    [MethodImpl(Inline)]
    public static void WriteVec(Span<byte> b, in Vec3 v)
    {
        WriteFloat(b, v.X);
        WriteFloat(b.Slice(4), v.Y);
        WriteFloat(b.Slice(8), v.Z);
    }
}

struct SpanInput : ICodec
{
    public void Read(Content content)
    {
        Span<byte> b = content.Bytes;
        Input v = content.Input;
        if (b.Length != 17) throw Bad();
        v.Seq = ReadUInt32LittleEndian(b);
        ReadVec(b.Slice(4, 12), ref v.Move);
        v.Attack = b[16] != 0;
    }

    public void Write(Content content, Output output)
    {
        Input v = content.Input;
        Span<byte> b = output.Buffer.GetSpan(17).Slice(0, 17);
        WriteUInt32LittleEndian(b, v.Seq);
        WriteVec(b.Slice(4, 12), v.Move);
        b[16] = v.Attack ? (byte)1 : (byte)0;
        output.Buffer.Advance(17);
    }
}

struct SpanSnapshot : ICodec
{
    public void Read(Content content)
    {
        Span<byte> b = content.Bytes;
        Snapshot v = content.Snapshot;
        v.Tick = ReadUInt32LittleEndian(b);
        v.Time = Time(ReadInt64LittleEndian(b.Slice(4)));
        int at = 12;
        foreach (Entity e in Resize(v.Entities, ReadCount(b, ref at, 42)))
        {
            Span<byte> run = b.Slice(at, 42);
            e.ID = ReadUInt32LittleEndian(run);
            e.Kind = (EntityKind)ReadInt32LittleEndian(run.Slice(4));
            ReadVec(run.Slice(8, 12), ref e.Pos);
            ReadVec(run.Slice(20, 12), ref e.Vel);
            e.Yaw = ReadFloat(run.Slice(32));
            e.HP = ReadUInt16LittleEndian(run.Slice(36));
            e.MaxHP = ReadUInt16LittleEndian(run.Slice(38));
            e.Anim = (Anim)run[40];
            at += 42;
            if (run[41] == 0) e.Target = null;
            else
            {
                e.Target = ReadUInt32LittleEndian(b.Slice(at, 4));
                at += 4;
            }
        }
        if (at != b.Length) throw Bad();
    }

    public void Write(Content content, Output output)
    {
        Snapshot v = content.Snapshot;
        Span<byte> b = output.Buffer.GetSpan(17 + 46 * v.Entities.Count);
        WriteUInt32LittleEndian(b, v.Tick);
        WriteInt64LittleEndian(b.Slice(4), Microseconds(v.Time));
        int at = WriteCount(b, 12, v.Entities.Count);
        foreach (Entity e in v.Entities.AsSpan())
        {
            Span<byte> run = b.Slice(at, 46);
            WriteUInt32LittleEndian(run, e.ID);
            WriteInt32LittleEndian(run.Slice(4), (int)e.Kind);
            WriteVec(run.Slice(8, 12), e.Pos);
            WriteVec(run.Slice(20, 12), e.Vel);
            WriteFloat(run.Slice(32), e.Yaw);
            WriteUInt16LittleEndian(run.Slice(36), e.HP);
            WriteUInt16LittleEndian(run.Slice(38), e.MaxHP);
            run[40] = (byte)e.Anim;
            run[41] = e.Target.HasValue ? (byte)1 : (byte)0;
            at += 42;
            if (e.Target is uint target)
            {
                WriteUInt32LittleEndian(run.Slice(42), target);
                at += 4;
            }
        }
        output.Buffer.Advance(at);
    }
}

struct SpanNames : ICodec
{
    public void Read(Content content)
    {
        Span<byte> b = content.Bytes;
        Names.Snapshot v = content.Names;
        v.Tick = ReadUInt32LittleEndian(b);
        int at = 4;
        foreach (Names.Entity e in Resize(v.Entities, ReadCount(b, ref at, 25)))
        {
            Span<byte> run = b.Slice(at, 24);
            e.ID = ReadUInt32LittleEndian(run);
            e.Kind = run[4];
            e.X = ReadFloat(run.Slice(5));
            e.Y = ReadFloat(run.Slice(9));
            e.Z = ReadFloat(run.Slice(13));
            e.Yaw = ReadFloat(run.Slice(17));
            e.Health = ReadInt16LittleEndian(run.Slice(21));
            e.Alive = run[23] != 0;
            at += 24;
            ReadString(b, ref at, ref e.Name);
        }
        if (at != b.Length) throw Bad();
    }

    public void Write(Content content, Output output)
    {
        Names.Snapshot v = content.Names;

        // The bound rests on what the author knows and the protocol does not say: names are short.
        Span<byte> b = output.Buffer.GetSpan(9 + 256 * v.Entities.Count);
        WriteUInt32LittleEndian(b, v.Tick);
        int at = WriteCount(b, 4, v.Entities.Count);
        foreach (Names.Entity e in v.Entities.AsSpan())
        {
            Span<byte> run = b.Slice(at, 24);
            WriteUInt32LittleEndian(run, e.ID);
            run[4] = e.Kind;
            WriteFloat(run.Slice(5), e.X);
            WriteFloat(run.Slice(9), e.Y);
            WriteFloat(run.Slice(13), e.Z);
            WriteFloat(run.Slice(17), e.Yaw);
            WriteInt16LittleEndian(run.Slice(21), e.Health);
            run[23] = e.Alive ? (byte)1 : (byte)0;
            at = WriteString(b, at + 24, e.Name);
        }
        output.Buffer.Advance(at);
    }
}

struct SpanInventory : ICodec
{
    public void Read(Content content)
    {
        Span<byte> b = content.Bytes;
        Inventory v = content.Inventory;
        v.Gold = ReadInt32LittleEndian(b);
        int at = 4, count = ReadCount(b, ref at, 14);
        Span<bool> seen = stackalloc bool[256];
        for (int i = 0; i < count; i++) at = ReadItem(b, at + 1, ItemAt(v.Slots, b[at], seen));
        RemoveUnseen(v.Slots, count, seen);
        if (at != b.Length) throw Bad();
    }

    public void Write(Content content, Output output)
    {
        Inventory v = content.Inventory;
        Span<byte> b = output.Buffer.GetSpan(9 + 512 * v.Slots.Count);
        WriteInt32LittleEndian(b, v.Gold);
        int at = WriteCount(b, 4, v.Slots.Count);
        foreach (var pair in v.Slots)
        {
            b[at] = pair.Key;
            at = WriteItem(b, at + 1, pair.Value);
        }
        output.Buffer.Advance(at);
    }

    static int ReadItem(Span<byte> b, int at, Item item)
    {
        Span<byte> run = b.Slice(at, 9);
        item.ID = ReadUInt32LittleEndian(run);
        item.Count = ReadInt32LittleEndian(run.Slice(4));
        at += 9;
        if (run[8] == 0) item.CustomName = null;
        else ReadString(b, ref at, ref item.CustomName!);
        if (b[at++] == 0) item.Durability = null;
        else item.Durability = ReadUInt16LittleEndian(b.Slice((at += 2) - 2, 2));
        if (b[at++] == 0) item.Enchant = null;
        else
        {
            ReadString(b, ref at, ref (item.Enchant ??= new Enchantment()).Name);
            item.Enchant.Level = b[at++];
        }
        if (b[at++] == 0) item.ExpiresAt = null;
        else item.ExpiresAt = Time(ReadInt64LittleEndian(b.Slice((at += 8) - 8, 8)));
        switch (b[at])
        {
            case 0:
                item.Data = null;
                return at + 1;
            case 1 when b[at + 1] == 12:
                if (item.Data is not Weapon weapon) item.Data = weapon = new Weapon();
                run = b.Slice(at + 2, 12);
                weapon.MinDamage = ReadInt32LittleEndian(run);
                weapon.MaxDamage = ReadInt32LittleEndian(run.Slice(4));
                weapon.Speed = ReadFloat(run.Slice(8));
                return at + 14;
            case 2 when b[at + 1] == 12:
                if (item.Data is not Potion potion) item.Data = potion = new Potion();
                run = b.Slice(at + 2, 12);
                potion.Heal = ReadInt32LittleEndian(run);
                potion.Duration = new TimeSpan(ReadInt64LittleEndian(run.Slice(4)) / 100);
                return at + 14;
            case 3 when b[at + 1] == 4:
                if (item.Data is not Key key) item.Data = key = new Key();
                key.Door = ReadUInt32LittleEndian(b.Slice(at + 2, 4));
                return at + 6;
            default:
                throw Bad();
        }
    }

    static int WriteItem(Span<byte> b, int at, Item item)
    {
        Span<byte> run = b.Slice(at, 9);
        WriteUInt32LittleEndian(run, item.ID);
        WriteInt32LittleEndian(run.Slice(4), item.Count);
        run[8] = item.CustomName != null ? (byte)1 : (byte)0;
        at += 9;
        if (item.CustomName != null) at = WriteString(b, at, item.CustomName);
        b[at++] = item.Durability.HasValue ? (byte)1 : (byte)0;
        if (item.Durability is ushort durability) WriteUInt16LittleEndian(b.Slice((at += 2) - 2, 2), durability);
        b[at++] = item.Enchant != null ? (byte)1 : (byte)0;
        if (item.Enchant != null)
        {
            at = WriteString(b, at, item.Enchant.Name);
            b[at++] = item.Enchant.Level;
        }
        b[at++] = item.ExpiresAt.HasValue ? (byte)1 : (byte)0;
        if (item.ExpiresAt is DateTime expiry) WriteInt64LittleEndian(b.Slice((at += 8) - 8, 8), Microseconds(expiry));
        run = b.Slice(at, 14);
        switch (item.Data)
        {
            case null:
                run[0] = 0;
                return at + 1;
            case Weapon weapon:
                WriteUInt16LittleEndian(run, 1 | 12 << 8);
                WriteInt32LittleEndian(run.Slice(2), weapon.MinDamage);
                WriteInt32LittleEndian(run.Slice(6), weapon.MaxDamage);
                WriteFloat(run.Slice(10), weapon.Speed);
                return at + 14;
            case Potion potion:
                WriteUInt16LittleEndian(run, 2 | 12 << 8);
                WriteInt32LittleEndian(run.Slice(2), potion.Heal);
                WriteInt64LittleEndian(run.Slice(6), checked(potion.Duration.Ticks * 100));
                return at + 14;
            case Key key:
                WriteUInt16LittleEndian(run, 3 | 4 << 8);
                WriteUInt32LittleEndian(run.Slice(2), key.Door);
                return at + 6;
            default:
                throw Bad();
        }
    }
}
