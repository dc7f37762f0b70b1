#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Game;
using Wire;
using static Harness;

/// <summary>A client on a transport with no thread or socket, whose clock and server the test plays.</summary>
sealed class FakeServer : ITransport
{
    public const int Interval = 100, Patience = 3;

    public readonly Client Client = new Client(Protocol.Instance);
    public readonly List<ClientException> Ends = new List<ClientException>();
    public readonly List<bool> Closes = new List<bool>(); // the flush of each
    public long Now;
    public bool Discards;
    public Action? OnSend, OnClose;
    public ITransportLink Link = null!;

    readonly List<byte> sent = new List<byte>();

    public FakeServer()
    {
        Client.Link.Clock = () => Now;
        Client.Closed += Ends.Add;
    }

    public long Queued { get; set; }

    public static byte[] Hex(string hex) => Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();

    public static string ToHex(ReadOnlySpan<byte> bytes) => BitConverter.ToString(bytes.ToArray()).Replace("-", "").ToLowerInvariant();

    public static byte[] Join(params byte[][] parts) => parts.SelectMany(part => part).ToArray();

    public static byte[] Number(uint n) => BitConverter.GetBytes(n);

    public static byte[] Frame(byte messageClass, byte flag, byte[] content) => Join(new[] { messageClass, flag }, Number((uint)content.Length), content);

    public static byte[] Frame(IRoutedMessage message) => Frame(message.Class, message.Flag, Encode(message));

    public static byte[] Say(string text) => Frame(new Chat { Text = text });

    public static byte[] Welcome(byte version = 1, uint interval = Interval, uint patience = Patience) =>
        Frame(255, 4, Join(new[] { version }, Number(1 << 20), Number(interval), Number(patience)));

    /// <summary>Returns a Welcome that also says how much the server may send.</summary>
    public static byte[] WelcomeSending(uint most) => Frame(255, 4, Join(Welcome().Skip(6).ToArray(), Number(most)));

    public static byte[] Ping(uint stamp) => Frame(255, 6, Join(Number(stamp), Number(31_500)));

    public static byte[] Pong(uint stamp) => Frame(255, 7, Number(stamp));

    public static byte[] Reply(uint id, string text) => Frame(255, 9, Join(Number(id), Encode(new Answer { Text = text })));

    public static byte[] Kick(string text) => Frame(255, 5, Join(new byte[] { 1 }, Encode(new Chat { Text = text })));

    /// <summary>Returns why a task, which must be complete, has failed.</summary>
    public static Reason Failure(Task task) => ((ClientException)task.Exception!.InnerException!).Reason;

    public FakeServer Connect(uint patience = Patience, byte version = 1)
    {
        Task connecting = Client.ConnectAsync(this);
        Deliver(Welcome(version, patience: patience));
        Equal(TaskStatus.RanToCompletion, connecting.Status);
        sent.Clear();
        return this;
    }

    /// <summary>Registers a handler of Chat, and returns the list that it adds to.</summary>
    public List<string> Listen()
    {
        var heard = new List<string>();
        Client.On<Chat>(chat => heard.Add(chat.Text));
        return heard;
    }

    public void Deliver(params byte[][] messages)
    {
        Link.Receive(Join(messages));
        Client.Poll();
    }

    public void PollAfter(long millis)
    {
        Now += millis;
        Client.Poll();
    }

    /// <summary>Checks all that the client has sent since the last check.</summary>
    public void Got(params byte[][] messages)
    {
        Equal(ToHex(Join(messages)), ToHex(sent.ToArray()));
        sent.Clear();
    }

    public void Forget() => sent.Clear();

    /// <summary>Checks that the end was reported once, and the transport closed once.</summary>
    public ClientException EndedWith(Reason reason)
    {
        Equal(reason, Ends.Single().Reason);
        Equal(reason == Reason.Closed, Closes.Single());
        Equal(false, Client.IsConnected);
        return Ends[0];
    }

    void ITransport.Open(ITransportLink link) => (Link = link).Opened();

    void ITransport.Send(ReadOnlySpan<byte> bytes)
    {
        OnSend?.Invoke();
        if (!Discards) sent.AddRange(bytes.ToArray());
    }

    void ITransport.Poll()
    {
    }

    void ITransport.Close(bool flush)
    {
        Closes.Add(flush);
        OnClose?.Invoke();
    }
}
