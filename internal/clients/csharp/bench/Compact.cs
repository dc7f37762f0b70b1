// The Snapshot whose fields are varints and steps, by hand: with Span, and with BinaryReader and BinaryWriter.
#nullable enable
using System;
using System.IO;
using System.Runtime.CompilerServices;
using Variants;
using static System.Buffers.Binary.BinaryPrimitives;
using static ByHand;
using static CompactParts;

static class CompactParts
{
    public const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
    const double Step = 0.0625;

    [MethodImpl(Inline)]
    public static float FromSteps(uint zigzag) => (float)(((int)(zigzag >> 1) ^ -(int)(zigzag & 1)) * Step);

    [MethodImpl(Inline)]
    public static uint ToSteps(float value)
    {
        double steps = Math.Floor(value / Step + 0.5);
        return steps >= int.MinValue && steps <= int.MaxValue ? (uint)((int)steps << 1 ^ (int)steps >> 31) : throw Bad();
    }

    [MethodImpl(Inline)]
    public static ushort Narrow(uint value) => value <= ushort.MaxValue ? (ushort)value : throw Bad();
}

struct SpanCompact : ICodec
{
    public void Read(Content content)
    {
        Span<byte> b = content.Bytes;
        Compact v = content.Compact;
        v.Tick = ReadUInt32LittleEndian(b);
        v.Time = Time(ReadInt64LittleEndian(b.Slice(4)));
        int at = 12;
        foreach (CompactEntity e in Resize(v.Entities, SpanParts.ReadCount(b, ref at, 13)))
        {
            e.ID = Varint(b, ref at);
            e.Kind = (EntityKind)Varint(b, ref at);
            e.Pos = Vec(b, ref at);
            e.Vel = Vec(b, ref at);
            e.Yaw = FromSteps(Varint(b, ref at));
            e.HP = Narrow(Varint(b, ref at));
            e.MaxHP = Narrow(Varint(b, ref at));
            e.Anim = (Anim)b[at++];
            e.Target = b[at++] == 0 ? null : Varint(b, ref at);
        }
        if (at != b.Length) throw Bad();
    }

    public void Write(Content content, Output output)
    {
        Compact v = content.Compact;
        Span<byte> b = output.Buffer.GetSpan(17 + 58 * v.Entities.Count);
        WriteUInt32LittleEndian(b, v.Tick);
        WriteInt64LittleEndian(b.Slice(4), Microseconds(v.Time));
        int at = SpanParts.WriteCount(b, 12, v.Entities.Count);
        foreach (CompactEntity e in v.Entities.AsSpan())
        {
            at = Put(b, at, e.ID);
            at = Put(b, at, (uint)e.Kind);
            at = Put(b, at, e.Pos);
            at = Put(b, at, e.Vel);
            at = Put(b, at, ToSteps(e.Yaw));
            at = Put(b, at, e.HP);
            at = Put(b, at, e.MaxHP);
            b[at++] = (byte)e.Anim;
            b[at++] = e.Target.HasValue ? (byte)1 : (byte)0;
            if (e.Target is uint target) at = Put(b, at, target);
        }
        output.Buffer.Advance(at);
    }

    [MethodImpl(Inline)]
    static uint Varint(Span<byte> b, ref int at)
    {
        uint value = 0;
        for (int shift = 0; shift < 35; shift += 7)
        {
            uint part = b[at++];
            value |= (part & 0x7f) << shift;
            if (part < 0x80) return value;
        }
        throw Bad();
    }

    [MethodImpl(Inline)]
    static Vec3 Vec(Span<byte> b, ref int at) =>
        new Vec3 { X = FromSteps(Varint(b, ref at)), Y = FromSteps(Varint(b, ref at)), Z = FromSteps(Varint(b, ref at)) };

    [MethodImpl(Inline)]
    static int Put(Span<byte> b, int at, uint value)
    {
        for (; value >= 0x80; value >>= 7) b[at++] = (byte)(value | 0x80);
        b[at] = (byte)value;
        return at + 1;
    }

    [MethodImpl(Inline)]
    static int Put(Span<byte> b, int at, in Vec3 v) => Put(b, Put(b, Put(b, at, ToSteps(v.X)), ToSteps(v.Y)), ToSteps(v.Z));
}

struct StreamCompact : ICodec
{
    public void Read(Content content)
    {
        BinaryReader r = StreamParts.Rewound(content);
        Compact v = content.Compact;
        v.Tick = r.ReadUInt32();
        v.Time = Time(r.ReadInt64());
        foreach (CompactEntity e in Resize(v.Entities, StreamParts.ReadCount(r, 13)))
        {
            e.ID = Varint(r);
            e.Kind = (EntityKind)Varint(r);
            e.Pos = Vec(r);
            e.Vel = Vec(r);
            e.Yaw = FromSteps(Varint(r));
            e.HP = Narrow(Varint(r));
            e.MaxHP = Narrow(Varint(r));
            e.Anim = (Anim)r.ReadByte();
            e.Target = r.ReadBoolean() ? Varint(r) : null;
        }
    }

    public void Write(Content content, Output output)
    {
        BinaryWriter w = output.Writer;
        Compact v = content.Compact;
        w.Write(v.Tick);
        w.Write(Microseconds(v.Time));
        StreamParts.WriteCount(w, v.Entities.Count);
        foreach (CompactEntity e in v.Entities.AsSpan())
        {
            Put(w, e.ID);
            Put(w, (uint)e.Kind);
            Put(w, e.Pos);
            Put(w, e.Vel);
            Put(w, ToSteps(e.Yaw));
            Put(w, e.HP);
            Put(w, e.MaxHP);
            w.Write((byte)e.Anim);
            w.Write(e.Target.HasValue);
            if (e.Target is uint target) Put(w, target);
        }
    }

    static uint Varint(BinaryReader r)
    {
        uint value = 0;
        for (int shift = 0; shift < 35; shift += 7)
        {
            uint part = r.ReadByte();
            value |= (part & 0x7f) << shift;
            if (part < 0x80) return value;
        }
        throw Bad();
    }

    static Vec3 Vec(BinaryReader r) => new Vec3 { X = FromSteps(Varint(r)), Y = FromSteps(Varint(r)), Z = FromSteps(Varint(r)) };

    static void Put(BinaryWriter w, uint value)
    {
        for (; value >= 0x80; value >>= 7) w.Write((byte)(value | 0x80));
        w.Write((byte)value);
    }

    static void Put(BinaryWriter w, in Vec3 v)
    {
        Put(w, ToSteps(v.X));
        Put(w, ToSteps(v.Y));
        Put(w, ToSteps(v.Z));
    }
}
