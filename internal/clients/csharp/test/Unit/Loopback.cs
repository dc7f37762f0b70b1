#nullable enable
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Wire;
using static Harness;

/// <summary>What the tests with real sockets share.</summary>
static class Loopback
{
    public const int PatienceMillis = 30_000;

    public static void Until(Func<bool> done, Client? polled = null)
    {
        for (var waited = Stopwatch.StartNew(); !done(); Thread.Sleep(1))
        {
            AtMost(PatienceMillis, waited.ElapsedMilliseconds);
            polled?.Poll();
        }
    }

    // Linux keeps the first 15 characters of each thread's name.
    public static string[] OurThreads() => Directory.GetDirectories("/proc/self/task").Where(task =>
    {
        try
        {
            return File.ReadAllText(task + "/comm").StartsWith("gamewire ", StringComparison.Ordinal);
        }
        catch (IOException)
        {
            return false; // it has just ended
        }
    }).ToArray();

    public static Socket Bound()
    {
        var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        return socket;
    }

    public static int PortOf(Socket socket) => ((IPEndPoint)socket.LocalEndPoint!).Port;

    /// <summary>A Go server of "ws", or of "tls" with a self-signed certificate. It greets each client with a Welcome, and then echoes.</summary>
    public sealed class EchoServer : IDisposable
    {
        public readonly int Port;
        readonly Process process;

        public EchoServer(string kind)
        {
            process = Process.Start(new ProcessStartInfo(Fixture("csfixtures.exe"), kind)
            {
                UseShellExecute = false,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
            })!;
            Port = int.Parse(process.StandardOutput.ReadLine()!);
        }

        public void Dispose()
        {
            process.StandardInput.Close();
            process.WaitForExit();
            process.Dispose();
        }
    }
}
