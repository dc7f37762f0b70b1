#nullable enable
namespace Wire.Runtime
{
    using System;

    // A session outlives its sockets. Each side counts the bytes that it has received, and keeps those that
    // it has sent until the other confirms them. On a new socket they exchange their counts, and each sends
    // again what the other lacks. So calls and snapshots see only a pause. Counts are modulo 2^32.
    internal sealed partial class Link
    {
        const int FirstPauseMillis = 250, LongestPauseMillis = 2000, TryMillis = 5000;

        // A try can fail at any moment, so whoever waits to start the next must look this often.
        const int RedialCheckMillis = 20;

        // After this many bytes the client confirms early, so that the server need not keep a second of a download.
        const int ConfirmAfter = 64 << 10;

        // Mono would seed it from the time since the device started, and two clients must not pause alike.
        readonly Random jitter = new Random(Guid.NewGuid().GetHashCode());
        readonly MessageBuffer unconfirmed = new MessageBuffer();
        readonly MessageBuffer answer = new MessageBuffer(); // what has come of the answer to Resume
        IResumableTransport? redialer;                       // null if the game's transport is not one
        byte[]? secret;                                      // null unless the connection is a session
        uint windowMillis;
        uint receivedCount, reportedCount; // the bytes received, and how many of them the last Pong told of
        uint confirmedCount;               // the bytes sent before those in unconfirmed

        volatile Attachment? broken; // the transport that the session has lost, until it has resumed or ended
        long brokenAt;
        int pauseMillis;

        public bool IsReconnecting => broken != null;

        void SendPong(uint stamp)
        {
            Control.WritePong(outgoing, stamp, secret != null ? receivedCount : null, version >= 3 ? OwnClock : null);
            reportedCount = receivedCount;
            SendOutgoing();
        }

        // Drops the bytes that the server has received. It returns false if the count is out of date, or too high.
        bool Confirm(uint count)
        {
            uint size = unchecked(count - confirmedCount);
            if (size > unconfirmed.Length) return false;
            confirmedCount = count;
            unconfirmed.RemoveFirst((int)size, Clock());
            return true;
        }

        // Gives up the current transport, if any. That ends the connection unless it is a session with time left.
        void Lose(ClientException cause)
        {
            if (secret == null || end != null)
            {
                End(cause);
                return;
            }
            Attachment? lost = current;
            current = null;
            lost?.Close(flush: false);

            long now = Clock();
            if (broken == null)
            {
                broken = lost;
                brokenAt = nextCheck = now;
                pauseMillis = FirstPauseMillis;
            }
            else if (now - brokenAt < windowMillis)
            {
                // Each pause is shortened at random, so that a crowd that was cut off together does not return together.
                nextCheck = now + pauseMillis - jitter.Next(pauseMillis / 2);
                pauseMillis = Math.Min(2 * pauseMillis, LongestPauseMillis);
            }
            else
            {
                End(ClientException.Local(Reason.Lost, "could not resume within " + windowMillis + " ms; the last try ended with " + cause.Message, cause));
            }
        }

        // Runs when a pause is over, or a try has had its time.
        void Redial()
        {
            if (current != null)
            {
                Lose(ClientException.Local(Reason.Timeout, "the server did not answer within " + TryMillis + " ms"));
                return;
            }
            nextCheck = Clock() + TryMillis;
            answer.Length = 0;
            Open(redialer!.Redial);
        }

        // Takes bytes of the answer to Resume. Once the session has resumed, it returns the bytes after the answer.
        ReadOnlySpan<byte> AcceptAnswer(ReadOnlySpan<byte> bytes)
        {
            answer.Append(bytes);
            try
            {
                long size = SizeWanted(answer.Written);
                if (size > answer.Length) return default;
                Resume(answer.Written.Slice(0, (int)size));
                return answer.Written.Slice((int)size);
            }
            catch (WireException error)
            {
                Lose(ClientException.Lost(error));
            }
            catch (ClientException cause) when (cause.Reason is Reason.Refused or Reason.TooLarge)
            {
                Lose(cause); // a full server may have room later, and a Wi-Fi's login page may go away
            }
            return default;
        }

        void Resume(Span<byte> message)
        {
            var flag = (ControlFlag)message[1];
            if (message[0] != Control.Class || flag is not (ControlFlag.Resumed or ControlFlag.Goodbye)) throw OutOfTurn(message);
            Control c = Control.Read(flag, message.Slice(HeaderSize));
            if (flag == ControlFlag.Goodbye) throw ClientException.Remote(c.Reason, c.Text);
            if (!Confirm(c.Received!.Value)) throw new WireException(Cause.Malformed, "Resumed", 0, "its count is impossible");

            broken = null;
            RestartChecks();
            if (unconfirmed.Length > 0) Write(unconfirmed.Written);
        }
    }
}
