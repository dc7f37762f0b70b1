// Package reassembly turns arbitrary pieces of a byte stream into whole packets.
// It serves every header format, whether bytes are pulled from an io.Reader or
// pushed by an event loop.
//
// A caller gets each packet from [Buffer.Fill]. It may first look in [Buffer.Window] for
// one that is whole and valid, but all errors and all memory management are in this package.
package reassembly

import (
	"fmt"
	"io"
	"math"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

const (
	// idleLen is the size of the small buffer that a stream reads into between
	// packets, when the read may block for a long time. Reading there is slow, and
	// a stream returns to it whenever a read ends exactly at a packet's end. The size
	// is prime so that a run of equal packets cannot make that happen on every read.
	// It is also as large as it can be while an idle stream.Conn stays under 1 KiB.
	idleLen = 173

	// busyLen is the size of the pooled buffer that a stream reads into while it is
	// in the middle of a packet.
	busyLen = 64 << 10

	// A peer can declare a large packet and never send it. So beyond busyLen, a
	// packet gets at most this many times as much memory as has arrived of it.
	maxGrowth = 8
)

// Buffer holds the bytes that have arrived and are not yet delivered. The zero
// value takes pushed bytes; call SetSource to pull them.
type Buffer struct {
	// Window[Pos:] is undelivered. The caller moves Pos past each packet.
	Window []byte
	Pos    int

	source  io.Reader
	tracker *Tracker // the source's, if it has one
	loan    loan

	extraLimit int   // the limit minus the default, so that the zero value has the default
	base       int64 // the stream offset of Window[0]
	err        error // a framing error, which every later call returns

	// Own cuts small packets from one shared copy of a part of the window.
	owned   []byte
	ownedAt int // the index in Window at which that copy starts

	deferredErr error // came from the source together with data, and is returned by the next read

	offered []byte // pushed bytes that follow Window
	missing int    // how many bytes the unfinished packet in Window still needs; 0 if not known
	feeding bool   // between Offer and Retain

	// Window lies in the pusher's slice if inPlace is set. Otherwise it lies in store,
	// or in idle if store is empty.
	inPlace bool
	idle    [idleLen]byte
	store   pool.Buffer
}

// Limit returns the largest content that is accepted.
func (b *Buffer) Limit() int { return message.DefaultMaxSize + b.extraLimit }

// SetLimit changes the limit, from the next packet on.
func (b *Buffer) SetLimit(n int) {
	b.extraLimit = ClampLimit(n) - message.DefaultMaxSize
	b.missing = 0 // so that an unfinished packet is checked against the new limit
}

func (b *Buffer) pending() int { return len(b.Window) - b.Pos }

// Lend returns packet, which lies in the window, as a view that is valid until
// [Buffer.Expire]. Both do nothing unless [SpoilsViews] is true.
func (b *Buffer) Lend(packet []byte) []byte { return b.loan.lend(packet) }

// Expire ends the life of the view that Lend last returned.
func (b *Buffer) Expire() { b.loan.expire() }

// Fill gets bytes until Window[Pos:] starts with a whole packet, and returns the
// length of its header and its total length. It may move the window.
//
// io.EOF means that the source ended between packets, or that the pushed bytes are
// used up. After any other error of the source, Fill can be retried. A framing
// error is permanent.
func (b *Buffer) Fill(f *Format) (header, total int, err error) {
	for b.err == nil {
		if b.source == nil && b.pending() == 0 && !b.useOffered() {
			return 0, 0, io.EOF
		}
		header, total, refusal := f.Measure(b.Window[b.Pos:], b.Limit())
		if refusal != nil {
			return 0, 0, b.Fail(refusal)
		}
		if total <= b.pending() {
			return header, total, nil
		}
		wholeHeader := header <= b.pending() // otherwise total is only a lower bound
		if b.source != nil {
			if err := b.pull(f, total); err != nil {
				return 0, 0, err
			}
		} else {
			b.missing = total - b.pending()
			if len(b.offered) > 0 {
				b.offered = b.topUp(b.offered)
			}
			if b.missing > 0 {
				return 0, 0, io.EOF
			}
		}
		if wholeHeader {
			return header, total, nil
		}
	}
	return 0, 0, b.err
}

// End marks the end of the stream. It fails if any bytes are undelivered.
func (b *Buffer) End(f *Format) error {
	left := b.pending() + len(b.offered)
	if left == 0 {
		return b.err
	}
	header, total, _ := f.Measure(b.Window[b.Pos:], b.Limit())
	reason := fmt.Sprintf("closed with %d bytes undelivered", left)
	if left < header {
		reason = fmt.Sprintf("ends after %d bytes, inside the header", left)
	} else if left < total {
		reason = fmt.Sprintf("ends after %d of %d content bytes", left-header, total-header)
	}
	return b.Fail(f.Error(message.ErrTruncated, reason))
}

// Fail ends the stream with err, whose offset counts from Window[Pos].
func (b *Buffer) Fail(err *message.Error) error {
	err.Offset += b.base + int64(b.Pos)
	// A callback may still be using a view. So the store is left to the garbage
	// collector instead of the pool, and the idle buffer keeps its bytes.
	*b = Buffer{err: err, idle: b.idle, loan: b.loan}
	return err
}

// capacityFor returns how much memory to take for a packet of total bytes, of which
// arrived are here.
func (b *Buffer) capacityFor(arrived, total int) int {
	// Room beyond the packet lets one read fetch many. A new stream gets only as much
	// of that as it has received so far.
	readAhead := int(min(b.base+int64(len(b.Window)), busyLen))
	allowed := pool.RoundDown(min(arrived, math.MaxInt/maxGrowth) * maxGrowth)
	return max(readAhead, idleLen+1, min(total, allowed))
}

// move puts the undelivered bytes at the start of memory that holds size bytes.
func (b *Buffer) move(size int) {
	pending := b.Window[b.Pos:]
	b.base += int64(b.Pos)
	b.Pos = 0
	b.owned = nil
	b.ownedAt = 0
	b.inPlace = false
	held := cap(b.store.B)
	switch {
	case size <= idleLen:
		b.Window = append(b.idle[:0], pending...)
		if held > 0 {
			b.store.Release()
		}
	case size <= held && held/4 < max(size, busyLen): // the store is large enough, and not far too large
		b.Window = append(b.store.B, pending...)
	default:
		store := pool.Get(size)
		b.Window = append(store.B, pending...)
		b.store.Release()
		b.store = store
	}
}
