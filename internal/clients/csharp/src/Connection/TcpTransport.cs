#nullable enable
namespace Wire
{
    using System;
    using System.Diagnostics;
    using System.IO;
    using System.Net;
    using System.Net.Security;
    using System.Net.Sockets;
    using System.Threading;
    using System.Threading.Tasks;
    using Wire.Runtime;

    /// <summary>
    /// One TCP connection, with or without TLS. It reads and writes on two background threads of
    /// its own, so it keeps the connection alive while the main thread loads a scene. Without TLS it
    /// makes no garbage. With TLS it makes what SslStream does, which on Mono is 32 KB for each read and write.
    /// </summary>
    public sealed class TcpTransport : ITransport
    {
        const int ReadSize = 64 << 10;
        const int PauseMillis = 5;

        // A server reads each player at a limited rate, so a full queue and the systems' buffers can take it
        // a minute. Closing the socket sooner would turn its next Ping into a reset, which destroys the
        // rest. So a flush goes on while the server shows signs of life, up to a limit. Tests shorten these.
        internal int SilenceMillis = 10_000, LongestFlushMillis = 120_000;

        /// <summary>Finds a host's addresses. Tests replace it.</summary>
        internal Func<string, IPAddress[]> Resolve = Dns.GetHostAddresses;

        readonly string host;
        readonly int port;
        readonly bool tls;
        readonly RemoteCertificateValidationCallback? checkCertificate;
        readonly TaskCompletionSource<bool> socketClosed = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);

        // Closing the socket is the only way to interrupt a blocked thread. Cancelling this does that.
        readonly CancellationTokenSource abort = new CancellationTokenSource();

        readonly object gate = new object(); // guards the fields below, and wakes the writer
        MessageBuffer queue = new MessageBuffer();
        bool opened, everSent, closing, writerIsWaiting, writerIsDone;
        long queued; // also counts what the writer has taken and not yet written

        Link? owner;                  // it knows whether the last messages arrived
        volatile Stopwatch? flushing; // it runs from a Close that has something to deliver
        volatile bool wroteAll;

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
            (this.host, this.port, this.tls, this.checkCertificate) = (host, port, tls, checkCertificate);
        }

        /// <summary>
        /// Completes, without Poll, once the connection has ended and its socket is closed. A program that
        /// exits right after Client.Dispose waits for this, so that its last messages arrive. It fails with a
        /// <see cref="ClientException"/> if they may not have, unless Poll has reported the end of the
        /// connection already. It never completes if ConnectAsync has not taken the transport.
        /// </summary>
        /// <remarks>
        /// It usually takes one round trip. It gives up on a server that is silent for 10 seconds, and on one
        /// that has not read everything after two minutes.
        /// </remarks>
        public Task Completion => ConfirmDelivery();

        long ITransport.Queued => Volatile.Read(ref queued);

        void ITransport.Open(ITransportLink link)
        {
            lock (gate)
            {
                if (opened) throw new InvalidOperationException("a TcpTransport connects only once; make a new one");
                opened = true;
                owner = link as Link;
            }
            Background.Start("gamewire writer", () => Run(link));
        }

        void ITransport.Send(ReadOnlySpan<byte> bytes)
        {
            lock (gate)
            {
                if (writerIsDone) return;
                everSent = true;
                queue.Append(bytes);
                queued += bytes.Length;
                WakeWriter();
            }
        }

        void ITransport.Poll()
        {
        }

        void ITransport.Close(bool flush)
        {
            lock (gate)
            {
                closing = true;
                WakeWriter();

                // Closing a socket can block, so a timer's thread does it. If nothing was ever
                // sent the transport is still connecting, and has nothing to flush.
                if (flush && everSent) flushing = Stopwatch.StartNew();
                abort.CancelAfter(flushing != null ? SilenceMillis : 0);
            }
        }

        async Task ConfirmDelivery()
        {
            await socketClosed.Task.ConfigureAwait(false);
            if (owner?.UnreportedLoss is ClientException loss) throw loss.Copy();
        }

        // Gives a flush more time, since the server has just sent or taken some bytes.
        void NoteProgress()
        {
            if (flushing == null) return;
            long left = LongestFlushMillis - flushing.ElapsedMilliseconds;
            abort.CancelAfter((int)Math.Clamp(left, 0, SilenceMillis));
        }

        void WakeWriter()
        {
            if (writerIsWaiting) Monitor.Pulse(gate);
            writerIsWaiting = false;
        }

        void Run(ITransportLink link)
        {
            try
            {
                using Socket socket = Dialer.Connect(Resolve(host), port, abort.Token);
                using CancellationTokenRegistration interrupt = abort.Token.Register(socket.Close);
                socket.NoDelay = true;
                var plain = new NetworkStream(socket);
                using Stream stream = tls ? Tls.Secure(plain, host, checkCertificate) : plain;
                link.Opened();
                Thread? reader = StartReader(stream, link);
                if (reader == null) return;
                WriteAll(socket, stream, link);

                // Closing a socket that has unread input resets the connection, and the server may then
                // lose our last messages. So keep reading until the server has closed its side.
                reader.Join();
            }
            catch (Exception error)
            {
                link.Ended(error);
            }
            finally
            {
                socketClosed.SetResult(true);
            }
        }

        // Returns null after a Close. The program may be exiting, and with no Welcome yet the game has sent nothing to deliver.
        Thread? StartReader(Stream stream, ITransportLink link)
        {
            lock (gate) return closing ? null : Background.Start("gamewire reader", () => ReadAll(stream, link));
        }

        void ReadAll(Stream stream, ITransportLink link)
        {
            Exception? failure = null;
            try
            {
                byte[] buffer = new byte[ReadSize];
                while (true)
                {
                    int count = stream.Read(buffer, 0, buffer.Length);
                    if (count == 0) break;
                    NoteProgress();
                    link.Receive(new ReadOnlySpan<byte>(buffer, 0, count));
                    while (link.IsFull) Thread.Sleep(PauseMillis);
                }
            }
            catch (Exception error)
            {
                failure = error;
            }
            link.Ended(flushing == null ? failure : FailureToFlush(failure));
        }

        // Returns null if the server closed in order after our last byte, which shows that it has read them all.
        Exception? FailureToFlush(Exception? readFailure)
        {
            if (abort.IsCancellationRequested) return new TimeoutException("the server did not confirm in time that it has read the last messages");
            if (readFailure == null && !wroteAll) return new IOException("the server closed the connection before the last messages were sent");
            return readFailure;
        }

        void WriteAll(Socket socket, Stream stream, ITransportLink link)
        {
            try
            {
                // All that is queued goes in one Write, since on Mono each call of an SslStream makes 32 KB of garbage.
                var batch = new MessageBuffer();
                while (TakeQueue(ref batch, link.KeepAlive()))
                {
                    if (batch.Length > 0) stream.Write(batch.Array, 0, batch.Length);
                    NoteProgress();
                }
                wroteAll = true;
                socket.Shutdown(SocketShutdown.Send);
            }
            catch (Exception)
            {
                // The reader will meet the same failure and report it. Before that it may read the
                // server's Goodbye, which tells the player more than this error does.
            }
            lock (gate)
            {
                writerIsDone = true;
                queued = 0;
            }
        }

        // Swaps a batch that has been written for the queue, after waiting that long at most for
        // something to send. It returns false once the transport is closing and all is written.
        bool TakeQueue(ref MessageBuffer batch, int waitMillis)
        {
            lock (gate)
            {
                queued -= batch.Length;
                batch.Length = 0;
                if (queue.Length == 0 && !closing)
                {
                    writerIsWaiting = true;
                    Monitor.Wait(gate, waitMillis);
                    writerIsWaiting = false;
                }
                (batch, queue) = (queue, batch);
                return batch.Length > 0 || !closing;
            }
        }
    }
}
