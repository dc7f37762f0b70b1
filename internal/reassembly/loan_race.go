//go:build race

package reassembly

import "slices"

// SpoilsViews says that borrowed packets are overwritten when they expire.
//
// A program that keeps a view too long usually works until the packets are large
// enough, or the server busy enough, for the memory to be reused. Under the race
// detector each view is therefore a private copy that is spoilt on expiry, so
// that the mistake shows in the first test. Being a copy, it is never memory that
// the caller or an owned packet has.
const SpoilsViews = true

const spoiltByte = 0xdb

type loan struct{ view []byte }

func (l *loan) lend(packet []byte) []byte {
	l.view = slices.Clip(slices.Clone(packet))
	return l.view
}

func (l *loan) expire() {
	for i := range l.view {
		l.view[i] = spoiltByte
	}
	l.view = nil
}
