// Times one client as it sends or receives on a plain stream, in a session or in datagrams. The server is in memory.
#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Forms;
using Wire;
using Wire.Runtime;

sealed class Deliveries : IResumableTransport
{
    // The sizes of a socket read, of what a server reads between two Pings, and of the messages in one of its datagrams.
    const int ReadSize = 64 << 10, PingAfter = 64 << 10, PieceSize = 1185;

    const int MessagesPerFrame = 4;

    static readonly byte[] Keys = Enumerable.Range(0, 2 * Aead.KeySize).Select(i => (byte)i).ToArray();

    readonly Client client = new Client(Protocol.Instance);
    readonly byte[] socket = new byte[1 << 20], ping = Frame(Control.Class, (byte)ControlFlag.Ping, new byte[12]);
    readonly bool inDatagrams;
    ITransportLink link = null!;
    DatagramPath path = null!;
    uint sentBytes, sentAtPing, lastNumber;
    int handled;

    Deliveries(string way)
    {
        inDatagrams = way == "datagrams";
        client.OnBorrowed<Parcel>(_ => handled++);
        client.OnBorrowed<Postcard>(_ => handled++);
        client.Closed += why => throw why;
        client.Link.NewPath = (id, keys, now) => path = new DatagramPath(id, keys, now);
        client.Link.WriteDatagram = (bytes, size) =>
        {
            Buffer.BlockCopy(bytes, 0, socket, 0, size);
            handled++;
        };
        client.ConnectAsync(this);

        // Version 3, limits of 1 MiB, a check every minute and no idle timeout. A session has a window and a secret.
        byte[] welcome = { 3, 0, 0, 0x10, 0, 0x60, 0xea, 0, 0, 0, 0, 0, 0, 0, 0, 0x10, 0 };
        byte[] offer = new byte[] { 1, 0, 0, 0, 1, 0, 0, 0, (byte)Keys.Length }.Concat(Keys).Concat(new byte[2]).ToArray();
        if (inDatagrams) link.Receive(Frame(Control.Class, (byte)ControlFlag.Datagrams, offer));
        link.Receive(Frame(Control.Class, (byte)ControlFlag.Welcome, way == "session" ? welcome.Concat(Keys.Take(20)).ToArray() : welcome));
        if (inDatagrams) link.Receive(Frame(Control.Class, (byte)ControlFlag.DatagramState, new byte[] { 1 }));
        client.Poll();
    }

    public long Queued => 0;

    public static Func<int> Contender(string job, string way, byte[][] contents)
    {
        var deliveries = new Deliveries(way);
        Action run = job == "send" ? deliveries.Sending(contents) : deliveries.inDatagrams ? deliveries.ReceivingDatagrams(contents) : deliveries.Receiving(contents);
        return () =>
        {
            deliveries.handled = 0;
            run();
            return deliveries.handled;
        };
    }

    public void Open(ITransportLink link) => (this.link = link).Opened();

    public void Send(ReadOnlySpan<byte> bytes)
    {
        bytes.CopyTo(socket);
        sentBytes = unchecked(sentBytes + (uint)bytes.Length);
        if (socket[0] != Control.Class) handled++;
    }

    public void Poll()
    {
    }

    public void Close(bool flush) => throw new InvalidDataException("the client gave up the connection");

    public ITransport Redial() => throw new NotSupportedException();

    static byte[] Frame(byte messageClass, byte flag, byte[] content) =>
        new[] { messageClass, flag }.Concat(BitConverter.GetBytes(content.Length)).Concat(content).ToArray();

    // Returns a message's datagrams. It is in an AfterInput, as a snapshot is, and so has no order that would keep it from being replayed.
    IEnumerable<byte[]> Seal(Aead cipher, byte[] content)
    {
        var message = new MessageBuffer();
        DatagramPath.AppendMessage(message, Control.Class, (byte)ControlFlag.AfterInput, new byte[] { 1, 0, 0, 0, Postcard.Class, Postcard.Flag }.Concat(content).ToArray());
        for (int index = 0, at = 0; at < message.Length; index++, at += PieceSize)
        {
            int size = Math.Min(PieceSize, message.Length - at);
            byte[] packet = new byte[5 + size + Aead.TagSize], nonce = new byte[Aead.NonceSize];
            lastNumber++;
            BinaryPrimitives.WriteUInt32LittleEndian(packet, lastNumber);
            BinaryPrimitives.WriteUInt32BigEndian(nonce.AsSpan(Aead.NonceSize - 4), lastNumber);
            packet[4] = (byte)(at + size < message.Length ? index | 0x80 : index);
            Buffer.BlockCopy(message.Array, at, packet, 5, size);
            cipher.Seal(nonce, packet, 4, 5 + size);
            yield return packet;
        }
    }

    Action Sending(byte[][] contents)
    {
        IOneWayMessage[] messages = contents.Select(_ => inDatagrams ? new Postcard() : (IOneWayMessage)new Parcel()).ToArray();
        for (int i = 0; i < contents.Length; i++) messages[i].ReadFrom(contents[i]);
        return () =>
        {
            foreach (IOneWayMessage message in messages)
            {
                client.Send(message);
                if (unchecked(sentBytes - sentAtPing) >= PingAfter) Ping();
            }
        };
    }

    // Confirms what had been sent by the last Ping, so that a session always holds some bytes.
    void Ping()
    {
        BinaryPrimitives.WriteUInt32LittleEndian(ping.AsSpan(ping.Length - 4), sentAtPing);
        sentAtPing = sentBytes;
        link.Receive(ping);
    }

    Action Receiving(byte[][] contents)
    {
        byte[][] frames = contents.Select(content => Frame(Parcel.Class, Parcel.Flag, content)).ToArray();
        return () =>
        {
            for (int i = 0; i < frames.Length; i++)
            {
                for (int at = 0; at < frames[i].Length; at += ReadSize) link.Receive(new ReadOnlySpan<byte>(frames[i], at, Math.Min(ReadSize, frames[i].Length - at)));
                if (i % MessagesPerFrame == 0) client.Poll();
            }
            client.Poll();
            Ping();
        };
    }

    Action ReceivingDatagrams(byte[][] contents)
    {
        using var cipher = new Aead(Keys.AsSpan(Aead.KeySize));
        byte[][][] series = contents.Select(content => Seal(cipher, content).ToArray()).ToArray();

        // A path refuses a number twice, and sealing anew would be timed too. So each run first puts the path's numbers back.
        FieldInfo[] numbers = typeof(DatagramPath).GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).Where(f => f.FieldType.IsPrimitive).ToArray();
        object?[] atFirst = Array.ConvertAll(numbers, field => field.GetValue(path));
        return () =>
        {
            for (int i = 0; i < numbers.Length; i++) numbers[i].SetValue(path, atFirst[i]);
            for (int i = 0; i < series.Length; i++)
            {
                foreach (byte[] packet in series[i])
                {
                    Buffer.BlockCopy(packet, 0, socket, 0, packet.Length);
                    client.Link.ReceiveDatagram(socket, packet.Length);
                }
                if (i % MessagesPerFrame == 0) client.Poll();
            }
            client.Poll();
        };
    }
}
