package reassembly

import (
	"io"
	"sync/atomic"
)

// Tracker lets a source see how its bytes are framed. A connection needs that to
// tell a peer that completes packets from one that only drips bytes, also when a
// reader from another package does the framing.
type Tracker struct {
	// Foreign is set once the source is read other than through its own Buffer.
	Foreign atomic.Bool

	outermost *Buffer // whose read is under way
}

// Delivered returns how many bytes the outermost Buffer has delivered to its
// caller. Only the source's Read may call it.
func (t *Tracker) Delivered() int64 { return t.outermost.base + int64(t.outermost.Pos) }

// Tracked is embedded in a source so that [Buffer.SetSource] finds its Tracker.
// It adds no exported name to the source's type.
type Tracked struct{ t *Tracker }

func (s Tracked) tracker() *Tracker { return s.t }

// Track makes b the source's own Buffer, and returns what the source embeds.
func (b *Buffer) Track(t *Tracker) Tracked {
	b.tracker = t
	return Tracked{t}
}

// SetSource makes b pull its bytes from src.
func (b *Buffer) SetSource(src io.Reader) {
	b.source = src
	if tracked, ok := src.(interface{ tracker() *Tracker }); ok {
		b.tracker = tracked.tracker()
		b.tracker.Foreign.Store(true)
	}
}
