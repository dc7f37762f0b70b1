package reassembly

import (
	"errors"
	"slices"
)

var (
	errNestedFeed = errors.New("stream: Feed was called from its own callback")
	errReadInFeed = errors.New("stream: Read was called from Feed's callback")
)

// Offer lends p to the Buffer until [Buffer.Retain] is called. Only a packet that
// began before p, or that p leaves unfinished, is copied.
//
// Offer returns false if it fails, or if it has copied all of p to a packet that is
// still unfinished. There is then nothing to deliver, and Retain must not be called.
func (b *Buffer) Offer(p []byte) (bool, error) {
	switch {
	case b.err != nil:
		return false, b.err
	case b.feeding:
		return false, errNestedFeed // it would move the packet that the callback is using
	case b.missing > 0:
		p = b.topUp(p)
		if b.missing > 0 {
			return false, nil
		}
	}
	b.offered = p
	b.feeding = true
	return true, nil
}

// useOffered makes the offered bytes the window, and reports whether there are any.
// Everything before them must have been delivered.
func (b *Buffer) useOffered() bool {
	b.base += int64(b.Pos)
	b.Window = slices.Clip(b.offered)
	b.Pos = 0
	b.offered = nil
	b.inPlace = true
	return len(b.Window) > 0
}

// Retain copies whatever is undelivered of the offered bytes, so that the pusher
// can reuse its slice.
func (b *Buffer) Retain() {
	b.Expire()
	pending := b.pending()
	switch {
	case pending == 0:
		b.move(0)
	case b.inPlace && b.store.B != nil:
		// Keep the store, since the rest of the packet will probably need it.
		b.move(max(pending, idleLen+1))
	case b.inPlace:
		b.move(pending)
	}
	if len(b.offered) > 0 { // the callback stopped early
		if size := b.pending() + len(b.offered); len(b.offered) > cap(b.Window)-len(b.Window) {
			// Leave room to spare, or a caller that keeps doing so would copy everything each time.
			b.move(max(size, 2*size))
		}
		b.Window = append(b.Window, b.offered...)
	}
	b.offered = nil
	b.feeding = false
}

// topUp adds to the unfinished packet as much of p as belongs to it, and returns the
// rest of p.
func (b *Buffer) topUp(p []byte) (rest []byte) {
	n := min(b.missing, len(p))
	p, rest = p[:n], p[n:]
	// As in makeRoom, a packet that will not fit moves early, when there is less to copy.
	arrived := b.pending() + len(p)
	total := b.pending() + b.missing
	capacity := cap(b.Window)
	if len(p) > capacity-len(b.Window) || total > capacity && capacity > busyLen && arrived >= capacity/2 {
		b.move(b.capacityFor(arrived, total))
	}
	b.Window = append(b.Window, p...)
	b.missing -= n
	return rest
}
