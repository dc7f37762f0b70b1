package wiretest

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Properties are a package's rapid properties, by name.
type Properties map[string]func(*rapid.T)

// Check runs each property as a subtest. The seed is fixed, unless -rapid.seed
// gives another.
func (ps Properties) Check(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		NoError(t, seed.Set("1"))
	}
	NoError(t, flag.Set("rapid.nofailfile", "true"))
	for _, name := range slices.Sorted(maps.Keys(ps)) {
		t.Run(name, rapid.MakeCheck(ps[name]))
	}
}

// Fuzz lets the fuzzer pick a property and drive its generators.
func (ps Properties) Fuzz(f *testing.F) {
	names := slices.Sorted(maps.Keys(ps))
	for i := range names {
		f.Add(uint8(i), Noise(uint64(i), 16<<10))
	}
	f.Fuzz(func(t *testing.T, pick uint8, draws []byte) {
		rapid.MakeFuzz(ps[names[int(pick)%len(names)]])(t, draws)
	})
}

// Noise returns n pseudo-random bytes that depend only on seed.
func Noise(seed uint64, n int) []byte {
	b := make([]byte, n)
	source := rand.NewPCG(seed, 0)
	for i := range b {
		b[i] = byte(source.Uint64())
	}
	return b
}

// Bytes generates up to limit bytes from two draws, so that large slices are cheap.
func Bytes(limit int) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		return Noise(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, limit).Draw(t, "length"))
	})
}
