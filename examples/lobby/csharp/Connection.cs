using System;
using System.IO;

namespace LobbyClient
{
    /// <summary>One message of a stream.</summary>
    public sealed class Message
    {
        public byte Class, Flag;
        public byte[] Content;

        /// <summary>Returns a reader of the content, for a generated Read method.</summary>
        public BinaryReader Open() { return new BinaryReader(new MemoryStream(Content, false)); }
    }

    /// <summary>
    /// Frames messages on a stream: Class, Flag, an int32 size, then the content.
    /// Any thread may send. One thread receives: in Unity, a background thread
    /// that hands messages to Update through a ConcurrentQueue.
    /// After an IOException from Receive, close the stream.
    /// </summary>
    public sealed class Connection
    {
        const int HeaderLength = 6;

        /// <summary>The limit on a message's content, in both directions.</summary>
        public int MaxSize = 1 << 20;

        readonly Stream stream;
        readonly object sending = new object();

        public Connection(Stream stream) { this.stream = stream; }

        /// <summary>Sends what write writes, such as a generated Write method.</summary>
        public void Send(byte messageClass, byte flag, Action<BinaryWriter> write)
        {
            MemoryStream buffer = new MemoryStream();
            BinaryWriter writer = new BinaryWriter(buffer);
            writer.Write(new byte[] { messageClass, flag, 0, 0, 0, 0 });
            write(writer);
            buffer.Position = 2;
            writer.Write(CheckSize(buffer.Length - HeaderLength));
            lock (sending)
            {
                buffer.WriteTo(stream);
                stream.Flush();
            }
        }

        /// <summary>Waits for the next message. Returns null if the stream ends between messages.</summary>
        public Message Receive()
        {
            int messageClass = stream.ReadByte();
            if (messageClass < 0) return null;
            byte[] rest = ReadExactly(HeaderLength - 1);
            int size = CheckSize(rest[1] | rest[2] << 8 | rest[3] << 16 | rest[4] << 24);
            return new Message { Class = (byte)messageClass, Flag = rest[0], Content = ReadExactly(size) };
        }

        int CheckSize(long size)
        {
            if (size < 0) throw new IOException("message size " + size + " is negative");
            if (size > MaxSize) throw new IOException("message size " + size + " is over the limit of " + MaxSize);
            return (int)size;
        }

        // A read may return fewer bytes than were asked for. One of no bytes may
        // block, which would hold back an empty message, so none is made.
        byte[] ReadExactly(int size)
        {
            byte[] bytes = new byte[Math.Min(size, 4096)];
            for (int have = 0; have < size; )
            {
                // Memory follows the bytes that arrive, not the size that was declared.
                if (have == bytes.Length) Array.Resize(ref bytes, (int)Math.Min(size, 2L * have));
                int n = stream.Read(bytes, have, bytes.Length - have);
                if (n == 0) throw new EndOfStreamException("the stream ends inside a message");
                have += n;
            }
            return bytes;
        }
    }
}
