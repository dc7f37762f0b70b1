#nullable enable
#if UNITY_WEBGL && !UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.IO;
    using static Jslib;

    /// <summary>
    /// The browser's WebSocket, through Gamewire.jslib. WebGL has no threads,
    /// so Poll asks for what has arrived. Nothing calls back into C#.
    /// </summary>
    internal sealed class BrowserTransport : IResumableTransport
    {
        const int Connecting = 0, Connected = 1, NormalClosure = 1000;

        readonly string url;
        readonly byte[] input = new byte[64 << 10];
        readonly MessageBuffer output = new MessageBuffer(); // only an array can be passed without unsafe code
        ITransportLink? link;                                // null once closed
        int socket;
        bool hasOpened;

        public BrowserTransport(string url) => this.url = url;

        public long Queued => GamewireQueued(socket);

        public ITransport Redial() => new BrowserTransport(url);

        public void Open(ITransportLink link)
        {
            socket = GamewireOpen(url);
            if (socket == 0) throw new IOException("the browser refused the URL; a page on https:// may connect only to wss://");
            this.link = link;
        }

        public void Send(ReadOnlySpan<byte> bytes)
        {
            output.Length = 0;
            output.Append(bytes);
            GamewireSend(socket, output.Array, output.Length);
        }

        // Any call of the link may close this transport.
        public void Poll()
        {
            int state = GamewireState(socket);
            if (state == Connected && !hasOpened)
            {
                hasOpened = true;
                link?.Opened();
            }
            while (link is { IsFull: false })
            {
                int count = GamewireReceive(socket, input, input.Length);
                if (count > 0) link.Receive(new ReadOnlySpan<byte>(input, 0, count));
                else if (state is Connecting or Connected) return;
                else link.Ended(state == NormalClosure ? null : new IOException("the WebSocket closed with code " + state + "; the browser's console may say why"));
            }
        }

        // A browser always sends what is queued first. Nobody polls any more, so there is no waiting for that.
        public void Close(bool flush)
        {
            GamewireClose(socket);
            link?.Ended(null);
            link = null;
        }
    }
}
#endif
