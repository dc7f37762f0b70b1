#nullable enable
namespace Wire
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Runtime.ExceptionServices;
    using System.Threading;
    using Wire.Runtime;

    // The half of a client that runs the game's code.
    public sealed partial class Client
    {
        // By Class and then by Flag. A Class with no handler has no array.
        readonly Handler?[]?[] handlers = new Handler?[256][];

        MessageBuffer arrived = new MessageBuffer();
        int delivered;           // the bytes of arrived that have been handled
        bool decoding;           // a WireException now is the server's fault, and not a handler's
        Handler? reading;        // of the message that is being decoded
        List<Exception>? thrown; // by the game's code, during this Poll
        int polling;
        bool raisedClosed;

        /// <summary>
        /// Runs the handlers and completes the calls for what has arrived, in order, on this thread.
        /// It never waits, and makes no garbage of its own. A handler that throws
        /// harms neither the connection nor the other messages: Poll finishes, and then throws that
        /// exception, or an AggregateException of several.
        /// </summary>
        public void Poll()
        {
            if (Interlocked.Exchange(ref polling, 1) != 0) throw new InvalidOperationException("Poll is running already, in a handler's caller or on another thread");
            List<Exception>? errors;
            try
            {
                if (started && End == null) Advance();
                RaiseEvents();
            }
            finally
            {
                (errors, thrown) = (thrown, null);
                Volatile.Write(ref polling, 0);
            }
            if (errors == null) return;
            if (errors.Count == 1) ExceptionDispatchInfo.Capture(errors[0]).Throw();
            throw new AggregateException(errors);
        }

        void AddHandler(byte messageClass, byte flag, Handler handler)
        {
            RequireNotStarted();
            ref Handler? slot = ref (handlers[messageClass] ??= new Handler?[256])[flag];
            if (slot != null) throw new InvalidOperationException("the message of class " + messageClass + ", flag " + flag + " has a handler already");
            slot = handler;
        }

        void AddHandler<T>(Action<T> handler, bool reuse) where T : class, IOneWayMessage
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            Func<IRoutedMessage> create = protocol.ConstructorOf(typeof(T));
            var value = (T)create();
            AddHandler(value.Class, value.Flag, new MessageHandler<T>(handler, value, reuse ? null : create));
        }

        void Advance()
        {
            if (!accepted && cancelConnecting.IsCancellationRequested)
            {
                Dispose();
                return;
            }

            // The time is read first, so that no call times out while its answer waits behind a slow handler.
            long now = Link.Clock();
            Link.Poll();
            ClientException? cause = Link.TakeInbox(ref arrived, out bool welcomed);
            if (welcomed && !accepted)
            {
                accepted = true;
                connecting.TrySetResult(true);
            }
            DeliverAll();
            Link.SendAcksIfDue();
            if (cause != null) Finish(cause);
            else GiveUp(Calls.TakeDue(now));
        }

        // The try blocks are outside the loop over the messages, where they would keep its variables out of registers.
        void DeliverAll()
        {
            for (delivered = 0; delivered < arrived.Length && End == null;)
            {
                try
                {
                    DeliverRest();
                }
                catch (WireException error) when (decoding && error.Cause == Cause.TooLarge && reading?.MaySkip == true)
                {
                    Link.CountSkipped(); // the server's version has a wider varint or a higher max
                }
                catch (WireException error) when (decoding)
                {
                    ClientException cause = ClientException.Local(Reason.Unreadable, error.Message, error);
                    Link.End(cause);
                    Finish(cause);
                }
                catch (Exception error)
                {
                    ThrowAfterPoll(error);
                }
            }
        }

        void DeliverRest()
        {
            for (Span<byte> messages = arrived.Written; delivered < messages.Length && End == null;)
            {
                int at = delivered, start = at + MessageBuffer.HeaderSize, size = MessageBuffer.ContentSize(messages, at);
                byte messageClass = messages[at], flag = messages[at + 1];
                delivered = start + size;
                decoding = true;
                if (handlers[messageClass]?[flag] is Handler handler) Handle(handler, new ReadOnlySpan<byte>(arrived.Array, start, size));
                else if (messageClass == Control.Class) HandleControl((ControlFlag)flag, messages.Slice(start, size));
                else Link.CountSkipped();
            }
        }

        [MethodImpl(Bytes.Inline)]
        void Handle(Handler handler, ReadOnlySpan<byte> content)
        {
            reading = handler;
            handler.Read(content);
            decoding = false;
            handler.Run();
        }

        void HandleControl(ControlFlag flag, Span<byte> content)
        {
            reading = null;
            switch (flag)
            {
                case ControlFlag.Reply or ControlFlag.Failure:
                    Answer(flag, content);
                    break;
                case ControlFlag.Arrived: // its content is whole messages, which are handled next
                    datagramEnd = delivered;
                    delivered -= content.Length;
                    datagramStart = delivered - MessageBuffer.HeaderSize;
                    break;
                case ControlFlag.After:
                    KeepDatagramIfEarly(content);
                    break;
                default:
                    Unwrap(flag, content);
                    break;
            }
        }

        void Answer(ControlFlag flag, Span<byte> content)
        {
            Control answer = Control.Read(flag, content);
            PendingCall? call = Calls.Take(answer.Id);
            if (flag == ControlFlag.Reply) call?.Reply(content.Slice(Control.IdSize));
            else call?.Fail(ClientException.Remote(answer.Reason, answer.Text));
        }

        void GiveUp(List<PendingCall>? due)
        {
            if (due == null) return;
            foreach (PendingCall call in due)
            {
                Link.SendControl(ControlFlag.Cancel, call.Id);
                call.TimeOut();
            }
        }

        void RaiseEvents()
        {
            if (reconnecting != Link.IsReconnecting)
            {
                reconnecting = !reconnecting;
                Raise(ReconnectingChanged, reconnecting);
            }

            // A handler of that event may have just disposed of the client. Then the next Poll goes on.
            if (raisedClosed || reconnecting || End is not ClientException cause) return;
            raisedClosed = true;
            Raise(Closed, cause);
        }

        void Raise<T>(Action<T>? listeners, T value)
        {
            try
            {
                listeners?.Invoke(value);
            }
            catch (Exception error)
            {
                ThrowAfterPoll(error);
            }
        }

        void ThrowAfterPoll(Exception error) => (thrown ??= new List<Exception>()).Add(error);

        /// <summary>
        /// Handles one kind of message in two steps, since a WireException from Read is the server's
        /// fault and ends the connection, while anything from Run is the game's.
        /// </summary>
        abstract class Handler
        {
            /// <summary>The order of the last unreliable message that was handled.</summary>
            public uint Order;

            /// <summary>Whether a message with a value that this version cannot hold is only skipped.</summary>
            public virtual bool MaySkip => false;

            /// <summary>Whether this handles snapshots, and has yet to apply the one whose number has those low 15 bits.</summary>
            public virtual bool IsBehind(uint sequence) => false;

            public abstract void Read(ReadOnlySpan<byte> content);

            public abstract void Run();
        }

        sealed class MessageHandler<T> : Handler where T : class, IOneWayMessage
        {
            readonly Action<T> handler;
            readonly Func<IRoutedMessage>? create; // null if the value is reused
            T value;

            public MessageHandler(Action<T> handler, T value, Func<IRoutedMessage>? create) =>
                (this.handler, this.value, this.create) = (handler, value, create);

            public override bool MaySkip => true;

            public override void Read(ReadOnlySpan<byte> content)
            {
                if (create != null) value = (T)create();
                value.ReadFrom(content);
            }

            public override void Run() => handler(value);
        }
    }
}
