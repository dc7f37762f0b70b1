package reassembly

import (
	"bytes"
	"slices"
)

// Allocation bounds the rate of small owned packets, so those of up to
// sharedLen bytes are cut from one copy of up to blockLen bytes of the window.
const (
	sharedLen = 512
	blockLen  = 4096
)

// Owned is the fast half of [Buffer.Own]: it returns nil if no copy is at hand.
func (b *Buffer) Owned(start, end int) []byte {
	// The block's last packet is left to Own, which tidies up.
	if to := end - b.ownedAt; to < len(b.owned) {
		b.Pos = end
		return b.owned[start-b.ownedAt : to : to]
	}
	return nil
}

// Own delivers the packet that ends at end, and returns a copy of
// Window[start:end] for the caller to keep.
func (b *Buffer) Own(start, end int) (own []byte) {
	switch {
	case end-b.ownedAt <= len(b.owned):
		own = b.owned[start-b.ownedAt : end-b.ownedAt]
	case end == len(b.Window) || end-start > sharedLen:
		own = bytes.Clone(b.Window[start:end])
	default:
		b.owned, b.ownedAt = bytes.Clone(b.Window[start:start+min(blockLen, len(b.Window)-start)]), start
		own = b.owned[:end-start]
	}
	b.Pos = end
	b.Tidy()
	return slices.Clip(own)
}

// Tidy gives back the memory if everything is delivered and nothing is borrowed
// any more, since the caller may not read again for long.
func (b *Buffer) Tidy() {
	if b.pending() == 0 {
		b.move(0)
	}
}
