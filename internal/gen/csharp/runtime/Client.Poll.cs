#nullable enable
namespace Wire
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.ExceptionServices;
    using System.Threading;
    using Wire.Runtime;

    // The half of a client that runs the game's code.
    public sealed partial class Client
    {
        // By Class and then by Flag. A Class with no handler has no array.
        readonly Handler?[]?[] handlers = new Handler?[256][];

        MessageBuffer arrived = new MessageBuffer();
        List<Exception>? thrown;
        int polling;
        bool raisedClosed;

        /// <summary>
        /// Runs the handlers and completes the calls for what has arrived, in order, on this thread.
        /// It never waits. A handler that throws harms neither the connection nor the other messages:
        /// Poll finishes, and then throws that exception, or an AggregateException of several.
        /// </summary>
        public void Poll()
        {
            if (Interlocked.Exchange(ref polling, 1) != 0) throw new InvalidOperationException("Poll is running already, in a handler's caller or on another thread");
            List<Exception>? errors;
            try
            {
                if (started && End == null) Advance();
                if (!raisedClosed && End is ClientException cause) RaiseClosed(cause);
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

        /// <summary>Gives the messages with that header to handler. A control message can have one too.</summary>
        internal void AddHandler(byte messageClass, byte flag, Handler handler)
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
            DeliverAll(arrived.Written);
            if (cause != null) Finish(cause);
            else GiveUp(Calls.TakeDue(now));
        }

        void DeliverAll(Span<byte> messages)
        {
            for (int at = 0, size; at < messages.Length && End == null; at += MessageBuffer.HeaderSize + size)
            {
                size = MessageBuffer.ContentSize(messages.Slice(at));
                byte messageClass = messages[at], flag = messages[at + 1];
                Span<byte> content = messages.Slice(at + MessageBuffer.HeaderSize, size);
                Handler? handler = handlers[messageClass]?[flag];
                bool decoded = false;
                try
                {
                    if (handler != null)
                    {
                        handler.Read(content);
                        decoded = true;
                        handler.Run();
                    }
                    else if (messageClass == Control.Class && (ControlFlag)flag is ControlFlag.Reply or ControlFlag.Failure)
                    {
                        Answer((ControlFlag)flag, content);
                    }
                    else
                    {
                        Link.CountSkipped();
                    }
                }
                catch (WireException error) when (!decoded)
                {
                    ClientException cause = ClientException.Local(Reason.Unreadable, error.Message, error);
                    Link.End(cause);
                    Finish(cause);
                }
                catch (Exception error)
                {
                    (thrown ??= new List<Exception>()).Add(error);
                }
            }
        }

        void Answer(ControlFlag flag, Span<byte> content)
        {
            Control answer = Control.Read(flag, content);
            PendingCall? call = Calls.Take(answer.Id);
            if (call == null) return;

            // Whoever cancelled may be gone, such as a destroyed object, and must not go on as if it were not.
            if (call.Cancellation.IsCancellationRequested) call.Cancel();
            else if (flag == ControlFlag.Reply) call.Reply(content.Slice(Control.IdSize));
            else call.Fail(ClientException.Remote(answer.Reason, answer.Text));
        }

        void GiveUp(List<PendingCall>? due)
        {
            if (due == null) return;
            foreach (PendingCall call in due)
            {
                Link.SendControl(ControlFlag.Cancel, call.Id);
                if (call.Cancellation.IsCancellationRequested) call.Cancel();
                else call.TimeOut();
            }
        }

        void RaiseClosed(ClientException cause)
        {
            raisedClosed = true;
            try
            {
                Closed?.Invoke(cause);
            }
            catch (Exception error)
            {
                (thrown ??= new List<Exception>()).Add(error);
            }
        }

        /// <summary>
        /// Handles one kind of message in two steps, since a WireException from Read is the server's
        /// fault and ends the connection, while anything from Run is the game's.
        /// </summary>
        internal abstract class Handler
        {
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

            public override void Read(ReadOnlySpan<byte> content)
            {
                if (create != null) value = (T)create();
                value.ReadFrom(content);
            }

            public override void Run() => handler(value);
        }
    }
}
