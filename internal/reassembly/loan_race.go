//go:build race

package reassembly

import (
	"bytes"
	"slices"
)

// SpoilsViews says that borrowed packets are overwritten when they expire.
//
// A program that keeps a view too long usually works until the packets are large
// enough, or the server busy enough, for the memory to be reused. Under the race
// detector each view is therefore a private copy that is overwritten on expiry,
// so that the mistake shows in the first test. Overwriting a copy cannot harm the
// caller's own slice, or a packet that the caller owns.
const SpoilsViews = true

const spoiltByte = 0xdb

// loan holds a pointer, so that a Buffer is nearly the same size in every build.
type loan struct{ view *[]byte }

func (l *loan) lend(packet []byte) []byte {
	view := slices.Clip(slices.Clone(packet))
	l.view = &view
	return view
}

func (l *loan) expire() {
	if l.view != nil {
		copy(*l.view, bytes.Repeat([]byte{spoiltByte}, len(*l.view)))
		l.view = nil
	}
}
