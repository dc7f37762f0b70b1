#nullable enable
namespace Wire
{
    using System;
    using System.Threading;
    using System.Threading.Tasks;
    using Wire.Runtime;

    /// <summary>
    /// One connection to a Go server of package peer. Register handlers, call ConnectAsync once,
    /// and call Poll in every frame. Handlers run and tasks complete within Poll, so never block
    /// its thread on one of these tasks. Once connected, any thread may send and call. Dispose
    /// works on any thread at any time. If the server allows it, the client replaces a broken socket
    /// by itself. Once it has raised Closed, make a new client.
    /// </summary>
    public sealed partial class Client : IDisposable
    {
        static readonly TimeSpan DefaultCallTimeout = TimeSpan.FromSeconds(30);

        internal readonly Link Link;
        internal readonly PendingCalls Calls = new PendingCalls();

        readonly ProtocolInfo protocol;
        readonly TaskCompletionSource<bool> connecting = new TaskCompletionSource<bool>();
        CancellationToken cancelConnecting;
        volatile bool started, accepted, reconnecting;

        // Why the connection ended, once Poll or Dispose has said so. The link may know earlier,
        // but the game must first get the messages that came before the end.
        ClientException? end;

        /// <summary>Makes a client of the protocol that wiregen wrote as Protocol.Instance.</summary>
        public Client(ProtocolInfo protocol)
        {
            this.protocol = protocol ?? throw new ArgumentNullException(nameof(protocol));
            Link = new Link(protocol);
        }

        /// <summary>Raised once, by Poll, after the last message. A failure to connect raises it, and also fails the task of ConnectAsync.</summary>
        public event Action<ClientException>? Closed;

        /// <summary>Raised by Poll with the new value of <see cref="Reconnecting"/>. If the session ends meanwhile, it is raised with false before Closed.</summary>
        public event Action<bool>? ReconnectingChanged;

        /// <summary>
        /// Whether the socket has broken, and the client is dialling again. IsConnected stays true, and
        /// what is sent meanwhile arrives once the session has resumed. Only Poll and Dispose change it.
        /// </summary>
        public bool Reconnecting => reconnecting && End == null;

        /// <summary>
        /// What the server's join is given, such as a token, of at most 8 KiB. Set it before connecting.
        /// If join refuses it, connecting fails with <see cref="Reason.Kicked"/>.
        /// </summary>
        public byte[] Credentials
        {
            get => (byte[])Link.Credentials.Clone();
            set
            {
                RequireNotStarted();
                if (value == null) throw new ArgumentNullException(nameof(value));
                if (value.Length > Control.MaxCredentialsSize) throw new ArgumentException("the credentials have " + value.Length + " bytes, and may have " + Control.MaxCredentialsSize, nameof(value));
                Link.Credentials = (byte[])value.Clone();
            }
        }

        /// <summary>
        /// Completes, without Poll, once the connection and its last socket have ended. A program that
        /// exits right after Dispose waits for this, so that its last messages arrive. It fails with a
        /// <see cref="ClientException"/> if they may not have, unless Poll has reported the end already.
        /// </summary>
        /// <remarks>
        /// It usually takes one round trip. It gives up on a server that is silent for 10 seconds, and on one
        /// that has not read everything after two minutes. In WebGL the browser delivers, and this does not wait.
        /// </remarks>
        public Task Completion => Link.Completion;

        /// <summary>Whether Send may be called. Only Poll and Dispose change it, so after you check it Send will not find the connection ended.</summary>
        public bool IsConnected => accepted && End == null;

        /// <summary>The smoothed round-trip time, which the server measures. It is zero for the first round trip or two.</summary>
        public TimeSpan RoundTripTime => Link.RoundTripTime;

        /// <summary>How many messages had no handler, or a value that this version cannot hold, as when the server has a newer version of the protocol.</summary>
        public long Skipped => Link.Skipped;

        /// <summary>
        /// The limit on a message from the server. By default it is 1 MiB, and rises on connecting to the
        /// most that the server may send. To keep a limit of your own, set it before connecting.
        /// </summary>
        public int MaxReadSize
        {
            get => Link.ReadLimit;
            set
            {
                RequireNotStarted();
                if (value <= 0) throw new ArgumentOutOfRangeException(nameof(value), "the limit must be positive");
                Link.FixReadLimit(value);
            }
        }

        ClientException? End => Volatile.Read(ref end);

        /// <summary>Passes each T to handler as a new object, which the handler may keep.</summary>
        public void On<T>(Action<T> handler) where T : class, IOneWayMessage => AddHandler(handler, reuse: false);

        /// <summary>
        /// Like On, but makes no garbage: every T is read into the same object. The next one
        /// overwrites it, with its lists and nested objects, so copy what you need before you return.
        /// </summary>
        public void OnBorrowed<T>(Action<T> handler) where T : class, IOneWayMessage => AddHandler(handler, reuse: true);

        /// <summary>
        /// Connects to tcp://host:port or tls://host:port, or to a WebSocket at ws:// or wss://. WebGL has only
        /// the last two. The task completes once the server has accepted the credentials and this version
        /// of the protocol, or fails with a <see cref="ClientException"/>, after 10 seconds at most.
        /// </summary>
        /// <exception cref="ArgumentException">The URL is not one of those.</exception>
        public Task ConnectAsync(string url, CancellationToken cancellation = default) => ConnectAsync(Transports.For(url), cancellation);

        /// <summary>Like connecting to a URL, but takes over a transport. The session can resume if that is an <see cref="IResumableTransport"/>.</summary>
        public Task ConnectAsync(ITransport transport, CancellationToken cancellation = default)
        {
            if (transport == null) throw new ArgumentNullException(nameof(transport));
            if (started || End != null) throw new InvalidOperationException("a Client connects only once, and not after Dispose; make a new one");
            cancelConnecting = cancellation;
            started = true;

            // A cancelled attempt opens the transport too, so that it is always closed and can free what it holds.
            Link.Start(transport);
            if (cancellation.IsCancellationRequested) Dispose();

            // A Dispose on another thread may have run too early to see this task.
            if (End is ClientException cause) FailConnecting(cause);
            return connecting.Task;
        }

        /// <summary>Encodes message and queues it, without blocking or allocating. It keeps nothing of message.</summary>
        /// <exception cref="WireException">The message is invalid or over the server's limit. The connection is unharmed.</exception>
        /// <exception cref="ClientException">Poll has reported the end, or the client is disposed of.</exception>
        public void Send(IOneWayMessage message)
        {
            RequireSendable(message);
            if (End is ClientException cause) throw cause.Copy();
            Link.Send(message);
        }

        /// <summary>Makes a call that times out after 30 seconds.</summary>
        public Task<TReply> CallAsync<TReply>(ICall<TReply> request, CancellationToken cancellation = default) where TReply : class, IMessage =>
            CallAsync(request, DefaultCallTimeout, cancellation);

        /// <summary>
        /// Sends request, and returns its reply, which is yours to keep. The task fails with a
        /// <see cref="ClientException"/>, or with a <see cref="WireException"/> if the request or the reply is
        /// invalid. A call that timed out or was cancelled may still take effect. The timeout may be
        /// Timeout.InfiniteTimeSpan. A call allocates its task and its reply.
        /// </summary>
        public Task<TReply> CallAsync<TReply>(ICall<TReply> request, TimeSpan timeout, CancellationToken cancellation = default)
            where TReply : class, IMessage
        {
            RequireSendable(request);
            bool endless = timeout == Timeout.InfiniteTimeSpan;
            if (timeout < TimeSpan.Zero && !endless) throw new ArgumentOutOfRangeException(nameof(timeout), "the timeout is negative");
            if (cancellation.IsCancellationRequested) return Task.FromCanceled<TReply>(cancellation);

            var call = new PendingCall<TReply>(request.NewReply())
            {
                Deadline = endless ? long.MaxValue : Link.Clock() + (long)Math.Ceiling(timeout.TotalMilliseconds),
                Cancellation = cancellation,
            };

            // The call is added before End is read, so that an end on another thread cannot miss it.
            Calls.Add(call);
            try
            {
                if (End is ClientException cause) Calls.Take(call.Id)?.Fail(cause.Copy());
                else Link.SendCall(call.Id, request);
            }
            catch (WireException error)
            {
                Calls.Take(call.Id)?.Fail(error);
            }
            return call.Task;
        }

        /// <summary>
        /// Ends the connection without blocking. What was sent is still delivered, and
        /// <see cref="Completion"/> says whether it arrived. No further handler starts.
        /// Since nobody may poll again, waiting tasks fail at once, on this thread.
        /// </summary>
        public void Dispose() => Finish(Link.End(ClientException.Local(Reason.Closed, "this side closed the connection")));

        void Finish(ClientException cause)
        {
            if (Interlocked.CompareExchange(ref end, cause, null) != null) return;
            if (started) FailConnecting(cause);
            Calls.FailAll(cause);
        }

        void FailConnecting(ClientException cause)
        {
            if (cancelConnecting.IsCancellationRequested) connecting.TrySetCanceled(cancelConnecting);
            else connecting.TrySetException(cause.Copy());
        }

        void RequireNotStarted()
        {
            if (started) throw new InvalidOperationException("set up a Client before ConnectAsync, so that it misses no message");
        }

        void RequireSendable(IRoutedMessage message)
        {
            if (message == null) throw new ArgumentNullException(nameof(message));
            protocol.RequireMember(message);
            if (!accepted && End == null) throw new InvalidOperationException("the client is not connected yet; await ConnectAsync or check IsConnected");
        }
    }
}
