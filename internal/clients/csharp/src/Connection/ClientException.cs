#nullable enable
namespace Wire
{
    using System;
    using System.Globalization;
    using System.IO;
    using System.Text;

    /// <summary>
    /// Why a connection ended or a call failed. Values under 256 come from the server,
    /// and a newer server may send one that has no name here.
    /// </summary>
    public enum Reason
    {
        /// <summary>The server sent the player away, or its join refused the player. The text says why.</summary>
        Kicked = 1,

        /// <summary>The server heard nothing from this client for too long.</summary>
        Idle = 2,

        /// <summary>The server is stopping, or takes no new players.</summary>
        Shutdown = 3,

        /// <summary>The two versions of the protocol would misread each other. The text names the message.</summary>
        Incompatible = 4,

        /// <summary>The server could not accept this client's bytes.</summary>
        BadMessage = 5,

        /// <summary>The server's handler failed. The details are only in its log.</summary>
        InternalError = 6,

        /// <summary>The server's handler refused the call, or the server has no room for this client. The text says why.</summary>
        Refused = 7,

        /// <summary>The server has no handler for the call.</summary>
        NoHandler = 8,

        /// <summary>The call was not run, because this client has too many unanswered ones.</summary>
        Busy = 9,

        /// <summary>The session could not resume, because the server has given it up or has restarted.</summary>
        Expired = 10,

        /// <summary>The connection could not be made, or broke and did not resume, or the server fell silent or closed without a reason.</summary>
        Lost = 256,

        /// <summary>This side disposed of the client, or cancelled connecting.</summary>
        Closed,

        /// <summary>Connecting, or a call, took too long.</summary>
        Timeout,

        /// <summary>The server sent bytes that cannot be decoded. The inner exception says where.</summary>
        Unreadable,

        /// <summary>The server sent a message over <see cref="Client.MaxReadSize"/>.</summary>
        TooLarge,

        /// <summary>Too much was waiting to be sent, or waiting for Poll on a transport that cannot pause.</summary>
        Overflow,
    }

    /// <summary>The end of a connection, or the failure of a call.</summary>
    public sealed class ClientException : IOException
    {
        ClientException(Reason reason, string text, string message, Exception? inner) : base(message, inner)
        {
            Reason = reason;
            Text = text;
        }

        /// <summary>The kind of reason.</summary>
        public Reason Reason { get; }

        /// <summary>The server's words for the player, or "" if it gave none, as when the connection is lost. Show them as plain text, not as rich text.</summary>
        public string Text { get; }

        internal static ClientException Local(Reason reason, string detail, Exception? inner = null) =>
            new ClientException(reason, "", reason + ": " + detail, inner);

        /// <summary>Returns the end for a transport's error, which is null if the server closed in order.</summary>
        internal static ClientException Lost(Exception? error)
        {
            if (error == null) return Local(Reason.Lost, "the server closed the connection without a reason");

            // Some errors only point to their inner exception, which a log or a dialog would not show.
            string cause = error.GetBaseException().Message;
            string detail = error.Message.Contains(cause) ? error.Message : error.Message + " " + cause;
            return Local(Reason.Lost, detail, error);
        }

        internal static ClientException Remote(Reason reason, string text) =>
            new ClientException(reason, text, (reason is < Reason.Kicked or > Reason.Expired ? "Reason " : "") + reason + (text == "" ? "" : ": " + Quote(text)), null);

        /// <summary>Throwing an exception overwrites its stack trace, so each throw needs its own.</summary>
        internal ClientException Copy() => new ClientException(Reason, Text, Message, InnerException);

        // Messages end up in logs and in Unity's console, where a peer's text must not forge a line or a tag.
        static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                bool escape = c is '"' or '\\' or '<' || char.GetUnicodeCategory(c) is UnicodeCategory.Control
                    or UnicodeCategory.Format or UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator;
                if (escape) quoted.Append("\\u").Append(((int)c).ToString("x4", CultureInfo.InvariantCulture));
                else quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }
    }
}
