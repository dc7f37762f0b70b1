package reassembly

import (
	"errors"
	"io"
)

const (
	// flowLen is how much one read may take while data flows.
	flowLen = 64 << 10
	// emptyReads is how often Source may give nothing before it counts as stuck.
	emptyReads = 100
)

var errBadCount = errors.New("gamewire: Read returned an impossible count")

// pull reads from Source once, towards a packet of those lengths.
func (b *Buffer) pull(header, total int) error {
	b.makeRoom(header, total)
	room := b.Window[len(b.Window):cap(b.Window)]
	if total > flowLen/2 {
		// Stopping at a large packet's end saves moving the start of the next.
		room = room[:min(len(room), total-b.pending())]
	}
	n, err := b.readSource(room)
	b.Window = b.Window[:len(b.Window)+n]
	if err != nil && b.pending() < restLen {
		b.move(0)
	}
	return err
}

// readSource returns bytes or an error, never both or neither.
func (b *Buffer) readSource(p []byte) (int, error) {
	if err := b.held; err != nil {
		b.held = nil
		return 0, err
	}
	for range emptyReads {
		switch n, err := b.Source.Read(p); {
		case uint(n) > uint(len(p)):
			return 0, errBadCount
		case n > 0:
			b.held = err
			return n, nil
		case err != nil:
			return 0, err
		}
	}
	return 0, io.ErrNoProgress
}

// makeRoom chooses the memory for the next read, which may block for long.
func (b *Buffer) makeRoom(header, total int) {
	pending, full := b.pending(), len(b.Window) == cap(b.Window)
	resting := b.store.B == nil
	switch {
	case pending == 0, resting && !full, !resting && pending < min(header, restLen):
		b.move(0)
	case full, b.Pos > 0 && (pending <= b.Pos/8 || total > cap(b.Window)/2-b.Pos):
		// Only bytes that have arrived earn memory, never a declared size.
		earned := int(min(b.base+int64(len(b.Window)), flowLen))
		b.move(max(earned, restLen+1, pending+min(pending, total-pending)))
	}
}

// Read takes raw bytes, for a caller that frames the rest of the stream itself.
func (b *Buffer) Read(p []byte) (int, error) {
	switch {
	case b.err != nil || len(p) == 0:
		return 0, b.err
	case b.pending() == 0:
		b.move(0)
		n, err := b.readSource(p)
		b.base += int64(n)
		return n, err
	}
	n := copy(p, b.Window[b.Pos:])
	b.Pos += n
	return n, nil
}
