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

        /// <summary>Where Seal leaves its datagram.</summary>
        public readonly byte[] Sealed = new byte[MaxSize];

        /// <summary>The numbers of the last datagram that was sealed, and of the last that was accepted.</summary>
        public uint LastSent, LastAccepted;

        /// <summary>When that one was accepted, or else when the path was made.</summary>
        public long ArrivedAt;

        readonly Aead up, down;
        readonly byte[] nonce = new byte[Aead.NonceSize];
        readonly MessageBuffer joined = new MessageBuffer();
        ushort acceptedCount;
        int nextPiece; // the index that continues joined, or 0 if none does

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
            BinaryPrimitives.WriteUInt16LittleEndian(packet.Slice(UpTextAt), unchecked((ushort)LastAccepted));
            BinaryPrimitives.WriteUInt16LittleEndian(packet.Slice(UpTextAt + 2), acceptedCount);
            packet[UpTextAt + 4] = LastAccepted == 0 ? byte.MaxValue : (byte)Math.Min(now - ArrivedAt, byte.MaxValue);
            messages.CopyTo(packet.Slice(UpTextAt + ReportSize));
            int end = UpTextAt + ReportSize + messages.Length;
            up.Seal(NonceOf(LastSent), Sealed, UpTextAt, end);
            return end + Aead.TagSize;
        }

        /// <summary>
        /// Decrypts a datagram in place, or returns false if it must be dropped. If it is the last
        /// piece of some messages, they are valid until the next call. Otherwise messages is empty.
        /// </summary>
        public bool Open(byte[] packet, int size, long arrivedAt, out Span<byte> messages)
        {
            messages = default;
            int end = size - Aead.TagSize;
            if (size > MaxSize || end < DownTextAt) return false;
            uint number = BinaryPrimitives.ReadUInt32LittleEndian(packet);
            if (number <= LastAccepted || number > int.MaxValue || !down.Open(NonceOf(number), packet, DownTextAt, end)) return false;

            if (number != LastAccepted + 1) nextPiece = 0;
            LastAccepted = number;
            ArrivedAt = arrivedAt;
            acceptedCount = unchecked((ushort)(acceptedCount + 1));
            if (Join(packet.AsSpan(DownTextAt, end - DownTextAt))) messages = joined.Written;
            return true;
        }

        public void Dispose()
        {
            up.Dispose();
            down.Dispose();
        }

        // Adds a piece, and returns whether that was the last of a whole series.
        bool Join(Span<byte> text)
        {
            int expected = nextPiece;
            nextPiece = 0;
            if (text.IsEmpty) return false;
            int index = text[0] & ~MorePieces;
            if (index == 0) joined.Length = 0;
            else if (index != expected || index >= MaxPieces) return false;
            joined.Append(text.Slice(1));
            if ((text[0] & MorePieces) == 0) return true;
            nextPiece = index + 1;
            return false;
        }

        // No number is sealed twice, and each key serves one direction of one connection. So no key meets a nonce twice.
        byte[] NonceOf(uint number)
        {
            BinaryPrimitives.WriteUInt32BigEndian(nonce.AsSpan(Aead.NonceSize - 4), number);
            return nonce;
        }
    }
}
