// TcpTransport with tls, against a Go server on loopback.
#nullable enable
using System;
using System.Linq;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Wire;
using static Harness;
using static Loopback;

static class TlsTests
{
    public static void CertificatesAreCheckedUnlessYouDecide()
    {
        using var server = new EchoServer("tls");
        foreach (bool? verdict in new bool?[] { null, false, true })
        {
            RemoteCertificateValidationCallback? check = verdict == null ? null : (_, _, _, errors) => verdict.Value && errors != SslPolicyErrors.None;
            var transport = new TcpTransport("127.0.0.1", server.Port, tls: true, check);
            using (var client = new Client(Protocol.Instance))
            {
                Task connecting = client.ConnectAsync(transport);
                Until(() => connecting.IsCompleted, client);
                Equal(verdict == true, client.IsConnected);
                if (verdict != true) Equal(true, connecting.Exception!.InnerException!.InnerException is AuthenticationException);
            }
            Equal(true, transport.Completion.Wait(PatienceMillis));
        }
        Throws<ArgumentException>(() => new TcpTransport("127.0.0.1", server.Port, checkCertificate: (_, _, _, _) => true));
    }

    public static void ARefusedCertificateGivesTheCause()
    {
        using var server = new EchoServer("tls");
        bool isMono = Type.GetType("Mono.Runtime") != null;
        Mentions(Refusal(null), isMono ? "certificate is not from an issuer that this system trusts" : "UntrustedRoot");
        Mentions(Refusal((_, _, _, _) => false), isMono ? "checkCertificate refused" : "certificate was rejected");

        static void Mentions(string message, string cause) => Equal(cause, message.Contains(cause) ? cause : message);

        string Refusal(RemoteCertificateValidationCallback? check)
        {
            using var client = new Client(Protocol.Instance);
            Task connecting = client.ConnectAsync(new TcpTransport("127.0.0.1", server.Port, tls: true, check));
            Until(() => connecting.IsCompleted, client);
            return connecting.Exception!.InnerException!.Message;
        }
    }

    public static void SecureUrlsCheckTheCertificate()
    {
        using var server = new EchoServer("tls");
        foreach (string scheme in new[] { "tls", "wss" })
        {
            using var client = new Client(Protocol.Instance);
            Task connecting = client.ConnectAsync(scheme + "://127.0.0.1:" + server.Port);
            Until(() => connecting.IsCompleted, client);
            Exception? error = connecting.Exception;
            while (error is not (null or AuthenticationException)) error = error.InnerException;
            Equal(true, error != null);
        }
    }

    // Mono's SslStream allocates in every Read and Write, so the least possible is one of each for a round trip.
    public static void TlsMakesNoMoreGarbageThanSslStreamAlone()
    {
        using var server = new EchoServer("tls");
        var chat = new Chat { Text = "hello" };
        byte[] message = FakeServer.Frame(chat), input = new byte[1024];
        long alone;
        using (var stream = new SslStream(new TcpClient("127.0.0.1", server.Port) { NoDelay = true }.GetStream(), false, (_, _, _, _) => true))
        {
            stream.AuthenticateAsClient("127.0.0.1");
            Equal(true, stream.Read(input, 0, input.Length) > 0); // the Welcome
            alone = GarbageOfAllThreads(() =>
            {
                stream.Write(message, 0, message.Length);
                Equal(message.Length, stream.Read(input, 0, input.Length));
            });
        }

        using var client = new Client(Protocol.Instance);
        bool heard = false;
        client.OnBorrowed<Chat>(_ => heard = true);
        client.ConnectAsync(new TcpTransport("127.0.0.1", server.Port, tls: true, (_, _, _, _) => true));
        Until(() => client.IsConnected, client);
        long ours = GarbageOfAllThreads(() =>
        {
            heard = false;
            client.Send(chat);
            for (; !heard && client.IsConnected; Thread.Yield()) client.Poll();
        });
        Console.WriteLine("garbage in a round trip with TLS: " + ours + " bytes, and " + alone + " with SslStream alone");
        AtMost(alone + alone / 10 + 256, ours);
    }

    // Returns the bytes that one call allocates. Mono counts only the heap as a whole, and a
    // collection spoils that count, so this is the median of several short runs.
    static long GarbageOfAllThreads(Action action)
    {
        const int Runs = 21, Calls = 10;
        long[] growth = new long[Runs];
        for (int run = 0; run < Runs; run++)
        {
            long before = GC.GetTotalMemory(false);
            for (int call = 0; call < Calls; call++) action();
            growth[run] = GC.GetTotalMemory(false) - before;
        }
        return growth.OrderBy(bytes => bytes).ElementAt(Runs / 2) / Calls;
    }
}
