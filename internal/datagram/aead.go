package datagram

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"hash"
)

// Key is a key of one direction: 16 bytes for AES, and then 32 for HMAC.
type Key [48]byte

const (
	nonceSize = 12
	tagSize   = 10
)

// aead is AES_128_CTR_HMAC_SHA256_80 of RFC 9605, section 4.5.1. It is used in place of AES-GCM
// because Mono has none. It is for one goroutine at a time.
type aead struct {
	block cipher.Block
	mac   hash.Hash

	// These are scratch space. As local variables they would be allocated for each datagram.
	counter, keystream [aes.BlockSize]byte
	prefix             [3*8 + nonceSize]byte
	sum                [sha256.Size]byte
}

func newAEAD(key *Key) *aead {
	block, _ := aes.NewCipher(key[:16]) // it fails only for a wrong length
	return &aead{block: block, mac: hmac.New(sha256.New, key[16:])}
}

// seal encrypts text in place, and returns its tag, which is valid until the next call.
func (a *aead) seal(nonce *[nonceSize]byte, associated, text []byte) []byte {
	a.xorKeystream(nonce, text)
	return a.tag(nonce, associated, text)
}

// open decrypts text in place, if the tag is right. If not, it leaves text alone.
func (a *aead) open(nonce *[nonceSize]byte, associated, text, tag []byte) bool {
	if !hmac.Equal(tag, a.tag(nonce, associated, text)) {
		return false
	}
	a.xorKeystream(nonce, text)
	return true
}

// xorKeystream is AES in counter mode, from the nonce and four zero bytes. cipher.NewCTR would
// allocate for each datagram.
func (a *aead) xorKeystream(nonce *[nonceSize]byte, text []byte) {
	copy(a.counter[:], nonce[:])
	for i := uint32(0); len(text) > 0; i++ {
		binary.BigEndian.PutUint32(a.counter[nonceSize:], i)
		a.block.Encrypt(a.keystream[:], a.counter[:])
		done := subtle.XORBytes(text, text, a.keystream[:])
		text = text[done:]
	}
}

func (a *aead) tag(nonce *[nonceSize]byte, associated, ciphertext []byte) []byte {
	binary.BigEndian.PutUint64(a.prefix[0:], uint64(len(associated)))
	binary.BigEndian.PutUint64(a.prefix[8:], uint64(len(ciphertext)))
	binary.BigEndian.PutUint64(a.prefix[16:], tagSize)
	copy(a.prefix[24:], nonce[:])
	a.mac.Reset()
	a.mac.Write(a.prefix[:])
	a.mac.Write(associated)
	a.mac.Write(ciphertext)
	return a.mac.Sum(a.sum[:0])[:tagSize]
}
