#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.IO;
    using System.Net;
    using System.Net.Sockets;
    using System.Threading;

    /// <summary>A TCP socket, with or without TLS.</summary>
    internal sealed class TcpChannel : IChannel
    {
        readonly Socket socket;
        readonly Stream stream;

        /// <summary>Takes over a connected socket. wrap puts TLS on its stream, or returns that as it is.</summary>
        public TcpChannel(Socket socket, Func<Stream, Stream> wrap, CancellationToken abort)
        {
            this.socket = socket;
            abort.Register(socket.Close);
            try
            {
                socket.NoDelay = true;
                stream = wrap(new NetworkStream(socket));
            }
            catch (Exception)
            {
                socket.Close();
                throw;
            }
        }

        public IPAddress[] ServerAddresses => new[] { ((IPEndPoint)socket.RemoteEndPoint!).Address };

        public int Read(byte[] buffer) => stream.Read(buffer, 0, buffer.Length);

        public void Write(byte[] bytes, int count) => stream.Write(bytes, 0, count);

        public void EndWriting() => socket.Shutdown(SocketShutdown.Send);

        public void Dispose()
        {
            using (socket) stream.Dispose();
        }
    }
}
#endif
