#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.IO;
    using System.Net;
    using System.Net.Sockets;
    using System.Net.WebSockets;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>A WebSocket outside a browser. The boundaries of its messages mean nothing.</summary>
    internal sealed class WebSocketChannel : IChannel
    {
        readonly ClientWebSocket socket = new ClientWebSocket();

        public WebSocketChannel(Uri url, CancellationToken abort)
        {
            try
            {
                socket.Options.KeepAliveInterval = TimeSpan.Zero; // the server's Pings do that
                Wait(socket.ConnectAsync(url, abort));
            }
            catch (Exception)
            {
                socket.Dispose();
                throw;
            }
            abort.Register(socket.Abort);
            ServerAddresses = Resolve(url);
        }

        public IPAddress[] ServerAddresses { get; }

        public int Read(byte[] buffer)
        {
            while (true)
            {
                WebSocketReceiveResult result = socket.ReceiveAsync(new ArraySegment<byte>(buffer), default).GetAwaiter().GetResult();
                if (result.MessageType == WebSocketMessageType.Text) throw new IOException("the server sent a text message on the WebSocket");
                if (result.Count > 0) return result.Count;
                if (result.CloseStatus == WebSocketCloseStatus.NormalClosure) return 0;
                if (result.CloseStatus != null) throw new IOException("the WebSocket closed with code " + (int)result.CloseStatus);
            }
        }

        public void Write(byte[] bytes, int count) =>
            Wait(socket.SendAsync(new ArraySegment<byte>(bytes, 0, count), WebSocketMessageType.Binary, endOfMessage: true, default));

        public void EndWriting() => Wait(socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", default));

        public void Dispose() => socket.Dispose();

        // A ClientWebSocket does not say which address it has connected to, so the name is looked up again.
        static IPAddress[] Resolve(Uri url)
        {
            try
            {
                return Dns.GetHostAddresses(url.IdnHost);
            }
            catch (Exception error) when (error is SocketException or ArgumentException)
            {
                return Array.Empty<IPAddress>(); // only a proxy knows the name
            }
        }

        static void Wait(Task task) => task.GetAwaiter().GetResult();
    }
}
#endif
