// Times the generated C# beside hand-written codecs, for internal/dev/bench, whose
// external.go describes the line protocol.
//
//     PROGRAM decode|decode-changing|encode Snapshot|Inventory|Names|Input|Compact
//     PROGRAM send|poll Snapshot|Input
//     PROGRAM apply Crowd|Pile|Battle
//     PROGRAM JOB MESSAGE NAME, for a contender of Alone.cs
#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Wire;

// One way to read and write one message. Each is a struct, so that the JIT compiles
// the timing loops for it, with direct calls.
interface ICodec
{
    void Read(Content content);

    void Write(Content content, Output output);
}

// One input, in the form that each kind of reader wants, and the value to read it into.
sealed class Content
{
    public readonly byte[] Bytes;
    public readonly BinaryReader Reader;

    // Only the one of the message being timed is set. A field for each spares the loops a cast.
    public readonly Rpg.Snapshot Snapshot;
    public readonly Rpg.Inventory Inventory;
    public readonly Rpg.Input Input;
    public readonly Names.Snapshot Names;
    public readonly Variants.Compact Compact;

    public Content(byte[] bytes, IMessage value)
    {
        Reader = new BinaryReader(new MemoryStream(Bytes = bytes));
        (Snapshot, Inventory, Input, Names) = ((value as Rpg.Snapshot)!, (value as Rpg.Inventory)!, (value as Rpg.Input)!, (value as Names.Snapshot)!);
        Compact = (value as Variants.Compact)!;
    }
}

sealed class Output
{
    public readonly ArrayBufferWriter<byte> Buffer = new ArrayBufferWriter<byte>(1 << 20);
    public readonly MemoryStream Stream = new MemoryStream(1 << 20);
    public readonly BinaryWriter Writer;

    public Output() => Writer = new BinaryWriter(Stream, new System.Text.UTF8Encoding(false, true));

    public int Length => Buffer.WrittenCount + (int)Stream.Position;

    public byte[] ToArray() => Buffer.WrittenSpan.ToArray().Concat(Stream.GetBuffer().Take((int)Stream.Position)).ToArray();

    public void Clear()
    {
        Buffer.Clear();
        Stream.Position = 0;
    }
}

static class Program
{
    static readonly List<(string Name, Func<int> Run)> Contenders = new List<(string, Func<int>)>();
    static string job = "";
    static byte[][] inputs = Array.Empty<byte[]>();

    static void Main(string[] args)
    {
        job = args[0];
        inputs = Console.ReadLine()!.Split(' ').Select(FromHex).ToArray();
        switch (args[1])
        {
            case var message when args.Length == 3: Contenders.Add((args[2], Alone.Contender(job, message, args[2], inputs))); break;
            case "Snapshot" when job is "send" or "poll": Contenders.AddRange(Clients.Contenders<Rpg.Snapshot>(job, inputs)); break;
            case "Input" when job is "send" or "poll": Contenders.AddRange(Clients.Contenders<Rpg.Input>(job, inputs)); break;
            case "Snapshot": Enter<Rpg.Snapshot, GeneratedSnapshot, SpanSnapshot, StreamSnapshot>(); break;
            case "Inventory": Enter<Rpg.Inventory, GeneratedInventory, SpanInventory, StreamInventory>(); break;
            case "Input": Enter<Rpg.Input, GeneratedInput, SpanInput, StreamInput>(); break;
            case "Names": Enter<Names.Snapshot, GeneratedNames, SpanNames, StreamNames>(); break;
            case "Compact": Enter<Variants.Compact, GeneratedCompact, SpanCompact, StreamCompact>(); break;
            case "Crowd": Contenders.AddRange(Replicas.Contenders<Traces.Crowd>(inputs)); break;
            case "Pile": Contenders.AddRange(Replicas.Contenders<Traces.Pile>(inputs)); break;
            case "Battle": Contenders.AddRange(Replicas.Contenders<Traces.Battle>(inputs)); break;
        }
        Console.WriteLine(string.Join("\t", Contenders.Select(c => c.Name)));
        while (Console.ReadLine()?.Split(' ') is string[] request) Time(Contenders[int.Parse(request[0])].Run, long.Parse(request[1]));
    }

    static byte[] FromHex(string hex)
    {
        static int Digit(char c) => c <= '9' ? c - '0' : c - 'a' + 10;
        byte[] bytes = new byte[hex.Length / 2];
        for (int i = 0; i < bytes.Length; i++) bytes[i] = (byte)(Digit(hex[2 * i]) << 4 | Digit(hex[2 * i + 1]));
        return bytes;
    }

    static void Enter<T, TOurs, TSpans, TStreams>()
        where T : IMessage, new() where TOurs : struct, ICodec where TSpans : struct, ICodec where TStreams : struct, ICodec
    {
        Enter<T, TOurs>("gamewire");
        Enter<T, TSpans>("by hand with Span");
        Enter<T, TStreams>("by hand with BinaryReader and BinaryWriter");
    }

    static void Enter<T, TCodec>(string name) where T : IMessage, new() where TCodec : struct, ICodec
    {
        // With one value for all the inputs, every string and variant changes in every read.
        var shared = new T();
        T[] values = inputs.Select(_ => job == "decode-changing" ? shared : new T()).ToArray();
        Content[] contents = inputs.Select((bytes, i) => new Content(bytes, values[i])).ToArray();
        var output = new Output();
        for (int i = 0; i < contents.Length; i++) Check<TCodec>(name, contents[i], values[i], output);

        // A game's long-lived values have been through a collection, which packs them together.
        GC.Collect();
        Contenders.Add((name, job == "encode" ? new Func<int>(() => Encode<TCodec>(contents, output)) : () => Decode<TCodec>(contents)));
    }

    // What a codec reads must be written as the same bytes, by itself and by the generated code.
    static void Check<TCodec>(string name, Content content, IMessage value, Output output) where TCodec : struct, ICodec
    {
        foreach (Action write in new Action[] { () => default(TCodec).Write(content, output), () => value.WriteTo(output.Buffer) })
        {
            default(TCodec).Read(content);

            // A dictionary that has gained and lost keys has them in any order.
            if (value is Rpg.Inventory inventory && job == "decode-changing") inventory.Slots = inventory.Slots.OrderBy(p => p.Key).ToDictionary(p => p.Key, p => p.Value);
            output.Clear();
            write();
            if (!output.ToArray().SequenceEqual(content.Bytes)) throw new InvalidDataException(name + " does not give the content back");
        }
    }

    static int Decode<TCodec>(Content[] contents) where TCodec : struct, ICodec
    {
        foreach (Content content in contents) default(TCodec).Read(content);
        return contents.Length;
    }

    static int Encode<TCodec>(Content[] contents, Output output) where TCodec : struct, ICodec
    {
        output.Clear();
        foreach (Content content in contents) default(TCodec).Write(content, output);
        return output.Length;
    }

    static void Time(Func<int> run, long atLeast)
    {
        int checksum = run();
        long runs = 0, nanoseconds, before = GC.GetAllocatedBytesForCurrentThread(), start = Stopwatch.GetTimestamp();
        do
        {
            run();
            runs++;
            nanoseconds = (long)((Stopwatch.GetTimestamp() - start) * (1e9 / Stopwatch.Frequency));
        }
        while (nanoseconds < atLeast);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Console.WriteLine(checksum + " " + runs + " " + nanoseconds + " " + garbage);
    }
}
