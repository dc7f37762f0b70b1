package reassembly

import (
	"io"
	"slices"
)

// Offer lends p to Fill until [Buffer.Retain] is called. Whole packets in p are
// not copied.
func (b *Buffer) Offer(p []byte) {
	if b.lent || len(b.offered) > 0 {
		b.Retain() // a callback is feeding its own decoder
	}
	if b.err == nil {
		b.offered = p
	}
}

// Retain copies whatever is undelivered of the offered bytes.
func (b *Buffer) Retain() {
	if b.lent || b.pending() == 0 {
		b.move(b.pending())
	}
	if len(b.offered) > 0 {
		b.add(b.offered)
	}
	b.offered = nil
}

// takeOffered takes offered bytes towards a packet of that length.
func (b *Buffer) takeOffered(total int) error {
	switch {
	case len(b.offered) == 0:
		return io.EOF
	case b.pending() == 0:
		b.base += int64(b.Pos)
		b.Window, b.Pos, b.offered, b.lent = slices.Clip(b.offered), 0, nil, true
	default:
		n := min(total-b.pending(), len(b.offered))
		b.add(b.offered[:n])
		b.offered = b.offered[n:]
	}
	return nil
}

func (b *Buffer) add(p []byte) {
	if len(p) > cap(b.Window)-len(b.Window) {
		b.move(b.pending() + max(len(p), b.pending()/2))
	}
	b.Window = append(b.Window, p...)
}
