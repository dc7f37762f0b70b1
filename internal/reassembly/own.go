package reassembly

import "github.com/gamewire/gamewire/internal/owned"

// Allocating is most of the cost of a small packet that the caller keeps. So packets
// of up to sharedLen bytes are cut from one shared copy of up to blockLen bytes of
// the window.
const (
	sharedLen = 512
	blockLen  = 4096
)

// Own returns a copy of the n bytes before Pos for the caller to keep. Any view
// of the window expires.
func (b *Buffer) Own(n int) (own []byte) {
	start := b.Pos - n
	switch {
	case b.Pos-b.ownedAt <= len(b.owned):
		own = b.owned[start-b.ownedAt:]
	case b.pending() == 0 || n > sharedLen:
		own = owned.Clone(b.Window[start:b.Pos])
	default:
		own = owned.Clone(b.Window[start:][:min(blockLen, len(b.Window)-start)])
		b.owned = own
		b.ownedAt = start
	}
	b.Expire()
	b.Tidy()
	return own[:n:n]
}

// Tidy returns the pooled buffer if everything is delivered, since the caller may
// not read again for a long time. No view of the window may be in use.
func (b *Buffer) Tidy() {
	// A read may go a little beyond a large packet, and those few bytes must not keep
	// that packet's buffer alive.
	if pending := b.pending(); pending == 0 || pending <= idleLen && cap(b.store.B) > 2*busyLen {
		b.move(pending)
	}
}
