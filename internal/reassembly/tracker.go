package reassembly

import (
	"io"
	"sync/atomic"
)

// Tracker tells a source how many of its bytes have been delivered as whole packets.
//
// A connection's idle timeout must not be reset by a peer that trickles bytes and
// never completes a packet. But the framing may be done by a reader that is stacked
// on the connection, such as a batch.Reader. That reader's Buffer registers itself
// here for the length of each read.
type Tracker struct {
	// Foreign is set once something other than the source's own Buffer does the framing.
	Foreign atomic.Bool

	outermost *Buffer // the top of the stack of Buffers whose read is under way
}

// Delivered returns how many bytes the outermost Buffer has delivered to its
// caller. Only the source's Read may call it.
func (t *Tracker) Delivered() int64 { return t.outermost.Delivered() }

// Delivered returns how many bytes b has delivered to its caller.
func (b *Buffer) Delivered() int64 { return b.base + int64(b.Pos) }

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
