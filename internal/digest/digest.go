// Package digest hashes a protocol's fingerprint for the handshake. It is apart from package
// fingerprint so that importing package message does not bring in crypto.
package digest

import "crypto/sha256"

// Of returns the hash that a client sends first, so that equal versions need
// not exchange whole fingerprints.
func Of(fingerprint string) [16]byte {
	sum := sha256.Sum256([]byte(fingerprint))
	return [16]byte(sum[:])
}
