// Codecs written by hand with BinaryReader and BinaryWriter, over streams that are reused.
#nullable enable
using System;
using System.IO;
using Rpg;
using static ByHand;
using static StreamParts;

static class StreamParts
{
    public static BinaryReader Rewound(Content content)
    {
        content.Reader.BaseStream.Position = 0;
        return content.Reader;
    }

    public static int ReadCount(BinaryReader r, int minSize)
    {
        long count = 0;
        for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) count |= shift < 35 ? ((part = r.ReadByte()) & 0x7fL) << shift : throw Bad();
        return count * minSize <= r.BaseStream.Length - r.BaseStream.Position ? (int)count : throw Bad();
    }

    public static void WriteCount(BinaryWriter w, int count)
    {
        for (; count >= 0x80; count >>= 7) w.Write((byte)(count | 0x80));
        w.Write((byte)count);
    }

    public static Vec3 ReadVec(BinaryReader r) => new Vec3 { X = r.ReadSingle(), Y = r.ReadSingle(), Z = r.ReadSingle() };

    public static void WriteVec(BinaryWriter w, in Vec3 v)
    {
        w.Write(v.X);
        w.Write(v.Y);
        w.Write(v.Z);
    }
}

struct StreamInput : ICodec
{
    public void Read(Content content)
    {
        BinaryReader r = Rewound(content);
        Input v = content.Input;
        v.Seq = r.ReadUInt32();
        v.Move = ReadVec(r);
        v.Attack = r.ReadBoolean();
    }

    public void Write(Content content, Output output)
    {
        BinaryWriter w = output.Writer;
        Input v = content.Input;
        w.Write(v.Seq);
        WriteVec(w, v.Move);
        w.Write(v.Attack);
    }
}

struct StreamSnapshot : ICodec
{
    public void Read(Content content)
    {
        BinaryReader r = Rewound(content);
        Snapshot v = content.Snapshot;
        v.Tick = r.ReadUInt32();
        v.Time = Time(r.ReadInt64());
        foreach (Entity e in Resize(v.Entities, ReadCount(r, 42)))
        {
            e.ID = r.ReadUInt32();
            e.Kind = (EntityKind)r.ReadInt32();
            e.Pos = ReadVec(r);
            e.Vel = ReadVec(r);
            e.Yaw = r.ReadSingle();
            e.HP = r.ReadUInt16();
            e.MaxHP = r.ReadUInt16();
            e.Anim = (Anim)r.ReadByte();
            e.Target = r.ReadBoolean() ? r.ReadUInt32() : null;
        }
    }

    public void Write(Content content, Output output)
    {
        BinaryWriter w = output.Writer;
        Snapshot v = content.Snapshot;
        w.Write(v.Tick);
        w.Write(Microseconds(v.Time));
        WriteCount(w, v.Entities.Count);
        foreach (Entity e in v.Entities.AsSpan())
        {
            w.Write(e.ID);
            w.Write((int)e.Kind);
            WriteVec(w, e.Pos);
            WriteVec(w, e.Vel);
            w.Write(e.Yaw);
            w.Write(e.HP);
            w.Write(e.MaxHP);
            w.Write((byte)e.Anim);
            w.Write(e.Target.HasValue);
            if (e.Target is uint target) w.Write(target);
        }
    }
}

struct StreamNames : ICodec
{
    public void Read(Content content)
    {
        BinaryReader r = Rewound(content);
        Names.Snapshot v = content.Names;
        v.Tick = r.ReadUInt32();
        foreach (Names.Entity e in Resize(v.Entities, ReadCount(r, 25)))
        {
            e.ID = r.ReadUInt32();
            e.Kind = r.ReadByte();
            e.X = r.ReadSingle();
            e.Y = r.ReadSingle();
            e.Z = r.ReadSingle();
            e.Yaw = r.ReadSingle();
            e.Health = r.ReadInt16();
            e.Alive = r.ReadBoolean();
            e.Name = r.ReadString();
        }
    }

    public void Write(Content content, Output output)
    {
        BinaryWriter w = output.Writer;
        Names.Snapshot v = content.Names;
        w.Write(v.Tick);
        WriteCount(w, v.Entities.Count);
        foreach (Names.Entity e in v.Entities.AsSpan())
        {
            w.Write(e.ID);
            w.Write(e.Kind);
            w.Write(e.X);
            w.Write(e.Y);
            w.Write(e.Z);
            w.Write(e.Yaw);
            w.Write(e.Health);
            w.Write(e.Alive);
            w.Write(e.Name);
        }
    }
}

struct StreamInventory : ICodec
{
    public void Read(Content content)
    {
        BinaryReader r = Rewound(content);
        Inventory v = content.Inventory;
        v.Gold = r.ReadInt32();
        int count = ReadCount(r, 14);
        Span<bool> seen = stackalloc bool[256];
        for (int i = 0; i < count; i++) ReadItem(r, ItemAt(v.Slots, r.ReadByte(), seen));
        RemoveUnseen(v.Slots, count, seen);
    }

    public void Write(Content content, Output output)
    {
        BinaryWriter w = output.Writer;
        Inventory v = content.Inventory;
        w.Write(v.Gold);
        WriteCount(w, v.Slots.Count);
        foreach (var pair in v.Slots)
        {
            w.Write(pair.Key);
            WriteItem(w, pair.Value);
        }
    }

    static void ReadItem(BinaryReader r, Item item)
    {
        item.ID = r.ReadUInt32();
        item.Count = r.ReadInt32();
        item.CustomName = r.ReadBoolean() ? r.ReadString() : null;
        item.Durability = r.ReadBoolean() ? r.ReadUInt16() : null;
        if (r.ReadBoolean())
        {
            item.Enchant ??= new Enchantment();
            item.Enchant.Name = r.ReadString();
            item.Enchant.Level = r.ReadByte();
        }
        else item.Enchant = null;
        item.ExpiresAt = r.ReadBoolean() ? Time(r.ReadInt64()) : null;
        switch (r.ReadByte())
        {
            case 0:
                item.Data = null;
                break;
            case 1 when r.ReadByte() == 12:
                if (item.Data is not Weapon weapon) item.Data = weapon = new Weapon();
                weapon.MinDamage = r.ReadInt32();
                weapon.MaxDamage = r.ReadInt32();
                weapon.Speed = r.ReadSingle();
                break;
            case 2 when r.ReadByte() == 12:
                if (item.Data is not Potion potion) item.Data = potion = new Potion();
                potion.Heal = r.ReadInt32();
                potion.Duration = new TimeSpan(r.ReadInt64() / 100);
                break;
            case 3 when r.ReadByte() == 4:
                if (item.Data is not Key key) item.Data = key = new Key();
                key.Door = r.ReadUInt32();
                break;
            default:
                throw Bad();
        }
    }

    static void WriteItem(BinaryWriter w, Item item)
    {
        w.Write(item.ID);
        w.Write(item.Count);
        w.Write(item.CustomName != null);
        if (item.CustomName != null) w.Write(item.CustomName);
        w.Write(item.Durability.HasValue);
        if (item.Durability is ushort durability) w.Write(durability);
        w.Write(item.Enchant != null);
        if (item.Enchant != null)
        {
            w.Write(item.Enchant.Name);
            w.Write(item.Enchant.Level);
        }
        w.Write(item.ExpiresAt.HasValue);
        if (item.ExpiresAt is DateTime expiry) w.Write(Microseconds(expiry));
        switch (item.Data)
        {
            case null:
                w.Write((byte)0);
                break;
            case Weapon weapon:
                w.Write((ushort)(1 | 12 << 8));
                w.Write(weapon.MinDamage);
                w.Write(weapon.MaxDamage);
                w.Write(weapon.Speed);
                break;
            case Potion potion:
                w.Write((ushort)(2 | 12 << 8));
                w.Write(potion.Heal);
                w.Write(checked(potion.Duration.Ticks * 100));
                break;
            case Key key:
                w.Write((ushort)(3 | 4 << 8));
                w.Write(key.Door);
                break;
            default:
                throw Bad();
        }
    }
}
