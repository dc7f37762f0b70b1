// The C# side of the conformance tests. Their line protocol is described in
// internal/dev/conformance/runner/doc.go.
#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.ExceptionServices;
using Wire;

static class Runner
{
    static readonly Dictionary<string, IMessage> Kept = new Dictionary<string, IMessage>();
    static Receiver? receiver;

    static void Main()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        using var output = new StreamWriter(Console.OpenStandardOutput()) { NewLine = "\n" };
        while (input.ReadLine() is string line)
        {
            output.WriteLine(Answer(new Queue<string>(line.Split(' '))));
            output.Flush();
        }
    }

    static string Answer(Queue<string> words)
    {
        string verb = words.Dequeue();
        if (verb == "traits") return "ok tick-durations";
        try
        {
            switch (verb)
            {
                case "apply": return receiver!.Apply(Hex.Parse(words.Dequeue()));
                case "value": return receiver!.Value();
                case "came": return receiver!.Came();
                case "went": return receiver!.Went();
            }
            string name = Uri.UnescapeDataString(words.Dequeue());
            Type type = Names.Find(typeof(IMessage), name);
            switch (verb)
            {
                case "read":
                    return Read(Kept[name] = New(type), Hex.Parse(words.Dequeue()));
                case "reread":
                    return Read(Kept.TryGetValue(name, out IMessage? kept) ? kept : Kept[name] = New(type), Hex.Parse(words.Dequeue()));
                case "rewrite":
                    return Write(Kept[name]);
                case "write":
                    return Write(Kept[name] = (IMessage)Builder.Build(type, words)!);
                case "replica":
                    receiver = new Receiver((ISnapshot)New(type));
                    return "ok";
                default:
                    return "there is no request " + verb;
            }
        }
        catch (UnfitException)
        {
            return "unfit";
        }
        catch (Exception e)
        {
            return e.ToString().Replace('\n', ' ');
        }
    }

    static IMessage New(Type type) => (IMessage)Activator.CreateInstance(type)!;

    // ReadFrom into the kept value must agree with Read, which makes a new one.
    static string Read(IMessage message, byte[] content)
    {
        // The content need not start its array or its stream.
        byte[] shifted = new byte[3].Concat(content).ToArray();
        return Agreed(
            Outcome(() =>
            {
                message.ReadFrom(shifted.AsSpan(3));
                return Describer.Describe(message);
            }),
            Outcome(() => Describer.Describe(Call(message, "Read", new BinaryReader(new MemoryStream(shifted) { Position = 3 })))));
    }

    // The output's free space may hold all of the content, or run out early.
    static string Write(IMessage message)
    {
        var stream = new MemoryStream();
        string viaStream = Outcome(() =>
        {
            Call(message, "Write", new BinaryWriter(stream));
            return Hex.Format(stream.ToArray());
        });
        if (stream.Length > 0 && viaStream.StartsWith("error")) return "a failed Write wrote bytes";
        return Agreed(Agreed(WriteTo(message, 1), WriteTo(message, 1 << 12)), viaStream);
    }

    static string WriteTo(IMessage message, int capacity)
    {
        var output = new ArrayBufferWriter<byte>(capacity);
        output.GetSpan().Fill(0xa5);
        string answer = Outcome(() =>
        {
            message.WriteTo(output);
            return Hex.Format(output.WrittenSpan.ToArray());
        });
        return output.WrittenCount > 0 && answer.StartsWith("error") ? "a failed WriteTo wrote bytes" : answer;
    }

    static string Agreed(string first, string second) => first == second ? first : "two ways disagree: " + first + " and " + second;

    static string Outcome(Func<string> attempt)
    {
        try
        {
            return "ok " + attempt();
        }
        catch (WireException e)
        {
            return Describe(e);
        }
    }

    public static string Describe(WireException e) => "error " + e.Cause + " " + Uri.EscapeDataString(e.Field) + " " + e.Offset;

    static object? Call(IMessage message, string method, object argument)
    {
        try
        {
            return message.GetType().GetMethod(method)!.Invoke(message, new[] { argument });
        }
        catch (TargetInvocationException e)
        {
            ExceptionDispatchInfo.Throw(e.InnerException!);
            throw;
        }
    }
}

static class Names
{
    static readonly Type[] All = typeof(Names).Assembly.GetTypes();

    // A type's C# name may have gained a capital, and a number or underscores, or for an enum's wrapper, Variant.
    public static string Plain(Type type) => type.Name.Replace("Variant", "").TrimEnd('_').TrimEnd("0123456789".ToCharArray());

    public static Type Find(Type implemented, string goName) =>
        All.FirstOrDefault(t => implemented.IsAssignableFrom(t) && t.Name == goName) ??
        All.First(t => implemented.IsAssignableFrom(t) && Plain(t).Equals(goName, StringComparison.OrdinalIgnoreCase));

    public static FieldInfo[] Fields(Type type) => type.GetFields(BindingFlags.Public | BindingFlags.Instance);
}

static class Hex
{
    public static string Format(byte[] bytes, char tag = 'b') => tag + BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

    public static byte[] Parse(string word) =>
        Enumerable.Range(0, word.Length / 2).Select(i => (byte)(Uri.FromHex(word[1 + 2 * i]) << 4 | Uri.FromHex(word[2 + 2 * i]))).ToArray();
}
