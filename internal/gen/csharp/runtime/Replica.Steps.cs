#nullable enable
namespace Wire.Runtime
{
    /// <summary>
    /// One value of a message's ordinary encoding, and its place in a snapshot's rows. The steps and
    /// their numbers are described in gamewire's internal/transcode.
    /// </summary>
    internal sealed class PlainStep
    {
        const int NumbersEach = 5;

        public readonly PlainOp Op;
        public readonly PlainEncoding Encoding;
        public readonly int Size, At;
        public readonly PlainStep[] Body;

        PlainStep(int[] numbers, int i, PlainStep[][] earlier)
        {
            (Op, Encoding, Size, At) = ((PlainOp)numbers[i], (PlainEncoding)numbers[i + 1], numbers[i + 2], numbers[i + 3]);
            Body = earlier[numbers[i + 4]];
        }

        /// <summary>Returns the message's own steps, given the sequences as generated code lists them.</summary>
        public static PlainStep[] Parse(int[][] plan)
        {
            var sequences = new PlainStep[plan.Length][];
            for (int i = 0; i < plan.Length; i++)
            {
                sequences[i] = new PlainStep[plan[i].Length / NumbersEach];
                for (int j = 0; j < sequences[i].Length; j++) sequences[i][j] = new PlainStep(plan[i], j * NumbersEach, sequences);
            }
            return sequences[plan.Length - 1];
        }

        /// <summary>Reads the count that this step starts with.</summary>
        public long ReadCount(BitReader bits) => Encoding == PlainEncoding.FixedCount ? Size : (long)ReadNumber(bits);

        public ulong ReadNumber(BitReader bits)
        {
            ulong n = 0;
            if (Encoding >= PlainEncoding.Varint)
            {
                n = Size == 8 ? bits.WideVarint() : bits.Varint();
                if (Encoding == PlainEncoding.Zigzag) n = n >> 1 ^ unchecked(0 - (n & 1));
                return n & ulong.MaxValue >> (64 - 8 * Size);
            }
            for (int i = 0; i < Size; i++) n |= (ulong)bits.Bits(8) << 8 * (Encoding == PlainEncoding.BigEndian ? Size - 1 - i : i);
            return n;
        }
    }

    internal enum PlainOp
    {
        Number, Time, Bool, Text, Content, Optional, Present, Rows, NotNil,
        Extension, RequiredExtension, PointerExtension,
        SkipBytes, SkipRepeated, SkipOptional, SkipVarint, SkipCString, SkipUnion,
    }

    internal enum PlainEncoding
    {
        LittleEndian, BigEndian, Varint, SignedVarint, Zigzag, FixedCount, FieldCount,
    }
}
