// What the shared script cannot see of datagrams: their bytes, their timing, their limits and their garbage.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading;
using Game;
using Wire;
using Wire.Runtime;
using static FakeServer;
using static Harness;

static class DatagramTests
{
    const uint Id = 0x04030201;

    static readonly byte[] Keys = Enumerable.Range(0, 96).Select(i => (byte)i).ToArray();

    // The vector is that of RFC 9605, appendix C.2, for cipher suite 1.
    public static void TheCipherIsThatOfTheRfc()
    {
        using var aead = new Aead(Keys);
        byte[] nonce = Hex("101112131415161718191a1b"), packet = Encoding.ASCII.GetBytes("IETF SFrame WG" + "draft-ietf-sframe-enc" + "0123456789");
        aead.Seal(nonce, packet, 14, 35);
        Equal("6339af04ada1d064688a442b8dc69d5b6bfa40f4bef0583e8081069cc60705", ToHex(packet.AsSpan(14)));
        Equal(true, aead.Open(nonce, packet, 14, 35));
        Equal("draft-ietf-sframe-enc", Encoding.ASCII.GetString(packet, 14, 21));
    }

    public static void TheVectorsHold()
    {
        Dictionary<string, string>[] rows = Vectors("datagrams.tsv").ToArray();
        AtMost(rows.Length, 11);
        foreach (Dictionary<string, string> row in rows)
        {
            using var path = new DatagramPath(Id, Keys, 0);
            byte[] packet = Hex(row["hex"]);
            if (row.GetValueOrDefault("up") != "true")
            {
                bool valid = row["section"] == "valid";
                Equal(valid, path.Open(packet, packet.Length, 0, out _));
                if (valid) Equal((row["number"], row["text"]), (path.LastAccepted.ToString(), ToHex(packet.AsSpan(4, packet.Length - 14))));
                continue;
            }

            // Give the path the history that the vector's report tells of.
            byte[] text = Hex(row["text"]);
            uint newest = BitConverter.ToUInt16(text, 0), count = BitConverter.ToUInt16(text, 2);
            for (uint number = newest - count + 1; number <= newest; number++) path.Open(Down(number, Hex("00")), 15, 0, out _);
            path.LastSent = uint.Parse(row["number"]) - 1;
            Equal(row["hex"], ToHex(path.Sealed.AsSpan(0, path.Seal(text.AsSpan(5), now: text[4]))));
        }
    }

    public static void NoNumberIsUsedTwice()
    {
        using var path = new DatagramPath(Id, Keys, 0) { LastSent = int.MaxValue - 1 };
        Equal((23, 0), (path.Seal(default, 0), path.Seal(default, 0)));
    }

    // The game's threads send inputs while the socket's answers challenges, and all share one nonce and one buffer.
    public static void NoTwoThreadsShareANumber()
    {
        const int Each = 2000;
        var s = new Scene();
        var numbers = new List<uint>();
        var opened = new List<bool>();
        using var aead = new Aead(Keys);
        s.Link.WriteDatagram = (packet, size) =>
        {
            uint number = BitConverter.ToUInt32(packet, 4);
            numbers.Add(number);
            opened.Add(aead.Open(NonceOf(number), packet, 8, size - Aead.TagSize));
        };
        void SendInput() => s.Server.Client.Send(new Aim { Text = "a" });
        void Challenge() => s.Arrive(Hex("00ff16080102030405060708"));
        Thread[] threads = new Action[] { SendInput, SendInput, Challenge }.Select(step => new Thread(() =>
        {
            for (int i = 0; i < Each; i++) step();
        })).ToArray();
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Equal(true, numbers.SequenceEqual(Enumerable.Range(1, 3 * Each).Select(n => (uint)n)));
        Equal(false, opened.Contains(false));
    }

    // Each piece is its datagram's number, its head and one letter. That fills a piece that another follows.
    public static void PiecesJoinInAnyOrderAndOnlyOnce()
    {
        foreach ((string pieces, string want) in new[]
        {
            ("1:80a 2:81b 3:82c 4:03d", "abcd"), ("4:03d 2:81b 1:80a 3:82c", "abcd"), ("2:01b 3:00x 1:80a", "xab"), ("1:80a 4:01d 2:01b 3:80c", "cd"),
            ("1:80a 3:02c", ""), ("1:80a 2:81b 3:82c 4:83d 5:04e", ""), ("1:80a 2:00b 3:01c", "b"), ("1:80a 2:01b 3:02c", "ab"), ("1:03x 2:80a 3:01b", "ab"),
        })
        {
            using var path = new DatagramPath(Id, Keys, 0);
            string got = "";
            foreach (string piece in pieces.Split(' '))
            {
                byte[] body = Enumerable.Repeat((byte)piece[4], piece[2] == '8' ? 1185 : 1).ToArray();
                byte[] packet = Down(uint.Parse(piece.Substring(0, 1)), Join(Hex(piece.Substring(2, 2)), body));
                Equal(true, path.Open(packet, packet.Length, 0, out Span<byte> messages));
                got += Encoding.ASCII.GetString(messages.ToArray());
            }
            Equal(want, string.Concat(got.Where((letter, i) => i == 0 || letter != got[i - 1])));
        }
    }

    public static void ALateDatagramOpensOnceAndTheReportNamesTheNewest()
    {
        using var path = new DatagramPath(Id, Keys, 0);
        uint[] numbers = { 0, 2, 1, 1, 2, 34, 2, 3, 33, 3, 35, 33, 4, 100, 99 };
        Equal("2 1 34 3 33 35 4 100 99", string.Join(" ", numbers.Where((number, i) => path.Open(Down(number, Hex("00")), 15, arrivedAt: i, out _))));
        int size = path.Seal(default, now: 20);
        using var aead = new Aead(Keys);
        Equal(true, aead.Open(NonceOf(1), path.Sealed, 8, size - Aead.TagSize));
        Equal("6400090007", ToHex(path.Sealed.AsSpan(8, 5)));
    }

    public static void AnEarlyMessageFollowsItsSnapshotAtOnceThoughThatHandlerThrows()
    {
        var seen = new List<string>();
        var s = new Scene(server =>
        {
            server.Client.On<Aim>(aim => seen.Add(aim.Text));
            server.Client.OnSnapshot<Clock>((_, _, _) =>
            {
                seen.Add("snapshot");
                throw new FormatException();
            });
        });
        s.Arrive(Hex("00" + "ff1806020107000000" + "0303020161"));
        s.Arrive(Hex("00" + "0201040007f2a0"));
        s.Arrive(TextOf(new Aim { Text = "b" }));
        Throws<FormatException>(s.Server.Client.Poll);
        Equal("snapshot a b", string.Join(" ", seen));
    }

    public static void HeartbeatsReportTheArrivalAndSlowDownInSilence()
    {
        var s = new Scene();
        s.Server.Now = 10;
        s.Arrive(Hex("00"));
        s.Server.PollAfter(40);
        s.Link.SendHeartbeatIfDue();
        Equal("0100010028", s.Sent.Single());
        for (; s.Server.Now <= 6050; s.Server.Now += 50) s.Link.SendHeartbeatIfDue();
        Equal(15 + 3, s.Sent.Count);
    }

    public static void AcksAreRepeatedInDatagramsAndOwedAgainOnTheStream()
    {
        var s = new Scene();
        s.Link.Acknowledge(2, 1, 7);
        s.Server.Client.Send(new Aim { Text = "a" });
        s.Link.Acknowledge(2, 1, 8);
        s.Server.Client.Send(new Chat { Text = "b" });
        Equal("00000000ff" + "ff1006020107000000 " + "00000000ff" + "0303020161" + "ff1006020107000000", string.Join(" ", s.Sent));
        s.Server.Got(Say("b"));

        s.Server.Deliver(Frame(255, 21, Hex("00")));
        s.Server.Client.Send(new Aim { Text = "c" });
        s.Server.Got(Frame(255, 16, Hex("020108000000")), Frame(255, 25, Hex("05000000" + "03030163")));
    }

    public static void WithoutCiphersEverythingStaysOnTheStream()
    {
        var s = new Scene(server => server.Client.Link.NewPath = (_, _, _) => throw new TypeLoadException());
        s.Link.SendHeartbeatIfDue();
        s.Server.Client.Send(new Aim { Text = "a" });
        s.Server.Got(Frame(255, 25, Hex("01000000" + "03030161")));
        Equal((true, false, 0), (s.Server.Client.IsConnected, s.Server.Client.UsesDatagrams, s.Sent.Count));
    }

    public static void WhatWaitsForPollIsBounded()
    {
        int handled = 0;
        var s = new Scene(server => server.Client.OnBorrowed<Aim>(_ => handled++));
        for (int i = 0; i < 400; i++) s.Arrive(TextOf(new Aim { Text = new string('x', 1000) }));
        s.Server.Client.Poll();
        Equal(Link.DatagramQueueLimit / 1020, handled);
        s.Arrive(TextOf(new Aim { Text = new string('x', 1000) }));
        s.Server.Client.Poll();
        Equal(Link.DatagramQueueLimit / 1020 + 1, handled);
    }

    public static void RandomBytesAreDroppedAndCounted()
    {
        var random = new Random(1);
        var s = new Scene();
        byte[] packet = new byte[DatagramPath.MaxSize + 1];
        for (int size = 0; size <= packet.Length; size++)
        {
            random.NextBytes(packet);
            s.Link.ReceiveDatagram(packet, size);
        }
        s.Arrive(new byte[DatagramPath.MaxSize - 13]); // well sealed, but a byte too long
        s.Arrive(new byte[DatagramPath.MaxSize - 14]);
        s.Server.Client.Poll();
        Equal((packet.Length + 2L, true), (s.Server.Client.DroppedDatagrams, s.Server.Client.UsesDatagrams));
    }

    // These are well sealed, so they come from the server itself. The worst that one may do is to end the connection.
    public static void RandomTextsThrowNothing()
    {
        var random = new Random(2);
        byte[][] words = "ff16 ff18 ff19 ff1a ff00 0303 0201 00 01 06 08 09 80 ffffffff0f 03030100 0201040007f2a0 ff1806020107000000".Split(' ').Select(Hex).ToArray();
        byte[] Word() => random.Next(8) == 0 ? new[] { (byte)random.Next(256) } : words[random.Next(words.Length)];
        int handled = 0, ended = 0;
        Scene Begin() => new Scene(server =>
        {
            server.Client.On<Aim>(_ => handled++);
            server.Client.OnSnapshot<Clock>((_, _, _) => handled++);
        });
        Scene s = Begin();
        for (int i = 0; i < 5000; i++)
        {
            s.Arrive(Join(Enumerable.Range(0, random.Next(12)).Select(_ => Word()).Prepend(Hex(new[] { "00", "00", "80", "01", "" }[random.Next(5)])).ToArray()));
            s.Server.Client.Poll();
            if (s.Server.Client.IsConnected) continue;
            s.Server.EndedWith(Reason.Unreadable);
            ended++;
            s = Begin();
        }
        Equal((true, true), (handled > 50, ended > 5));
    }

    public static void OnlyMonosHmacMakesGarbage()
    {
        var s = new Scene(server => server.Client.OnBorrowed<Aim>(_ => { }));
        s.Link.WriteDatagram = (_, _) => { };
        var aim = new Aim { Text = "up" };
        byte[][] packets = Enumerable.Range(1, 200).Select(n => Down((uint)n, Join(TextOf(aim), Hex("0909e807"), new byte[1000]))).ToArray();
        long Play(int from) => Garbage(() =>
        {
            for (int i = from; i < from + 100; i++)
            {
                s.Link.ReceiveDatagram(packets[i], packets[i].Length);
                s.Server.Client.Poll();
                s.Server.Client.Send(aim);
            }
        });
        Play(0);
        long each = Play(100) / 200;
        Console.WriteLine("garbage for each datagram: " + each + " bytes");
        AtMost(Type.GetType("Mono.Runtime") != null ? 450 : 0, each);
        Equal(200L, s.Server.Client.Skipped);
    }

    static byte[] TextOf(IRoutedMessage message)
    {
        var text = new MessageBuffer();
        text.AppendByte(0);
        DatagramPath.AppendMessage(text, message.Class, message.Flag, Encode(message));
        return text.Written.ToArray();
    }

    static byte[] NonceOf(uint number) => Join(new byte[8], Enumerable.Reverse(Number(number)).ToArray());

    // Seals a text as the server would.
    static byte[] Down(uint number, byte[] text)
    {
        using var aead = new Aead(Keys.AsSpan(Aead.KeySize));
        byte[] packet = Join(Number(number), text, new byte[Aead.TagSize]);
        aead.Seal(NonceOf(number), packet, 4, 4 + text.Length);
        return packet;
    }

    /// <summary>A client whose path is up. Its transport has no address, so it opens no socket.</summary>
    sealed class Scene
    {
        public readonly FakeServer Server = new FakeServer();
        public readonly List<string> Sent = new List<string>(); // the texts, in hex
        uint number;

        public Scene(Action<FakeServer>? setUp = null)
        {
            setUp?.Invoke(Server);
            Link.WriteDatagram = (packet, size) =>
            {
                using var aead = new Aead(Keys);
                Equal(true, aead.Open(NonceOf(BitConverter.ToUInt32(packet, 4)), packet, 8, size - Aead.TagSize));
                Sent.Add(ToHex(packet.AsSpan(8, size - 8 - Aead.TagSize)));
            };
            Server.Client.ConnectAsync(Server);
            Server.Deliver(Frame(255, 20, Join(Number(Id), Number(7777), Hex("60"), Keys, Hex("0000"))), Welcome(3, 60_000), Frame(255, 21, Hex("01")));
            Server.Forget();
        }

        public Link Link => Server.Client.Link;

        public void Arrive(byte[] text)
        {
            number++;
            byte[] packet = Down(number, text);
            Link.ReceiveDatagram(packet, packet.Length);
        }
    }
}
