package reassembly

import "github.com/gamewire/gamewire/internal/owned"

// Allocation bounds the rate of small owned packets, so those of up to
// sharedLen bytes are cut from one copy of up to blockLen bytes of the window.
const (
	sharedLen = 512
	blockLen  = 4096
)

// OwnedAhead returns the start of Window[Pos:], as far as [Buffer.Own] has
// already copied it. The caller may deliver from it any packet that ends before
// it does.
func (b *Buffer) OwnedAhead() []byte {
	if at := b.Pos - b.ownedAt; uint(at) < uint(len(b.owned)) {
		return b.owned[at:]
	}
	return nil
}

// Own returns a copy of the n bytes before Pos for the caller to keep, and ends
// all borrowing.
func (b *Buffer) Own(n int) (own []byte) {
	start := b.Pos - n
	switch {
	case b.Pos-b.ownedAt <= len(b.owned):
		own = b.owned[start-b.ownedAt:]
	case b.pending() == 0 || n > sharedLen:
		own = owned.Clone(b.Window[start:b.Pos])
	default:
		own = owned.Clone(b.Window[start:][:min(blockLen, len(b.Window)-start)])
		b.owned, b.ownedAt = own, start
	}
	b.Expire()
	b.Tidy()
	return own[:n:n]
}

// Tidy gives back the memory if everything is delivered and nothing is borrowed
// any more, since the caller may not read again for long.
func (b *Buffer) Tidy() {
	if b.pending() == 0 {
		b.move(0)
	}
}
