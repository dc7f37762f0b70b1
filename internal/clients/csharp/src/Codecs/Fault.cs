#nullable enable
namespace Wire.Runtime
{
    using System.Runtime.CompilerServices;

    /// <summary>
    /// A failure on its way out of a codec. Tracking the current field would slow every
    /// good message, so a codec that fails returns -1, and each caller puts its own part
    /// in front of the path. Only the outermost one throws.
    /// </summary>
    internal sealed class Fault
    {
        public const int MaxDepth = 100;

        readonly string reason;
        Cause cause;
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

        public static Fault TooDeep(int offset) =>
            new Fault(Cause.TooLarge, offset, "values nest over " + MaxDepth + " deep, as one that contains itself would");

        // The -1 is inlined so that the JIT can see that a codec does not go on after a fault.
        // Otherwise it saves the codec's variables around these calls, also on the good path.
        [MethodImpl(Bytes.Inline)]
        public int In(string field)
        {
            Prepend(field);
            return -1;
        }

        [MethodImpl(Bytes.Inline)]
        public int In(int index)
        {
            Prepend(index);
            return -1;
        }

        public void Recast(Cause from, Cause to) => cause = cause == from ? to : cause;

        public void MoveTo(int start) => offset = start;

        /// <summary>Makes the offset relative to start, where a variant or a list's value begins. Only the innermost of those counts.</summary>
        public void Rebase(int start)
        {
            if (!rebased) offset -= start;
            rebased = true;
        }

        public WireException ToException(string message) => new WireException(cause, message + path, offset, reason);

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Prepend(string field) => path = field + path;

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Prepend(int index) => path = "[" + index + "]" + path;
    }
}
