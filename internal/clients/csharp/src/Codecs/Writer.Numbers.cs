#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using static System.Buffers.Binary.BinaryPrimitives;

    // Varints, counts, steps and times.
    public ref partial struct Writer
    {
        /// <summary>Writes one byte.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Byte(int at, byte value)
        {
            if (Bytes.Fit(buffer.Length, at, 1)) buffer[at] = value;
            else Grow(at, 1)[0] = value;
            return at + 1;
        }

        /// <summary>Writes seven bits in each byte.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Uvarint(int at, ulong value)
        {
            if (value < 0x80) return Byte(at, (byte)value);
            if (value >= 1 << 14 || !Bytes.Fit(buffer.Length, at + 1, 1)) return LongUvarint(at, value);
            buffer[at] = (byte)(value & 0x7f | 0x80);
            buffer[at + 1] = (byte)(value >> 7);
            return at + 2;
        }

        /// <summary>Writes a varint in two's complement of that many bits, 32 or 64.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Varint(int at, int bits, long value) => Uvarint(at, unchecked(bits == 32 ? (uint)value : (ulong)value));

        /// <summary>Writes a varint in which small negative numbers are short.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Zigzag(int at, long value) => Uvarint(at, unchecked((ulong)(value << 1 ^ value >> 63)));

        /// <summary>Writes a float as its nearest multiple of step.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Step(int at, double value, double step)
        {
            // A runtime may keep more precision than a double has, unless a cast tells it to
            // round. A division and an addition cannot be fused, so every processor agrees.
            double quotient = (double)(value / step);
            double multiple = Math.Floor((double)(quotient + 0.5));
            if (multiple >= int.MinValue && multiple <= int.MaxValue) return Zigzag(at, (int)multiple);
            if (double.IsNaN(value)) return Fail(Cause.Malformed, at, "NaN is no multiple of a step");
            return Fail(Cause.TooLarge, at, "the number of steps does not fit 32 bits");
        }

        /// <summary>Converts a time to microseconds since 1970, rounded down.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Time(int at, DateTime time, out long microseconds)
        {
            long ticks = time.Kind == DateTimeKind.Utc ? time.Ticks : UtcTicks(at, time);
            microseconds = ticks / Values.TicksPerMicrosecond - Values.MicrosecondsBefore1970;
            return ticks >= 0;
        }

        /// <summary>Converts a duration to nanoseconds, if they fit.</summary>
        [MethodImpl(Bytes.Inline)]
        public bool Duration(int at, TimeSpan duration, out long nanoseconds)
        {
            const long most = long.MaxValue / Values.NanosecondsPerTick;
            nanoseconds = unchecked(duration.Ticks * Values.NanosecondsPerTick);
            if (duration.Ticks >= -most && duration.Ticks <= most) return true;
            Fail(Cause.TooLarge, at, "the duration is over 292 years");
            return false;
        }

        /// <summary>Checks and writes a count.</summary>
        [MethodImpl(Bytes.Inline)]
        public int Count(int at, Op form, int limit, int count)
        {
            if (count > limit) return OverLimit(at, count, limit);
            return form == Op.Count ? Uvarint(at, (ulong)count) : FixedCount(at, form, count);
        }

        static int UvarintSize(ulong value)
        {
            int size = 1;
            for (; value >= 0x80; value >>= 7) size++;
            return size;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        int LongUvarint(int at, ulong value)
        {
            for (; value >= 0x80; value >>= 7) at = Byte(at, (byte)(value & 0x7f | 0x80));
            return Byte(at, (byte)value);
        }

        int FixedCount(int at, Op form, int count)
        {
            Span<byte> b = Room(at, Area.CountWidth(form));
            switch (form)
            {
                case Op.Count8: b[0] = (byte)count; break;
                case Op.Count16: WriteUInt16LittleEndian(b, (ushort)count); break;
                case Op.Count16BE: WriteUInt16BigEndian(b, (ushort)count); break;
                case Op.Count32: WriteInt32LittleEndian(b, count); break;
                default: WriteInt32BigEndian(b, count); break;
            }
            return at + b.Length;
        }

        // A DateTime of unspecified Kind could be local or UTC, and a wrong guess would shift it by
        // hours, so it is refused. MinValue (the default) and MaxValue are markers, and pass as they are.
        long UtcTicks(int at, DateTime time)
        {
            if (time == DateTime.MinValue || time == DateTime.MaxValue) return time.Ticks;
            if (time.Kind == DateTimeKind.Local) return time.ToUniversalTime().Ticks;
            return Fail(Cause.Malformed, at, "the DateTime's Kind is Unspecified; use DateTime.SpecifyKind to say if it is UTC or local");
        }
    }
}
