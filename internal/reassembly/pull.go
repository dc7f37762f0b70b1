package reassembly

import (
	"errors"
	"io"
)

// maxEmptyReads is how many reads in a row may return nothing before the source
// counts as stuck.
const maxEmptyReads = 100

var errBadCount = errors.New("gamewire: Read returned an impossible count")

// pull reads from the source until total bytes are pending.
func (b *Buffer) pull(f *Format, total int) error {
	for pending := b.pending(); pending < total; {
		room := b.makeRoom(pending, total)
		n, err := b.readSource(room)
		if err != nil {
			return b.readFailed(f, err)
		}
		b.Window = b.Window[:len(b.Window)+n]
		pending += n
	}
	return nil
}

// makeRoom moves the window if need be, and returns the space after it that the
// next read should fill. Of a packet of total bytes, pending have arrived.
func (b *Buffer) makeRoom(pending, total int) []byte {
	capacity := cap(b.Window)
	full := len(b.Window) == capacity
	switch {
	case pending == 0, b.store.B == nil && !full:
		// No packet is under way, or the last read did not even fill the idle buffer.
		// This read may block for a long time, so it gets no pooled buffer.
		b.move(0)
	case full, b.Pos > 0 && total > capacity/8-b.Pos:
		// Moving the bytes to the front before the buffer is full leaves room for a long
		// read, and reuses memory that is in the processor's cache.
		b.move(b.capacityFor(pending, total))
	case total > capacity && pending >= capacity/2:
		// The packet has to move to a larger buffer sooner or later. Half of this one is
		// enough to be allowed the next size, and moving now copies half as much.
		b.move(b.capacityFor(pending, total))
	}

	room := b.Window[len(b.Window):cap(b.Window)]
	capacity = cap(b.Window)
	if total > capacity && capacity > busyLen && pending < capacity/2 {
		return room[:min(len(room), capacity/2-pending)]
	}
	if total > busyLen*3/4 {
		// Whatever is read beyond a large packet has to be moved afterwards. Reading just
		// a little beyond it finds the next header without a read into the idle buffer.
		return room[:min(len(room), total-pending+idleLen)]
	}
	return room
}

// readFailed returns what to report when the source fails with err.
func (b *Buffer) readFailed(f *Format, err error) error {
	if err == io.EOF && b.pending() > 0 {
		return b.End(f)
	}
	if b.pending() < idleLen {
		b.move(0) // the caller may never retry, so return the pooled buffer
	}
	return err
}

// readSource returns bytes or an error, never both or neither.
func (b *Buffer) readSource(p []byte) (int, error) {
	if err := b.deferredErr; err != nil {
		b.deferredErr = nil
		return 0, err
	}
	for range maxEmptyReads {
		outermost := b.tracker != nil && b.tracker.outermost == nil
		if outermost {
			b.tracker.outermost = b
		}
		n, err := b.source.Read(p)
		if outermost {
			b.tracker.outermost = nil
		}
		switch {
		case uint(n) > uint(len(p)):
			return 0, errBadCount
		case n > 0 && err != nil:
			b.deferredErr = ReadError(b.source, err)
			return n, nil
		case n > 0:
			return n, nil
		case err != nil:
			return 0, ReadError(b.source, err)
		}
	}
	return 0, io.ErrNoProgress
}

// Read returns raw bytes, for a caller that frames the rest of the stream itself.
// If bytes are pushed, it returns io.EOF when they are used up.
func (b *Buffer) Read(p []byte) (int, error) {
	if b.feeding {
		return 0, errReadInFeed
	}
	b.Expire()
	switch {
	case b.err != nil || len(p) == 0:
		return 0, b.err
	case b.pending() > 0:
		n := copy(p, b.Window[b.Pos:])
		b.Pos += n
		b.missing = 0
		b.Tidy()
		return n, nil
	case b.source == nil:
		return 0, io.EOF
	}
	b.move(0)
	n, err := b.readSource(p)
	b.base += int64(n)
	return n, err
}
