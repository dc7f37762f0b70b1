#nullable enable
namespace Wire.Runtime
{
    /// <summary>
    /// A failure on its way out of a codec. Tracking the current field would slow every
    /// good message, so a codec that fails returns -1, and each caller puts its own part
    /// in front of the path. Only the outermost one throws.
    /// </summary>
    internal sealed class Fault
    {
        readonly Cause cause;
        readonly string reason;
        string path = "";
        int offset;
        bool rebased;

        public Fault(Cause cause, int offset, string reason)
        {
            this.cause = cause;
            this.offset = offset;
            this.reason = reason;
        }

        public static Fault OverLimit(int offset, long length, int limit) =>
            new Fault(Cause.TooLarge, offset, "length " + length + " is over the field's limit of " + limit);

        public int In(string step)
        {
            path = step + path;
            return -1;
        }

        public int In(int index) => In("[" + index + "]");

        public void MoveTo(int start) => offset = start;

        /// <summary>Counts the offset from start, unless it already counts from something further in.</summary>
        public void Rebase(int start)
        {
            if (!rebased) offset -= start;
            rebased = true;
        }

        public WireException ToException(string message) => new WireException(cause, message + path, offset, reason);
    }
}
