#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers.Binary;

    /// <summary>The Flags of the control messages.</summary>
    internal enum ControlFlag : byte
    {
        Arrived = 0, // not on the wire: it holds a datagram's messages in the inbox
        Hello = 1, Query, Fingerprint, Welcome, Goodbye, Ping, Pong, Call, Reply, Failure, Cancel,
        Acknowledge = 16, Resume, Resumed, Leave,
        Datagrams = 20, DatagramState, Challenge, Proof, After, Unreliable, AfterInput,
    }

    /// <summary>
    /// Writes the control messages that a client sends, and reads those that it gets. Their bytes
    /// are described in docs/wire-formats.md. Read sets only the fields of the message that it read.
    /// </summary>
    internal struct Control
    {
        public const byte Class = 255, OurVersion = 3;

        /// <summary>The size of the call ID that a Reply's content follows.</summary>
        public const int IdSize = 4;

        /// <summary>The size of the number and the route that the content in an Unreliable or an AfterInput follows.</summary>
        public const int WrapperSize = 6;

        public const int MaxCredentialsSize = 8 << 10, ChallengeSize = 8;

        /// <summary>The feature bits of Hello.</summary>
        public const uint CanResume = 1, CanUdp = 2;

        /// <summary>The whole of a Leave, which has no content.</summary>
        public static readonly byte[] Leave = { Class, (byte)ControlFlag.Leave, 0, 0, 0, 0 };

        const uint HelloMark = 'G' | 'W' << 8 | 'I' << 16 | 'R' << 24;
        const int SecretSize = 16;

        public byte Version;                             // Welcome
        public uint SizeLimit, IntervalMillis, Patience; // Welcome
        public uint SendLimit;                           // Welcome; 0 if the server does not say
        public uint WindowMillis;                        // Welcome; 0 unless it begins a session
        public byte[]? Secret;                           // Welcome of a session
        public uint? Received;                           // Resumed, and Ping in a session
        public uint Stamp, RoundTripMicros;              // Ping
        public double ClockOffset;                       // Ping; 0 if the server does not know it
        public uint Id;                                  // Reply, Failure, Datagrams
        public uint Port;                                // Datagrams
        public byte[]? Keys;                             // Datagrams; null unless the offer is one for UDP
        public bool Up;                                  // DatagramState
        public byte RouteClass, RouteFlag;               // After, Unreliable, AfterInput
        public uint Sequence, Order, LastInput;          // one for each of those
        public Reason Reason;                            // Goodbye, Failure
        public string Text;                              // Goodbye, Failure

        public static void WriteHello(MessageBuffer output, byte version, ReadOnlySpan<byte> digest, uint features, ReadOnlySpan<byte> credentials)
        {
            WriteNumber(output, ControlFlag.Hello, HelloMark);
            output.AppendByte(version);
            output.Append(digest);
            if (features != 0 || !credentials.IsEmpty) output.AppendUInt32(features);
            if (!credentials.IsEmpty) AppendCounted(output, credentials);
        }

        public static void WriteFingerprint(MessageBuffer output, ReadOnlySpan<byte> fingerprint)
        {
            output.Begin(Class, (byte)ControlFlag.Fingerprint);
            AppendCounted(output, fingerprint);
        }

        public static void WriteResume(MessageBuffer output, ReadOnlySpan<byte> secret, uint received)
        {
            output.Begin(Class, (byte)ControlFlag.Resume);
            output.Append(secret);
            output.AppendUInt32(received);
        }

        /// <summary>Writes a Pong. It has a count in a session, and from version 3 on a count and a clock.</summary>
        public static void WritePong(MessageBuffer output, uint stamp, uint? received, double? clock = null)
        {
            WriteNumber(output, ControlFlag.Pong, stamp);
            if (received != null || clock != null) output.AppendUInt32(received ?? 0);
            if (clock is not double millis) return;
            BinaryPrimitives.WriteInt64LittleEndian(output.GetSpan(8), BitConverter.DoubleToInt64Bits(millis));
            output.Advance(8);
        }

        /// <summary>Appends a whole Unreliable, with its size filled in.</summary>
        public static void AppendUnreliable(MessageBuffer output, uint order, byte messageClass, byte flag, ReadOnlySpan<byte> content)
        {
            output.AppendHeader(Class, (byte)ControlFlag.Unreliable, WrapperSize + content.Length);
            output.AppendUInt32(order);
            output.AppendByte(messageClass);
            output.AppendByte(flag);
            output.Append(content);
        }

        /// <summary>Writes a Cancel, or the start of any message that begins with a uint32.</summary>
        public static void WriteNumber(MessageBuffer output, ControlFlag flag, uint number)
        {
            output.Begin(Class, (byte)flag);
            output.AppendUInt32(number);
        }

        public static void WriteCall(MessageBuffer output, uint id, IRoutedMessage request)
        {
            WriteNumber(output, ControlFlag.Call, id);
            output.AppendByte(request.Class);
            output.AppendByte(request.Flag);
            request.WriteTo(output);
        }

        public static void WriteAcknowledge(MessageBuffer output, byte messageClass, byte flag, uint sequence)
        {
            output.Begin(Class, (byte)ControlFlag.Acknowledge);
            output.AppendByte(messageClass);
            output.AppendByte(flag);
            output.AppendUInt32(sequence);
        }

        /// <summary>Reads a control message. It ignores unknown flags and bytes after the last field, so that the format can grow.</summary>
        /// <exception cref="WireException">The content is bad.</exception>
        public static Control Read(ControlFlag flag, Span<byte> content)
        {
            Control c = default;
            switch (flag)
            {
                case ControlFlag.Welcome:
                    c.ReadWelcome(content);
                    break;
                case ControlFlag.Goodbye:
                    c.ReadReason(flag, content, 0);
                    break;
                case ControlFlag.Ping:
                    Need(flag, content, 8);
                    c.Stamp = Number(content, 0);
                    c.RoundTripMicros = Number(content, 4);
                    if (content.Length >= 12) c.Received = Number(content, 8);
                    if (content.Length >= 20) c.ClockOffset = BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(content.Slice(12)));
                    break;
                case ControlFlag.Resumed:
                    Need(flag, content, 4);
                    c.Received = Number(content, 0);
                    break;
                case ControlFlag.Reply:
                case ControlFlag.Failure:
                    Need(flag, content, IdSize);
                    c.Id = Number(content, 0);
                    if (flag == ControlFlag.Failure) c.ReadReason(flag, content, IdSize);
                    break;
                case ControlFlag.Datagrams:
                    c.ReadOffer(content);
                    break;
                case ControlFlag.DatagramState:
                    Need(flag, content, 1);
                    c.Up = content[0] != 0;
                    break;
                case ControlFlag.After:
                    Need(flag, content, 6);
                    (c.RouteClass, c.RouteFlag, c.Sequence) = (content[0], content[1], Number(content, 2));
                    break;
                case ControlFlag.Unreliable:
                case ControlFlag.AfterInput:
                    Need(flag, content, WrapperSize);
                    c.Order = c.LastInput = Number(content, 0);
                    (c.RouteClass, c.RouteFlag) = (content[4], content[5]);
                    break;
            }
            return c;
        }

        void ReadWelcome(Span<byte> content)
        {
            Need(ControlFlag.Welcome, content, 13);
            Version = content[0];
            SizeLimit = Number(content, 1);
            IntervalMillis = Number(content, 5);
            Patience = Number(content, 9);
            if (content.Length >= 17) SendLimit = Number(content, 13);
            if (content.Length >= 21 + SecretSize)
            {
                WindowMillis = Number(content, 17);
                Secret = content.Slice(21, SecretSize).ToArray();
            }
            if (Version == 0 || IntervalMillis == 0) throw new WireException(Cause.Malformed, "Welcome", 0, "its version or interval is 0");
        }

        void ReadOffer(Span<byte> content)
        {
            Need(ControlFlag.Datagrams, content, 8);
            Id = Number(content, 0);
            Port = Number(content, 4);
            int at = 8;
            Span<byte> keys = Counted(content, ref at, "Datagrams.Keys");
            Span<byte> url = Counted(content, ref at, "Datagrams.URL");
            Counted(content, ref at, "Datagrams.CertificateHash");
            if (keys.Length == 2 * Aead.KeySize && url.IsEmpty && Port is > 0 and <= ushort.MaxValue) Keys = keys.ToArray();
        }

        static Span<byte> Counted(Span<byte> content, ref int at, string field)
        {
            var reader = default(Reader);
            int start = reader.Count(content, at, Op.Count, int.MaxValue, 1, out int size);
            reader.Finish(start, field);
            at = start + size;
            return content.Slice(start, size);
        }

        void ReadReason(ControlFlag flag, Span<byte> content, int at)
        {
            Need(flag, content, at + 1);
            Reason = (Reason)content[at];
            Text = "";
            var reader = default(Reader);
            reader.Finish(reader.String(content, at + 1, Op.Count, int.MaxValue, ref Text), flag + ".Text");
        }

        public static void AppendCounted(MessageBuffer output, ReadOnlySpan<byte> bytes)
        {
            var writer = new Writer(output.GetSpan());
            writer.Finish(writer.Uvarint(0, (ulong)bytes.Length), "count", output);
            output.Append(bytes);
        }

        static uint Number(Span<byte> content, int at) => BinaryPrimitives.ReadUInt32LittleEndian(content.Slice(at));

        static void Need(ControlFlag flag, Span<byte> content, int size)
        {
            if (content.Length < size) throw new WireException(Cause.Truncated, flag.ToString(), 0, "needs " + size + " bytes but has only " + content.Length);
        }
    }
}
