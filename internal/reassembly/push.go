package reassembly

import (
	"io"
	"math"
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
	switch pending := b.pending(); {
	case pending == 0:
		b.move(0)
	case b.lent && b.store.B != nil:
		b.move(max(pending, restLen+1)) // the packet's end will likely need the store
	case b.lent:
		b.move(pending)
	}
	if len(b.offered) > 0 {
		b.add(b.offered, math.MaxInt)
	}
	b.offered = nil
}

// borrow makes the offered bytes the window, and reports whether there are any.
func (b *Buffer) borrow() bool {
	b.base += int64(b.Pos)
	b.Window, b.Pos, b.offered, b.lent = slices.Clip(b.offered), 0, nil, true
	return len(b.Window) > 0
}

// topUp takes offered bytes towards a packet of that length.
func (b *Buffer) topUp(total int) error {
	n := min(total-b.pending(), len(b.offered))
	if n == 0 {
		return io.EOF
	}
	b.add(b.offered[:n], total)
	b.offered = b.offered[n:]
	return nil
}

func (b *Buffer) add(p []byte, total int) {
	if len(p) > cap(b.Window)-len(b.Window) {
		b.move(b.room(b.pending()+len(p), total))
	}
	b.Window = append(b.Window, p...)
}
