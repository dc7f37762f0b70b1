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
}
