#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.Diagnostics;
    using System.IO;
    using System.Net;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>A connection whose calls block. One thread reads it while another writes.</summary>
    internal interface IChannel : IDisposable
    {
        IPAddress[] ServerAddresses { get; }

        /// <summary>Returns 0 once the server has closed in order.</summary>
        int Read(byte[] buffer);

        void Write(byte[] bytes, int count);

        /// <summary>Tells the server that no more will come.</summary>
        void EndWriting();
    }

    /// <summary>
    /// Reads and writes a channel on two background threads of its own, so it keeps the
    /// connection alive, and dials again, while the main thread loads a scene.
    /// </summary>
    internal sealed class ThreadedTransport : IResumableTransport, IAddressedTransport
    {
        const int ReadSize = 64 << 10;
        const int PauseMillis = 5;

        // A server reads each player at a limited rate, so a full queue and the systems' buffers can take it
        // a minute. Closing the socket sooner would turn its next Ping into a reset, which destroys the
        // rest. So a flush goes on while the server shows signs of life, up to a limit. Tests shorten these.
        internal int SilenceMillis = 10_000, LongestFlushMillis = 120_000;

        readonly Func<CancellationToken, IChannel> connect;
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

        /// <summary>The token that connect is given must interrupt it, and later the calls of its channel.</summary>
        public ThreadedTransport(Func<CancellationToken, IChannel> connect) => this.connect = connect;

        public long Queued => Volatile.Read(ref queued);

        public IPAddress[] ServerAddresses { get; private set; } = Array.Empty<IPAddress>();

        public ITransport Redial() => new ThreadedTransport(connect);

        public void Open(ITransportLink link)
        {
            lock (gate)
            {
                if (opened) throw new InvalidOperationException("a transport connects only once; make a new one");
                opened = true;
                owner = (link as Link.Attachment)?.Link;
            }
            Background.Start("gamewire writer", () =>
            {
                Run(link);
                RedialWithoutPoll(link);
            });
        }

        public void Send(ReadOnlySpan<byte> bytes)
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

        public void Poll()
        {
        }

        public void Close(bool flush)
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

        /// <summary>Waits for this socket, and then for the connection, which may have gone on over others.</summary>
        public async Task ConfirmDelivery()
        {
            await socketClosed.Task.ConfigureAwait(false);
            if (owner != null) await owner.Completion.ConfigureAwait(false);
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
                using IChannel channel = connect(abort.Token);
                ServerAddresses = channel.ServerAddresses;
                link.Opened();
                Thread reader = StartReader(channel, link) ?? throw new OperationCanceledException();
                WriteAll(channel, link);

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

        // If the socket was a session's, the game may not poll for a long time, so this thread keeps the time for its tries.
        static void RedialWithoutPoll(ITransportLink link)
        {
            for (int wait = link.KeepAlive(); wait != int.MaxValue; wait = link.KeepAlive()) Thread.Sleep(wait);
        }

        // Returns null after a Close. The program may be exiting, and with no Welcome yet the game has sent nothing to deliver.
        Thread? StartReader(IChannel channel, ITransportLink link)
        {
            lock (gate) return closing ? null : Background.Start("gamewire reader", () => ReadAll(channel, link));
        }

        void ReadAll(IChannel channel, ITransportLink link)
        {
            Exception? failure = null;
            try
            {
                byte[] buffer = new byte[ReadSize];
                while (true)
                {
                    int count = channel.Read(buffer);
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

        void WriteAll(IChannel channel, ITransportLink link)
        {
            try
            {
                // All that is queued goes in one Write, since on Mono each call of an SslStream makes 32 KB of garbage.
                var batch = new MessageBuffer();
                while (TakeQueue(ref batch, link.KeepAlive()))
                {
                    if (batch.Length > 0) channel.Write(batch.Array, batch.Length);
                    NoteProgress();
                }
                wroteAll = true;
                channel.EndWriting();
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
#endif
