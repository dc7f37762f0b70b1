#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>
    /// A call that waits for its answer. The code that awaits it resumes at once when it completes,
    /// so that code runs in order with the handlers of the messages before and after the answer.
    /// </summary>
    /// <remarks>
    /// Once its token is cancelled, a call ends as cancelled whatever else happens. The caller
    /// may be a destroyed object, which must not go on to handle a reply or an error.
    /// </remarks>
    internal abstract class PendingCall
    {
        public uint Id;
        public long Deadline;
        public CancellationToken Cancellation;

        public abstract void Reply(ReadOnlySpan<byte> content);

        public abstract void Fail(Exception error);

        public abstract void TimeOut();
    }

    internal sealed class PendingCall<TReply> : PendingCall where TReply : class, IMessage
    {
        readonly TaskCompletionSource<TReply> result = new TaskCompletionSource<TReply>();
        readonly TReply reply;

        public PendingCall(TReply reply) => this.reply = reply;

        public Task<TReply> Task => result.Task;

        public override void Reply(ReadOnlySpan<byte> content)
        {
            if (EndIfCancelled()) return;
            try
            {
                reply.ReadFrom(content);
            }
            catch (WireException error)
            {
                Fail(error);
                return;
            }
            result.TrySetResult(reply);
        }

        public override void Fail(Exception error)
        {
            if (!EndIfCancelled()) result.TrySetException(error);
        }

        public override void TimeOut() => Fail(ClientException.Local(Reason.Timeout, "no " + typeof(TReply).Name + " came in time"));

        bool EndIfCancelled() => Cancellation.IsCancellationRequested && result.TrySetCanceled(Cancellation);
    }

    /// <summary>A client's unanswered calls. Whoever takes one out completes it, outside the lock.</summary>
    internal sealed class PendingCalls
    {
        readonly Dictionary<uint, PendingCall> waiting = new Dictionary<uint, PendingCall>();

        /// <summary>The ID that was given last. Tests move it to where it wraps.</summary>
        public uint LastId;

        /// <summary>Gives call an ID that is not in use.</summary>
        public void Add(PendingCall call)
        {
            lock (waiting)
            {
                do call.Id = unchecked(++LastId);
                while (!waiting.TryAdd(call.Id, call));
            }
        }

        /// <summary>Returns null if no call has that ID, as when it was given up.</summary>
        public PendingCall? Take(uint id)
        {
            lock (waiting) return waiting.Remove(id, out PendingCall? call) ? call : null;
        }

        /// <summary>Takes the calls that are cancelled or due by that time. It returns null if there is none.</summary>
        public List<PendingCall>? TakeDue(long time)
        {
            List<PendingCall>? due = null;
            lock (waiting)
            {
                foreach (KeyValuePair<uint, PendingCall> entry in waiting)
                {
                    PendingCall call = entry.Value;
                    if (call.Deadline <= time || call.Cancellation.IsCancellationRequested) (due ??= new List<PendingCall>()).Add(call);
                }
                if (due == null) return null;
                foreach (PendingCall call in due) waiting.Remove(call.Id);
            }
            return due;
        }

        public void FailAll(ClientException cause)
        {
            List<PendingCall>? all = TakeDue(long.MaxValue);
            if (all == null) return;
            foreach (PendingCall call in all) call.Fail(cause.Copy());
        }
    }
}
