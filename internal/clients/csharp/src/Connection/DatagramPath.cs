#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers.Binary;

    /// <summary>
    /// Seals a connection's datagrams and opens the server's, as "Datagrams" in docs/wire-formats.md
    /// says. It has no socket, and is for one thread at a time.
    /// </summary>
    internal sealed class DatagramPath : IDisposable
    {
        public const int MaxSize = 1200;

        /// <summary>The most bytes of messages in a client's datagram.</summary>
        public const int MaxUp = MaxSize - UpTextAt - ReportSize - Aead.TagSize;

        const int UpTextAt = 8, DownTextAt = 4, ReportSize = 5, MaxPieces = 4, MorePieces = 0x80;
        const int MaxPiece = MaxSize - DownTextAt - 1 - Aead.TagSize;

        // How many numbers are remembered, from the newest down. An older datagram cannot be told from a replay.
        const int ReplayWindow = 32;

        /// <summary>Where Seal leaves its datagram.</summary>
        public readonly byte[] Sealed = new byte[MaxSize];

        /// <summary>The numbers of the last datagram that was sealed, and of the last that was accepted.</summary>
        public uint LastSent, LastAccepted;

        /// <summary>The highest number that has been accepted.</summary>
        public uint Newest;

        /// <summary>When that one was accepted, or else when the path was made.</summary>
        public long ArrivedAt;

        readonly Aead up, down;
        readonly byte[] nonce = new byte[Aead.NonceSize];
        uint accepted = 1; // bit i is set if the number Newest - i is used up, as 0 is from the start
        ushort acceptedCount;

        // These are of one set of pieces, which a newer set replaces.
        readonly byte[] joined = new byte[MaxPieces * MaxPiece];
        int joinedSize, firstPiece;
        int missingPieces; // a bit for each index that may still come

        public DatagramPath(uint id, byte[] keys, long now)
        {
            BinaryPrimitives.WriteUInt32LittleEndian(Sealed, id);
            up = new Aead(keys);
            down = new Aead(keys.AsSpan(Aead.KeySize));
            ArrivedAt = now;
        }

        /// <summary>Appends a message in the short form. Its content has less than 16 KiB.</summary>
        public static void AppendMessage(MessageBuffer output, byte messageClass, byte flag, Span<byte> content)
        {
            output.AppendByte(messageClass);
            output.AppendByte(flag);
            Control.AppendCounted(output, content);
        }

        /// <summary>Cuts a message in the short form from the start of messages. It returns false if no whole one is there.</summary>
        public static bool TakeMessage(ref Span<byte> messages, out byte messageClass, out byte flag, out Span<byte> content)
        {
            (messageClass, flag) = (0, 0);
            content = default;
            if (messages.Length < 3) return false;
            var reader = default(Reader);
            int start = reader.Count(messages, 2, Op.Count, int.MaxValue, 1, out int size);
            if (start < 0) return false;
            (messageClass, flag) = (messages[0], messages[1]);
            content = messages.Slice(start, size);
            messages = messages.Slice(start + size);
            return true;
        }

        /// <summary>Makes a datagram of a report and those messages, and returns its size. That is 0 once the numbers have run out.</summary>
        public int Seal(Span<byte> messages, long now)
        {
            if (LastSent == int.MaxValue) return 0;
            LastSent++;
            Span<byte> packet = Sealed;
            BinaryPrimitives.WriteUInt32LittleEndian(packet.Slice(4), LastSent);
            BinaryPrimitives.WriteUInt16LittleEndian(packet.Slice(UpTextAt), unchecked((ushort)Newest));
            BinaryPrimitives.WriteUInt16LittleEndian(packet.Slice(UpTextAt + 2), acceptedCount);
            packet[UpTextAt + 4] = Newest == 0 ? byte.MaxValue : (byte)Math.Min(now - ArrivedAt, byte.MaxValue);
            messages.CopyTo(packet.Slice(UpTextAt + ReportSize));
            int end = UpTextAt + ReportSize + messages.Length;
            up.Seal(NonceOf(LastSent), Sealed, UpTextAt, end);
            return end + Aead.TagSize;
        }

        /// <summary>
        /// Decrypts a datagram in place, or returns false if it must be dropped. If it completes
        /// some messages, they are valid until the next call. Otherwise messages is empty.
        /// </summary>
        public bool Open(byte[] packet, int size, long arrivedAt, out Span<byte> messages)
        {
            messages = default;
            int end = size - Aead.TagSize;
            if (size > MaxSize || end < DownTextAt) return false;
            uint number = BinaryPrimitives.ReadUInt32LittleEndian(packet);
            if (!IsUnused(number) || !down.Open(NonceOf(number), packet, DownTextAt, end)) return false;

            if (number > Newest)
            {
                accepted = number - Newest < ReplayWindow ? accepted << (int)(number - Newest) : 0;
                Newest = number;
                ArrivedAt = arrivedAt;
            }
            accepted |= 1u << (int)(Newest - number);
            LastAccepted = number;
            acceptedCount = unchecked((ushort)(acceptedCount + 1));
            if (end > DownTextAt) messages = Join((int)number, packet[DownTextAt], packet.AsSpan(DownTextAt + 1, end - DownTextAt - 1));
            return true;
        }

        public void Dispose()
        {
            up.Dispose();
            down.Dispose();
        }

        bool IsUnused(uint number)
        {
            if (number > Newest) return number <= int.MaxValue;
            return Newest - number < ReplayWindow && (accepted & 1u << (int)(Newest - number)) == 0;
        }

        // Takes a piece, and returns the messages if that completes them.
        Span<byte> Join(int number, byte head, Span<byte> piece)
        {
            if (head == 0) return piece;
            int index = head & ~MorePieces;
            bool isLast = index == head;
            if (index >= MaxPieces || (!isLast && piece.Length != MaxPiece)) return default;
            int first = number - index, bit = 1 << index;
            if (first > firstPiece) (firstPiece, missingPieces) = (first, ~0);
            if (first < firstPiece || (missingPieces & bit) == 0) return default;
            piece.CopyTo(joined.AsSpan(index * MaxPiece));
            missingPieces &= isLast ? bit - 1 : ~bit;
            if (isLast) joinedSize = index * MaxPiece + piece.Length;
            return missingPieces == 0 ? joined.AsSpan(0, joinedSize) : default;
        }

        // No number is sealed twice, and each key serves one direction of one connection. So no key meets a nonce twice.
        byte[] NonceOf(uint number)
        {
            BinaryPrimitives.WriteUInt32BigEndian(nonce.AsSpan(Aead.NonceSize - 4), number);
            return nonce;
        }
    }
}
