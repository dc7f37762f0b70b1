#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Game;
using Wire;
using static Harness;

static class ValueTests
{
    sealed class Stranger : Item
    {
    }

    static void Refused(string want, IMessage message)
    {
        var output = new ArrayBufferWriter<byte>();
        WireException e = Throws<WireException>(() => message.WriteTo(output));
        Equal(want, e.Cause + " " + e.Field + " " + e.Offset);
        Equal(0, output.WrittenCount);
    }

    public static void AValueThatContainsItselfIsRefused()
    {
        var crate = new Crate();
        crate.Inner.Add(crate);
        crate.Inner.Add(crate);
        Refused("TooLarge Crate" + string.Concat(Enumerable.Repeat(".Inner[0]", 101)) + " 1", crate);
    }

    public static void BodiesRetiredFieldsAndByteKeysMakeNoGarbage()
    {
        var sent = new Crate { Inner = { new Crate() }, Owners = { [new byte[] { 1, 2 }] = 7 } };
        byte[] content = Encode(sent);
        var read = Decode<Crate>(content);
        var output = new ArrayBufferWriter<byte>(256);
        Equal(0L, Garbage(() =>
        {
            read.ReadFrom(content);
            output.Clear();
            read.WriteTo(output);
        }));
        Equal(7, read.Owners[new byte[] { 1, 2 }]);
    }

    public static void NullsAreRefused()
    {
        Refused("Malformed Odd.Badge 9", new Odd { Badge = null! });
        Refused("Malformed Odd.Badge.Colors 9", new Odd { Badge = { Colors = null! } });
        Refused("Malformed Odd.Key 13", new Odd { Key = null! });
        Refused("Malformed Odd.Text 25", new Odd { Text = null! });
        Refused("Malformed Odd.Code 26", new Odd { Code = null! });
        Refused("Malformed World.Units 0", new World { Units = null! });
        Refused("Malformed World.Units[0] 1", new World { Units = new Unit[1] });
        Refused("Malformed World.Bag 2", new World { Bag = null! });
        Refused("Malformed World.Bag[0].Potion.Doses 0", new World { Bag = { [1] = new Potion { Doses = null! } } });
        Refused("Malformed World.Units[1].Tags[0] 1", new World { Units = { new Unit(), new Unit { Tags = { null! } } } });

        // The failed write left a value in a side buffer, which must not reach the next message.
        Equal(1, Decode<World>(Encode(new World { Units = { new Unit() } })).Units.Count);
    }

    public static void ArraysMustHaveTheirLength()
    {
        Refused("Malformed Odd.Key 13", new Odd { Key = new byte[3] });
        Refused("TooLarge Odd.Badge.Colors 9", new Odd { Badge = { Colors = new ushort[3] } });
        Refused("TooLarge Odd.Salt 31", new Odd { Salt = new byte[3] });
    }

    public static void ReadingRepairsNullsAndLengths()
    {
        byte[] odd = Encode(new Odd()), world = Encode(new World { Units = { new Unit() } });
        var brokenOdd = new Odd { Badge = null!, Key = new byte[9], Text = null!, Salt = null! };
        var brokenWorld = new World { Units = new Unit[1], Voice = null!, Bag = null!, Scores = new Dictionary<string, byte> { ["old"] = 1 } };
        brokenOdd.ReadFrom(odd);
        brokenWorld.ReadFrom(world);
        Equal(true, Encode(brokenOdd).SequenceEqual(odd) && Encode(brokenWorld).SequenceEqual(world));
    }

    public static void LoneSurrogatesAreRefused()
    {
        Refused("Malformed Odd.Text 25", new Odd { Text = "a\ud800" });
        Refused("Malformed Odd.Code 26", new Odd { Code = "\udc00" });
        Refused("Malformed World.Motto 5", new World { Motto = new string('x', 99) + "\ud800" });
    }

    public static void OnlyVariantsAreWritten() => Refused("Malformed Odd.Item 30", new Odd { Item = new Stranger() });

    public static void DurationsMustFitNanoseconds()
    {
        const long most = long.MaxValue / 100;
        Equal(-most, Decode<Odd>(Encode(new Odd { Wait = new TimeSpan(-most) })).Wait.Ticks);
        Refused("TooLarge Odd.Wait 1", new Odd { Wait = new TimeSpan(most + 1) });
        Refused("TooLarge Odd.Wait 1", new Odd { Wait = TimeSpan.MinValue });
    }

    public static void TimesTravelAsUtc()
    {
        static DateTime Sent(DateTime time) => Decode<Odd>(Encode(new Odd { When = time })).When;
        var noon = new DateTime(2024, 1, 2, 12, 0, 0, DateTimeKind.Utc);
        Equal(21, noon.ToLocalTime().Hour); // Harness sets the zone
        Equal((noon, DateTimeKind.Utc), (Sent(noon.ToLocalTime()), Sent(noon.ToLocalTime()).Kind));
        Equal(DateTime.UnixEpoch.AddTicks(-10), Sent(DateTime.UnixEpoch.AddTicks(-1)));
        Equal(DateTime.MinValue, Sent(default));
        Equal(DateTime.MaxValue.AddTicks(-9), Sent(DateTime.MaxValue));
        Refused("Malformed Odd.When 17", new Odd { When = new DateTime(2024, 1, 2) });
    }

    public static void CutTextReadsWithAReplacement()
    {
        byte[] cut = System.Text.Encoding.UTF8.GetBytes(new string('你', 40)).Take(100).ToArray();
        World world = Decode<World>(new byte[] { 0, 0, 0, 0, 0, 2, 12, 100 }.Concat(cut).ToArray());
        Equal(new string('你', 33) + "\uFFFD", world.Motto);
    }

    public static void OneOtherCharacterIsNoticedAtAnyPlaceAndLength()
    {
        var reused = new Chat();
        for (int length = 1; length <= 70; length++)
        {
            string plain = new string(Enumerable.Range(0, length).Select(i => (char)('0' + i)).ToArray());
            for (int place = 0; place < length; place++)
            {
                // The last has the same low byte as the character that it replaces.
                foreach (char other in new[] { '!', '\u0080', '你', (char)(plain[place] + 0x100) })
                {
                    foreach (string text in new[] { plain, plain.Remove(place, 1).Insert(place, other.ToString()) })
                    {
                        var want = new MemoryStream();
                        new BinaryWriter(want).Write(text);
                        Equal(Convert.ToBase64String(want.ToArray()), Convert.ToBase64String(Encode(new Chat { Text = text })));
                        reused.ReadFrom(want.ToArray());
                        Equal(text, reused.Text);
                    }
                }
            }
        }

        // A char past ASCII is not the byte with the same number.
        reused.Text = "caf\u00e9";
        reused.ReadFrom(new byte[] { 4, 99, 97, 102, 0xe9 });
        Equal("caf\uFFFD", reused.Text);
    }

    public static void TheOutputMayRunOutAnywhere()
    {
        var track = new Track { Path = new[] { new Vec3 { X = 1 }, new Vec3 { Z = 2 } } };
        var want = new MemoryStream();
        var byHand = new BinaryWriter(want);
        byHand.Write((byte)9);
        for (byte i = 0; i < 9; i++)
        {
            var mark = new Mark { Pos = { Y = i }, Target = i % 2 == 0 ? null : 7u + i, Lap = i % 3 == 0 ? null : i, Done = i > 4 };
            track.Marks.Add(mark);
            foreach (float f in new float[] { 0, i, 0 }) byHand.Write(f);
            byHand.Write(mark.Target != null);
            if (mark.Target is uint target) byHand.Write(target);
            byHand.Write(mark.Lap != null);
            if (mark.Lap is byte lap) byHand.Write(lap);
            byHand.Write(mark.Done);
        }
        byHand.Write((byte)2);
        foreach (float f in new float[] { 1, 0, 0, 0, 0, 2 }) byHand.Write(f);
        for (int capacity = 1; capacity < want.Length + 30; capacity++)
        {
            var output = new ArrayBufferWriter<byte>(capacity);
            track.WriteTo(output);
            Equal(Convert.ToBase64String(want.ToArray()), Convert.ToBase64String(output.WrittenSpan));
        }
        track.Marks[2] = null!;
        Refused("Malformed Track.Marks[2] 36", track);
    }

    public static void KeysThatOnlyReadAlikeAreNoRepeats()
    {
        World world = Decode<World>(new byte[] { 0, 0, 0, 0, 2, 1, 0xfe, 7, 1, 0xff, 8 });
        Equal((1, 8), (world.Scores.Count, (int)world.Scores["\uFFFD"]));
        Equal("World.Scores[1]", Throws<WireException>(() => world.ReadFrom(new byte[] { 0, 0, 0, 0, 2, 1, 0xff, 7, 0x81, 0, 0xff, 8 })).Field);
    }

    public static void MessagesKnowTheirRoute()
    {
        IRoutedMessage odd = new Odd { Class = 9 };
        Equal((2, 7, 1, 1), ((int)World.Class, (int)World.Flag, (int)Odd.Class_, (int)odd.Class));
        Equal((true, false), (typeof(Vec3).IsValueType, typeof(Unit).IsValueType));
    }

    public static void StreamsWorkAsDocumented()
    {
        var stream = new MemoryStream();
        new World { Units = new[] { new Unit { Team = Team.TeamBlue } }, Voice = new byte[] { 1, 2 } }.Write(new BinaryWriter(stream));
        stream.Position = 0;
        World world = World.Read(new BinaryReader(stream));
        Equal((1, Team.TeamBlue, "AQI="), (world.Units.Length, world.Units[0].Team, Convert.ToBase64String(world.Voice)));
    }

    public static void WireListActsAsAList()
    {
        var random = new Random(1);
        var (list, model) = (new WireList<int>(), new List<int>());
        for (int i = 0; i < 2000; i++)
        {
            int at = random.Next(model.Count + 1), item = random.Next(30);
            foreach (IList<int> each in new IList<int>[] { list, model })
            {
                if (i % 200 == 0) each.Clear();
                else if (i % 5 == 0 && at < each.Count) each.RemoveAt(at);
                else if (i % 5 == 1) each.Remove(item);
                else if (i % 5 == 2) each.Insert(at, item);
                else each.Add(item);
            }
            Equal((string.Join(",", model), model.IndexOf(item)), (string.Join(",", list), list.IndexOf(item)));
        }
        list.AddRange(list);
        Equal(true, model.Concat(model).SequenceEqual(list.ToList()));
        Throws<ArgumentOutOfRangeException>(() => list[list.Count] = 1);
        Throws<InvalidOperationException>(() => { foreach (int item in list) list.Add(item); });
    }
}
