package reassembly

import (
	"errors"
	"io"

	"github.com/gamewire/gamewire/internal/inline"
)

const (
	// flowLen is how much one read may take while data flows.
	flowLen = 64 << 10
	// emptyReads is how often the source may give nothing before it counts as stuck.
	emptyReads = 100
)

var errBadCount = errors.New("gamewire: Read returned an impossible count")

// pull reads from the source until total bytes are pending.
func (b *Buffer) pull(f *Format, total int) error {
	for pending := b.pending(); pending < total; {
		// The read may block for long, so it gets a pooled buffer only when a
		// packet is under way.
		switch full := len(b.Window) == cap(b.Window); {
		case pending == 0, b.store.B == nil && !full:
			b.move(0)
		case full, b.Pos > 0 && total > cap(b.Window)/8-b.Pos:
			// Moving early leaves room for a long read, and keeps to memory in cache.
			b.move(b.room(pending, total))
		}

		used := len(b.Window)
		room := b.Window[used:cap(b.Window)]
		if total > flowLen/2 {
			// Stopping at a large packet's end saves moving the start of the next.
			room = room[:min(len(room), total-pending)]
		}
		n, err := b.readSource(room)
		if err != nil {
			return b.stopped(f, err)
		}
		b.Window = b.Window[:used+n]
		pending += n
	}
	return nil
}

// stopped returns what to report when the source fails with err.
func (b *Buffer) stopped(f *Format, err error) error {
	if err == io.EOF && b.pending() > 0 {
		return b.End(f)
	}
	if b.pending() < restLen {
		b.move(0)
	}
	return err
}

// readSource returns bytes or an error, never both or neither.
func (b *Buffer) readSource(p []byte) (int, error) {
	return inline.Call2(func() (int, error) {
		if err := b.held; err != nil {
			b.held = nil
			return 0, err
		}
		for range emptyReads {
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
				b.held = ReadError(b.source, err)
				return n, nil
			case n > 0:
				return n, nil
			case err != nil:
				return 0, ReadError(b.source, err)
			}
		}
		return 0, io.ErrNoProgress
	})
}

// Read takes raw bytes, for a caller that frames the rest of the stream itself.
// Pushed bytes end with io.EOF.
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
