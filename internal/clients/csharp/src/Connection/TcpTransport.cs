#nullable enable
namespace Wire
{
    using System;
    using System.Net;
    using System.Net.Security;
    using System.Threading.Tasks;
    using Wire.Runtime;

    /// <summary>
    /// A TCP connection, with or without TLS. It reads and writes on two background threads of
    /// its own, so it keeps the connection alive while the main thread loads a scene. Without TLS it
    /// makes no garbage. With TLS it makes what SslStream does, which on Mono is 32 KB for each read and write.
    /// In WebGL it fails to connect.
    /// </summary>
    public sealed class TcpTransport : IResumableTransport, IAddressedTransport
    {
#if UNITY_WEBGL && !UNITY_EDITOR
        IResumableTransport Inner => throw new PlatformNotSupportedException("a browser has no TCP; in WebGL, connect to a ws:// or wss:// URL");
#else
        internal readonly ThreadedTransport Inner;

        /// <summary>Finds a host's addresses. Tests replace it.</summary>
        internal Func<string, IPAddress[]> Resolve = Dns.GetHostAddresses;
#endif

        /// <summary>
        /// With tls, the server's certificate must be one that the system trusts for host. Pass
        /// checkCertificate to decide for yourself, as when you pin a certificate of your own.
        /// Give host as a name: on a network with only IPv6, Mono cannot reach an IPv4 address.
        /// </summary>
        public TcpTransport(string host, int port, bool tls = false, RemoteCertificateValidationCallback? checkCertificate = null)
        {
            if (string.IsNullOrEmpty(host)) throw new ArgumentException("the host is empty", nameof(host));
            if (port < 1 || port > 65535) throw new ArgumentOutOfRangeException(nameof(port), "a port is from 1 to 65535");
            if (checkCertificate != null && !tls) throw new ArgumentException("there is no certificate to check without tls: true", nameof(checkCertificate));
#if !UNITY_WEBGL || UNITY_EDITOR
            Inner = new ThreadedTransport(abort => new TcpChannel(
                Dialer.Connect(Resolve(host), port, abort), plain => tls ? Tls.Secure(plain, host, checkCertificate) : plain, abort));
#endif
        }

        /// <summary>The <see cref="Client.Completion"/> of the client that takes this transport. It never completes if none does.</summary>
#if UNITY_WEBGL && !UNITY_EDITOR
        public Task Completion => Task.CompletedTask;
#else
        public Task Completion => Inner.ConfirmDelivery();
#endif

        long ITransport.Queued => Inner.Queued;

        IPAddress[] IAddressedTransport.ServerAddresses => ((IAddressedTransport)Inner).ServerAddresses;

        ITransport IResumableTransport.Redial() => Inner.Redial();

        void ITransport.Open(ITransportLink link) => Inner.Open(link);

        void ITransport.Send(ReadOnlySpan<byte> bytes) => Inner.Send(bytes);

        void ITransport.Poll() => Inner.Poll();

        void ITransport.Close(bool flush) => Inner.Close(flush);
    }
}
