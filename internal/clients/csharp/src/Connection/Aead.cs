#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Buffers.Binary;
    using System.Security.Cryptography;

    /// <summary>
    /// AES_128_CTR_HMAC_SHA256_80 of RFC 9605, section 4.5.1, for one thread at a time. It works in
    /// place on a packet that has the associated data, then the text from start to end, and then the tag.
    /// </summary>
    internal sealed class Aead : IDisposable
    {
        public const int KeySize = 48, NonceSize = 12, TagSize = 10;

        const int BlockSize = 16, AesKeySize = 16, PrefixSize = 3 * 8 + NonceSize, Capacity = DatagramPath.MaxSize;

        readonly ICryptoTransform aes;
        readonly HMACSHA256 hmac;
        readonly byte[] counters = new byte[Capacity], keystream = new byte[Capacity];
        readonly byte[] signed = new byte[PrefixSize + Capacity], sum = new byte[32];

        public Aead(Span<byte> key)
        {
            // On Mono, Aes.Create finds this class by reflection, so a linker would remove it.
#pragma warning disable SYSLIB0021
            using var cipher = new AesCryptoServiceProvider { Mode = CipherMode.ECB, Padding = PaddingMode.None };
#pragma warning restore SYSLIB0021
            cipher.Key = key.Slice(0, AesKeySize).ToArray();
            aes = cipher.CreateEncryptor();
            hmac = new HMACSHA256(key.Slice(AesKeySize, KeySize - AesKeySize).ToArray());
        }

        public void Seal(byte[] nonce, byte[] packet, int start, int end)
        {
            XorKeystream(nonce, packet, start, end);
            Tag(nonce, packet, start, end).CopyTo(packet.AsSpan(end));
        }

        /// <summary>Decrypts the text if the tag is right, and otherwise leaves it alone.</summary>
        public bool Open(byte[] nonce, byte[] packet, int start, int end)
        {
            if (!CryptographicOperations.FixedTimeEquals(Tag(nonce, packet, start, end), packet.AsSpan(end, TagSize))) return false;
            XorKeystream(nonce, packet, start, end);
            return true;
        }

        public void Dispose()
        {
            aes.Dispose();
            hmac.Dispose();
        }

        // Mono has no counter mode. So this lays out the counter blocks, and encrypts each by itself, which is ECB.
        void XorKeystream(byte[] nonce, byte[] packet, int start, int end)
        {
            int blocks = (end - start + BlockSize - 1) / BlockSize;
            if (blocks == 0) return;
            for (int i = 0; i < blocks; i++)
            {
                Buffer.BlockCopy(nonce, 0, counters, i * BlockSize, NonceSize);
                counters[(i + 1) * BlockSize - 1] = (byte)i; // of a big-endian uint32; a datagram has at most 75 blocks
            }

            // A block that was held back would leave old keystream in use.
            if (aes.TransformBlock(counters, 0, blocks * BlockSize, keystream, 0) != blocks * BlockSize) throw new CryptographicException("AES left out a block");
            for (int i = start; i < end; i++) packet[i] ^= keystream[i - start];
        }

        Span<byte> Tag(byte[] nonce, byte[] packet, int start, int end)
        {
            BinaryPrimitives.WriteInt64BigEndian(signed.AsSpan(0), start);
            BinaryPrimitives.WriteInt64BigEndian(signed.AsSpan(8), end - start);
            BinaryPrimitives.WriteInt64BigEndian(signed.AsSpan(16), TagSize);
            Buffer.BlockCopy(nonce, 0, signed, 24, NonceSize);
            Buffer.BlockCopy(packet, 0, signed, PrefixSize, end);
            if (!hmac.TryComputeHash(signed.AsSpan(0, PrefixSize + end), sum, out _)) throw new CryptographicException("HMAC gave no sum");
            return sum.AsSpan(0, TagSize);
        }
    }
}
