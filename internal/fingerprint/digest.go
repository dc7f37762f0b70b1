package fingerprint

import "crypto/sha256"

// Digest returns the hash that a client sends first, so that equal versions need
// not exchange whole fingerprints.
func Digest(fingerprint string) [16]byte {
	sum := sha256.Sum256([]byte(fingerprint))
	return [16]byte(sum[:])
}
