// The C# client's runner for the script of cases in stream/peer. The commands and events are
// described in script_test.go there. It is a game loop that polls about every millisecond.
// With RUNNER_TRANSPORT=threadless it uses a transport that has no thread, as a game's own may.
// Compiled with UNITY_WEBGL, it uses the browser's: see ../WebGL.
#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Wire;

sealed class Runner
{
    static readonly bool threadless = Environment.GetEnvironmentVariable("RUNNER_TRANSPORT") == "threadless";
    static readonly int loopThread = Environment.CurrentManagedThreadId;

    static readonly Dictionary<Reason, string> causes = new Dictionary<Reason, string>
    {
        [Reason.Kicked] = "kicked", [Reason.Idle] = "idle", [Reason.Shutdown] = "shutdown", [Reason.Incompatible] = "incompatible",
        [Reason.BadMessage] = "bad-message", [Reason.InternalError] = "internal", [Reason.Refused] = "refused",
        [Reason.NoHandler] = "no-handler", [Reason.Busy] = "busy", [Reason.Expired] = "expired", [Reason.Lost] = "lost", [Reason.Closed] = "closed",
        [Reason.Timeout] = "timeout", [Reason.Unreadable] = "bad-bytes", [Reason.TooLarge] = "too-large", [Reason.Overflow] = "overflow",
    };

    readonly Dictionary<string, CancellationTokenSource> cancels = new Dictionary<string, CancellationTokenSource>();
    Client? client;
    byte[] credentials = Array.Empty<byte>();
    int version;
    bool floods, mustDeliver;

    static void Main()
    {
        var commands = new BlockingCollection<string>();
        new Thread(() =>
        {
            while (Console.ReadLine() is string line) commands.Add(line);
            commands.CompleteAdding();
        }).Start();

#if UNITY_WEBGL
        Print("ready ws stream-only");
#else
        Print(threadless ? "ready tcp" : "ready tcp tls ws threaded");
#endif
        var runner = new Runner();
        while (!commands.IsCompleted)
        {
            if (commands.TryTake(out string? command, 1)) runner.Obey(command.Split(' '));
            for (int i = 0; i < 4 && runner.floods; i++) runner.floods = runner.Send(runner.Note(new string('x', 1000))) == null;
            runner.client?.Poll();
        }
        runner.Finish();
        if (Type.GetType("Mono.Runtime") != null) ExitAtOnce(0);
    }

    // While Mono shuts down its thread pool, it now and then crashes or hangs. All that is ours has ended by then.
    [DllImport("libc.so.6", EntryPoint = "_exit")]
    static extern void ExitAtOnce(int status);

    // Every case thus checks that Completion ends.
    void Finish()
    {
        client?.Dispose();
        try
        {
            client?.Completion.GetAwaiter().GetResult();
        }
        catch (ClientException) when (!mustDeliver)
        {
            // Most cases stop their server first.
        }
    }

    void Obey(string[] words)
    {
        switch (words[0])
        {
            case "credentials":
                credentials = Encoding.UTF8.GetBytes(ParseText(words[1]));
                break;
            case "state":
                Print("state", client!.Reconnecting ? "reconnecting" : "connected");
                break;
            case "connect":
                Connect(int.Parse(words[1]), new Uri(words[2]), words[3]);
                break;
            case "note":
            case "wave":
                Exception? unsent = Send(words[0] == "wave" ? new V2.Wave() : Note(ParseText(words[1])));
                if (unsent != null) Print("unsent", Describe(unsent).Split(' ')[0]);
                break;
            case "echo":
            case "shout":
                Call(words[0], words[1], ParseText(words[2]), TimeSpan.FromMilliseconds(int.Parse(words[3])));
                break;
            case "cancel":
                cancels[words[1]].Cancel();
                break;
            case "burst":
                IOneWayMessage note = Note(ParseText(words[2]));
                for (int i = int.Parse(words[1]); i > 0; i--) client!.Send(note);
                mustDeliver = true;
                break;
            case "flood":
                floods = true;
                break;
            case "stall":
                Thread.Sleep(int.Parse(words[1]));
                Print("resumed");
                break;
            case "stats":
                Print("stats", client!.RoundTripTime.Ticks / 10, client.Skipped);
                break;
            case "aim":
                client!.Send(new V2.Aim { N = uint.Parse(words[1]), Padding = new string('x', int.Parse(words[2])) });
                break;
            case "datagrams":
                Print("datagrams", client!.UsesDatagrams ? "true" : "false", client.DroppedDatagrams);
                break;
            case "input":
                Print("input", client!.LastInput);
                break;
            case "clock":
                Print("clock", client!.ServerTime is DateTime now ? new DateTimeOffset(now).ToUnixTimeMilliseconds() : 0);
                break;
            case "close":
                client!.Dispose();
                break;
            default:
                throw new ArgumentException("unknown command " + words[0]);
        }
    }

    async void Connect(int wanted, Uri url, string pin)
    {
        version = wanted;
        client = new Client(version == 1 ? V1.Protocol.Instance : version == 2 ? V2.Protocol.Instance : V3.Protocol.Instance);
        client.Credentials = credentials;
        if (version == 1) client.On<V1.Note>(note => Print("note", Text(note.Text), 0));
        if (version == 2) client.OnBorrowed<V2.Note>(note => Print("note", Text(note.Text), note.Mood));
        if (version == 2) client.On<V2.Wave>(_ => Print("wave"));
        if (version == 2) client.On<V2.Aim>(aim => Print("aim", aim.N));
        if (version == 2) client.OnSnapshot<V2.Board>(PrintBoard);
        client.Closed += why => Print("closed", Describe(why));
        try
        {
            if (threadless) await client.ConnectAsync(new PolledSocket(url.Host, url.Port));
            else if (url.Scheme != "tls") await client.ConnectAsync(url.OriginalString);
            else await client.ConnectAsync(new TcpTransport(url.Host, url.Port, tls: true, (_, certificate, _, _) => Pin(certificate!.GetRawCertData()) == pin));
            Print("connected");
        }
        catch (ClientException)
        {
            // Closed prints it.
        }
    }

    static void PrintBoard(V2.Board board, EntityKeys came, EntityKeys went) =>
        Print(new[] { "board " + board.Tick }.Concat(board.Pieces.Select(piece => piece.ID + "=" + piece.X))
            .Concat(came.Select(piece => "+" + piece.Key)).Concat(went.Select(piece => "-" + piece.Key)).ToArray<object>());

    IOneWayMessage Note(string text) => version == 2 ? new V2.Note { Text = text, Mood = 7 } : new V1.Note { Text = text };

    Exception? Send(IOneWayMessage message)
    {
        try
        {
            client!.Send(message);
            return null;
        }
        catch (Exception error) when (error is ClientException or WireException)
        {
            return error;
        }
    }

    async void Call(string name, string tag, string text, TimeSpan timeout)
    {
        CancellationToken cancellation = (cancels[tag] = new CancellationTokenSource()).Token;
        try
        {
            string reply = name == "shout" ? (await client!.CallAsync(new V2.Shout { Text = text }, timeout, cancellation)).Text
                : version == 2 ? (await client!.CallAsync(new V2.Echo { Text = text }, timeout, cancellation)).Text
                : (await client!.CallAsync(new V1.Echo { Text = text }, timeout, cancellation)).Text;
            Print("reply", tag, Text(reply));
        }
        catch (Exception error)
        {
            Print("failed", tag, Describe(error));
        }
    }

    static string Describe(Exception error) => error switch
    {
        ClientException e => (causes.TryGetValue(e.Reason, out string? cause) ? cause : "unknown") + " " + Text(e.Text),
        WireException e => e.Cause == Cause.TooLarge ? "too-large s" : "bad-bytes s",
        TaskCanceledException => "cancelled s",
        _ => error.ToString(),
    };

    // Every event must come on the game's thread, so one that does not is spoilt.
    static void Print(params object[] words) =>
        Console.WriteLine((Environment.CurrentManagedThreadId == loopThread ? "" : "on-another-thread ") + string.Join(" ", words));

    static string Pin(byte[] certificate)
    {
        using var sha = SHA256.Create();
        return Hex(sha.ComputeHash(certificate));
    }

    static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

    static string Text(string text) => "s" + Hex(Encoding.UTF8.GetBytes(text));

    static string ParseText(string word) =>
        Encoding.UTF8.GetString(Enumerable.Range(0, word.Length / 2).Select(i => Convert.ToByte(word.Substring(1 + 2 * i, 2), 16)).ToArray());
}
