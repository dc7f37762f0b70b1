package reassembly

import (
	"errors"
	"io"
	"math"
	"slices"
)

var (
	errNestedFeed = errors.New("stream: Feed was called from its own callback")
	errReadInFeed = errors.New("stream: Read was called from Feed's callback")
)

// Offer lends p to Fill until [Buffer.Retain] is called. Whole packets in p are
// not copied.
func (b *Buffer) Offer(p []byte) error {
	switch {
	case b.err != nil:
		return b.err
	case b.feeding:
		return errNestedFeed // it would move the packet that the callback has
	}
	b.offered, b.feeding = p, true
	return nil
}

// Retain copies whatever is undelivered of the offered bytes.
func (b *Buffer) Retain() {
	b.Expire()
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
	b.offered, b.feeding = nil, false
}

// borrow makes the offered bytes the window, and reports whether there are any.
func (b *Buffer) borrow() bool {
	b.base += int64(b.Pos)
	b.Window, b.Pos, b.offered, b.lent = slices.Clip(b.offered), 0, nil, true
	return len(b.Window) > 0
}

// topUp takes offered bytes until total are pending.
func (b *Buffer) topUp(total int) error {
	if n := min(total-b.pending(), len(b.offered)); n > 0 {
		b.add(b.offered[:n], total)
		b.offered = b.offered[n:]
	}
	if b.pending() < total {
		return io.EOF
	}
	return nil
}

func (b *Buffer) add(p []byte, total int) {
	if len(p) > cap(b.Window)-len(b.Window) {
		b.move(b.room(b.pending()+len(p), total))
	}
	b.Window = append(b.Window, p...)
}
