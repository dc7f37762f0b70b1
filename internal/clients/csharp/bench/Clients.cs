// Wire.Client beside framing by hand. Both use the generated codecs and a transport in memory,
// so the difference is the client's own cost. The hand-written side has the least that a game
// with a socket thread needs: a lock around each queue and a limit on a message's size.
#nullable enable
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Rpg;
using Wire;

static class Clients
{
    const int HeaderSize = 6, MaxSize = 1 << 20;

    // A socket read returns one TCP segment, and the game polls after every few of them.
    const int ReadSize = 1460, ReadsPerFrame = 8;

    public static IEnumerable<(string, Func<int>)> Contenders<T>(string job, byte[][] contents) where T : IOneWayMessage, new()
    {
        IOneWayMessage[] messages = contents.Select(content => Decode(new T(), content)).ToArray();
        var frames = new ArrayBufferWriter<byte>();
        var framer = new ByHand(new MemoryTransport { Copy = frames });
        foreach (IOneWayMessage message in messages) framer.Send(message);
        byte[] stream = frames.WrittenSpan.ToArray();

        (string, Func<int>) Contender(string name, MemoryTransport transport, IEndpoint end) =>
            (name, job == "send" ? new Func<int>(() => SendAll(end, transport, messages)) : () => ReceiveAll(end, stream));
        MemoryTransport ours = new MemoryTransport(), theirs = new MemoryTransport();
        return new[] { Contender("Client", ours, new WithClient(ours)), Contender("framing by hand", theirs, new ByHand(theirs)) };
    }

    static IOneWayMessage Decode(IOneWayMessage message, byte[] content)
    {
        message.ReadFrom(content);
        return message;
    }

    static int SendAll(IEndpoint end, MemoryTransport transport, IOneWayMessage[] messages)
    {
        transport.Sent = 0;
        foreach (IOneWayMessage message in messages) end.Send(message);
        return transport.Sent;
    }

    static int ReceiveAll(IEndpoint end, byte[] stream)
    {
        for (int at = 0, reads = 1; at < stream.Length; at += ReadSize, reads++)
        {
            end.Receive(stream.AsSpan(at, Math.Min(ReadSize, stream.Length - at)));
            if (reads % ReadsPerFrame == 0) end.Poll();
        }
        end.Poll();
        return end.Game.TakeChecksum();
    }

    interface IEndpoint
    {
        Game Game { get; }

        void Send(IOneWayMessage message);

        void Receive(ReadOnlySpan<byte> bytes);

        void Poll();
    }

    sealed class Game
    {
        int checksum;

        public void OnInput(Input input) => checksum += (int)input.Seq;

        public void OnSnapshot(Snapshot snapshot) => checksum += (int)snapshot.Tick + snapshot.Entities.Count;

        public int TakeChecksum()
        {
            int taken = checksum;
            checksum = 0;
            return taken;
        }
    }

    // Copies what is sent to a queue under a lock, as a transport with a writer thread does.
    sealed class MemoryTransport : ITransport
    {
        readonly byte[] queue = new byte[MaxSize];

        public ITransportLink Link = null!;
        public IBufferWriter<byte>? Copy;
        public int Sent;

        public long Queued => 0;

        public void Open(ITransportLink link) => (Link = link).Opened();

        public void Send(ReadOnlySpan<byte> bytes)
        {
            lock (queue)
            {
                bytes.CopyTo(queue);
                Sent += bytes.Length;
            }
            Copy?.Write(bytes);
        }

        public void Poll()
        {
        }

        public void Close(bool flush)
        {
        }
    }

    sealed class WithClient : IEndpoint
    {
        // Version 1, a limit of 1 MiB, a check every minute and no idle timeout.
        static readonly byte[] Welcome = { 255, 4, 13, 0, 0, 0, 1, 0, 0, 0x10, 0, 0x60, 0xea, 0, 0, 0, 0, 0, 0 };

        readonly Client client = new Client(Protocol.Instance);
        readonly ITransportLink link;

        public WithClient(MemoryTransport transport)
        {
            client.OnBorrowed<Input>(Game.OnInput);
            client.OnBorrowed<Snapshot>(Game.OnSnapshot);
            client.Closed += why => throw why;
            client.ConnectAsync(transport);
            (link = transport.Link).Receive(Welcome);
            client.Poll();
        }

        public Game Game { get; } = new Game();

        public void Send(IOneWayMessage message) => client.Send(message);

        public void Receive(ReadOnlySpan<byte> bytes) => link.Receive(bytes);

        public void Poll() => client.Poll();
    }

    sealed class ByHand : IEndpoint
    {
        readonly MemoryTransport transport;
        readonly ArrayBufferWriter<byte> output = new ArrayBufferWriter<byte>(MaxSize);
        readonly Input input = new Input();
        readonly Snapshot snapshot = new Snapshot();

        // The socket thread appends to arrived. Poll moves those bytes behind the unfinished message in unread.
        readonly byte[] arrived = new byte[MaxSize], unread = new byte[2 * MaxSize];
        int arrivedLength, unreadLength;

        public ByHand(MemoryTransport transport) => this.transport = transport;

        public Game Game { get; } = new Game();

        public void Send(IOneWayMessage message)
        {
            output.Clear();
            Span<byte> header = output.GetSpan(HeaderSize);
            output.Advance(HeaderSize);
            message.WriteTo(output);
            if (output.Capacity > MaxSize) throw new InvalidDataException();
            (header[0], header[1]) = (message.Class, message.Flag);
            BinaryPrimitives.WriteInt32LittleEndian(header.Slice(2), output.WrittenCount - HeaderSize);
            transport.Send(output.WrittenSpan);
        }

        public void Receive(ReadOnlySpan<byte> bytes)
        {
            lock (arrived)
            {
                bytes.CopyTo(arrived.AsSpan(arrivedLength));
                arrivedLength += bytes.Length;
            }
        }

        public void Poll()
        {
            lock (arrived)
            {
                Buffer.BlockCopy(arrived, 0, unread, unreadLength, arrivedLength);
                (unreadLength, arrivedLength) = (unreadLength + arrivedLength, 0);
            }
            int at = 0;
            for (int size; unreadLength - at >= HeaderSize; at += HeaderSize + size)
            {
                size = BitConverter.ToInt32(unread, at + 2);
                if (size < 0 || size > MaxSize) throw new InvalidDataException();
                if (size > unreadLength - at - HeaderSize) break;
                Handle(unread[at] << 8 | unread[at + 1], new ReadOnlySpan<byte>(unread, at + HeaderSize, size));
            }
            Buffer.BlockCopy(unread, at, unread, 0, unreadLength -= at);
        }

        void Handle(int route, ReadOnlySpan<byte> content)
        {
            switch (route)
            {
                case Input.Class << 8 | Input.Flag:
                    input.ReadFrom(content);
                    Game.OnInput(input);
                    break;
                case Snapshot.Class << 8 | Snapshot.Flag:
                    snapshot.ReadFrom(content);
                    Game.OnSnapshot(snapshot);
                    break;
            }
        }
    }
}
