package peer

import (
	"hash/maphash"
	"net/netip"
	"sync"

	"github.com/gamewire/gamewire/internal/fingerprint"
)

// Comparing fingerprints takes time in line with their size, and a stranger chooses the
// size. So the bytes that are compared are rationed, for each address and for the server.
var (
	addressComparisons = rate{perSecond: 256 << 10, burst: 256 << 10}
	serverComparisons  = rate{perSecond: 1 << 20, burst: 512 << 10}
)

// maxKnownVersions bounds the versions that are remembered, since a stranger can make up
// any number of compatible ones.
const maxKnownVersions = 256

// versionChecks decides when a client's fingerprint may be compared with the server's.
type versionChecks struct {
	ourSize int
	seed    maphash.Seed

	mu sync.Mutex
	// compatible has the digests of the fingerprints that have passed, and what each lacks, so
	// that the players of one release cost one comparison.
	compatible map[[16]byte]*fingerprint.Summary
	// An honest client's fingerprint is seldom much larger than ours. Those that are have
	// rations of their own, so that they cannot keep the others waiting.
	usual, oversized comparisonRations
}

type comparisonRations struct {
	server bucket
	// Addresses share a fixed number of buckets by their hash, so none need be swept away.
	addresses *[1024]bucket
}

func newVersionChecks(ours string) *versionChecks {
	return &versionChecks{ourSize: len(ours), seed: maphash.MakeSeed(), compatible: map[[16]byte]*fingerprint.Summary{}}
}

// mayCompare reports whether a fingerprint of that size may be compared now, and if so
// counts it. network is the zero Prefix for an address that is exempt.
func (v *versionChecks) mayCompare(network netip.Prefix, size int) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	rations := &v.usual
	if size > 2*v.ourSize+4<<10 {
		rations = &v.oversized
	}
	address := new(bucket)
	if network.IsValid() {
		if rations.addresses == nil {
			rations.addresses = new([1024]bucket)
		}
		address = &rations.addresses[maphash.Comparable(v.seed, network)%uint64(len(rations.addresses))]
	}
	if address.left(addressComparisons) <= 0 || rations.server.left(serverComparisons) <= 0 {
		return false
	}
	cost := int64(size + v.ourSize) // both are parsed
	address.spend(cost)
	rations.server.spend(cost)
	return true
}

// known returns the summary of a version that has passed, or nil.
func (v *versionChecks) known(digest [16]byte) *fingerprint.Summary {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.compatible[digest]
}

func (v *versionChecks) addCompatible(digest [16]byte, summary *fingerprint.Summary) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.compatible) >= maxKnownVersions {
		clear(v.compatible)
	}
	v.compatible[digest] = summary
}
