#nullable enable
namespace Wire.Runtime
{
    using System;

    internal static class Transports
    {
        /// <summary>Returns the transport for a URL. Its errors do not quote the URL, which may hold a token.</summary>
        public static ITransport For(string url)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out Uri? address) || address.Scheme is not ("tcp" or "tls" or "ws" or "wss"))
            {
                throw new ArgumentException("the URL must be tcp://host:port or tls://host:port, or start with ws:// or wss://", nameof(url));
            }
            if (address.Scheme is "tcp" or "tls")
            {
                if (address.Port < 1) throw new ArgumentException("the URL needs a port, as in " + address.Scheme + "://example.com:7777", nameof(url));
                return new TcpTransport(address.IdnHost, address.Port, tls: address.Scheme == "tls");
            }
#if UNITY_WEBGL && !UNITY_EDITOR
            return new BrowserTransport(address.AbsoluteUri);
#else
            return new ThreadedTransport(abort => new WebSocketChannel(address, abort));
#endif
        }
    }
}
