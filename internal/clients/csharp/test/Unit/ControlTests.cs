// The vectors of testdata/control.json.
#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Wire;
using Wire.Runtime;
using static FakeServer;
using static Harness;

static class ControlTests
{
    static readonly ControlFlag[] FromClient =
    {
        ControlFlag.Hello, ControlFlag.Fingerprint, ControlFlag.Pong, ControlFlag.Call, ControlFlag.Cancel,
        ControlFlag.Acknowledge, ControlFlag.Resume, ControlFlag.Leave,
    };

    public static void WritesWhatAClientSends()
    {
        foreach (Dictionary<string, string> row in Rows(fromClient: true, "valid"))
        {
            Equal(row["hex"], ToHex(FlagOf(row) == ControlFlag.Leave ? Control.Leave : Write(row)));
        }
    }

    public static void ReadsWhatAServerSends()
    {
        foreach (Dictionary<string, string> row in Rows(fromClient: false, "valid", "decode_only"))
        {
            Control c = Read(row);
            var fields = new Dictionary<string, object>
            {
                ["version"] = c.Version, ["limit"] = c.SizeLimit, ["interval"] = c.IntervalMillis, ["patience"] = c.Patience,
                ["stamp"] = c.Stamp, ["rtt"] = c.RoundTripMicros, ["id"] = c.Id, ["reason"] = (int)c.Reason, ["text"] = c.Text,
                ["sendLimit"] = c.SendLimit, ["window"] = c.WindowMillis, ["secret"] = ToHex(c.Secret), ["received"] = c.Received + "",
            };
            foreach (string key in fields.Keys.Where(row.ContainsKey)) Equal(row[key], fields[key].ToString());
            if (row.ContainsKey("content")) Equal(row["content"], ToHex(Hex(row["hex"]).AsSpan(MessageBuffer.HeaderSize + Control.IdSize)));
        }
    }

    public static void BadControlMessagesEndTheConnection()
    {
        foreach (Dictionary<string, string> row in Rows(fromClient: false, "invalid"))
        {
            var server = new FakeServer();
            if (FlagOf(row) == ControlFlag.Welcome) server.Client.ConnectAsync(server);
            else server.Connect();
            server.Deliver(Hex(row["hex"]));
            var error = (WireException)server.EndedWith(Reason.Unreadable).InnerException!;
            Equal(row["error"], error.Cause.ToString().ToLowerInvariant());
        }
    }

    public static void WhatOnlyAClientSendsIsSkipped()
    {
        FakeServer server = new FakeServer().Connect();
        byte[][] messages = Rows(fromClient: true, "valid", "invalid").Select(row => Hex(row["hex"])).Append(Welcome()).ToArray();
        server.Deliver(messages);
        Equal((messages.LongLength, true), (server.Client.Skipped, server.Client.IsConnected));
    }

    static ReadOnlySpan<byte> Write(Dictionary<string, string> row)
    {
        var output = new MessageBuffer();
        uint NumberOf(string key) => uint.Parse(row[key]);
        switch (FlagOf(row))
        {
            case ControlFlag.Hello:
                byte[] credentials = Encoding.UTF8.GetBytes(row.GetValueOrDefault("credentials", ""));
                Control.WriteHello(output, (byte)NumberOf("version"), Hex(row["digest"]), row.ContainsKey("features") ? NumberOf("features") : 0, credentials);
                break;
            case ControlFlag.Fingerprint:
                Control.WriteFingerprint(output, Hex(row["content"]));
                break;
            case ControlFlag.Call:
                Control.WriteCall(output, NumberOf("id"), new RawRequest(row));
                break;
            case ControlFlag.Acknowledge:
                Control.WriteAcknowledge(output, (byte)NumberOf("route.class"), (byte)NumberOf("route.flag"), NumberOf("id"));
                break;
            case ControlFlag.Resume:
                Control.WriteResume(output, Hex(row["secret"]), NumberOf("received"));
                break;
            case ControlFlag.Pong:
                Control.WritePong(output, NumberOf("stamp"), row.ContainsKey("received") ? NumberOf("received") : null);
                break;
            default:
                Control.WriteNumber(output, FlagOf(row), NumberOf("id"));
                break;
        }
        return output.Finish();
    }

    static ControlFlag FlagOf(Dictionary<string, string> row) => (ControlFlag)byte.Parse(row["flag"]);

    static Control Read(Dictionary<string, string> row) => Control.Read(FlagOf(row), Hex(row["hex"]).AsSpan(MessageBuffer.HeaderSize));

    static Dictionary<string, string>[] Rows(bool fromClient, params string[] sections)
    {
        Dictionary<string, string>[] rows = Vectors("control.tsv")
            .Where(row => sections.Contains(row["section"]) && FromClient.Contains(FlagOf(row)) == fromClient)
            .ToArray();
        Equal(true, rows.Length >= 5);
        return rows;
    }

    sealed class RawRequest : IRoutedMessage
    {
        readonly Dictionary<string, string> row;

        public RawRequest(Dictionary<string, string> row) => this.row = row;

        public byte Class => byte.Parse(row["route.class"]);

        public byte Flag => byte.Parse(row["route.flag"]);

        public void ReadFrom(ReadOnlySpan<byte> content) => throw new NotSupportedException();

        public void WriteTo(IBufferWriter<byte> output) => output.Write(Hex(row["content"]));
    }
}
