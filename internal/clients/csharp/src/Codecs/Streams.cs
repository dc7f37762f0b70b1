#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers;
    using System.ComponentModel;
    using System.IO;
    using System.Runtime.InteropServices;

    /// <summary>Puts BinaryReader and BinaryWriter on top of ReadFrom and WriteTo.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public static class Streams
    {
        [ThreadStatic] static ArrayBufferWriter<byte>? idle;

        /// <summary>Reads all that is left of a seekable stream into message, and returns it.</summary>
        public static T Read<T>(BinaryReader reader, T message, string name) where T : IMessage
        {
            Stream stream = reader.BaseStream;
            long left = Math.Max(stream.Length - stream.Position, 0);
            if (left >= int.MaxValue) throw new Fault(Cause.TooLarge, 0, "the content is over 2 GiB").ToException(name);
            ArrayBufferWriter<byte> buffer = Take();
            while (buffer.WrittenCount < left)
            {
                int wanted = (int)left - buffer.WrittenCount;
                int got = stream.Read(buffer.GetSpan(wanted).Slice(0, wanted));
                if (got == 0) break;
                buffer.Advance(got);
            }
            message.ReadFrom(buffer.WrittenSpan);
            GiveBack(buffer);
            return message;
        }

        /// <summary>Writes message's content, or throws and writes nothing.</summary>
        public static void Write(BinaryWriter writer, IMessage message)
        {
            ArrayBufferWriter<byte> buffer = Take();
            message.WriteTo(buffer);

            // Mono's BinaryWriter would copy a span to a new array.
            MemoryMarshal.TryGetArray(buffer.WrittenMemory, out ArraySegment<byte> content);
            writer.Write(content.Array!, content.Offset, content.Count);
            GiveBack(buffer);
        }

        // A stream may read or write another message while the buffer is in use.
        static ArrayBufferWriter<byte> Take()
        {
            ArrayBufferWriter<byte> buffer = idle ?? new ArrayBufferWriter<byte>();
            idle = null;
            return buffer;
        }

        static void GiveBack(ArrayBufferWriter<byte> buffer)
        {
            buffer.Clear();
            if (buffer.Capacity <= SideBuffer.LargestKept) idle = buffer;
        }
    }
}
