// Package reassembly turns arbitrary pieces of a byte stream into whole packets.
// It serves every header format, whether bytes are pulled from an io.Reader or
// pushed by an event loop.
//
// A caller walks [Buffer.Window] with a loop specialised to its header, and
// calls [Buffer.Fill] whenever that loop cannot go on. So a fast loop only
// accepts packets: every refusal, and all handling of memory, is here.
package reassembly

import (
	"fmt"
	"io"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// restLen is the size of the buffer that an idle stream waits on. It is prime, so
// that a flood of equal packets cannot keep ending exactly where it does.
const restLen = 191

// Buffer holds the bytes that have arrived and are not yet delivered. The zero
// value takes pushed bytes; call SetSource to pull them.
type Buffer struct {
	// Window[Pos:] is undelivered. The caller moves Pos past each packet.
	Window []byte
	Pos    int

	source  io.Reader
	tracker *Tracker // the source's, if it has one
	loan    loan

	extraLimit int   // the limit, less the default, so that the zero value is ready
	base       int64 // the stream offset of Window[0]
	err        error // permanent

	owned   []byte // a copy of Window[ownedAt:], or of its start, that results are cut from
	ownedAt int

	held    error  // what the source returned along with data
	offered []byte // pushed bytes that follow Window
	feeding bool   // between Offer and Retain
	lent    bool   // Window is the pusher's memory

	// Otherwise Window lies in store, or in rest when store is empty.
	rest  [restLen]byte
	store pool.Buffer
}

// Limit returns the largest content that is accepted.
func (b *Buffer) Limit() int { return message.DefaultMaxSize + b.extraLimit }

// SetLimit changes the limit, from the next packet on.
func (b *Buffer) SetLimit(n int) { b.extraLimit = ClampLimit(n) - message.DefaultMaxSize }

func (b *Buffer) pending() int { return len(b.Window) - b.Pos }

// Lend returns packet, which lies in the window, as a view that is valid until
// [Buffer.Expire]. Both do nothing unless [SpoilsViews] is true.
func (b *Buffer) Lend(packet []byte) []byte { return b.loan.lend(packet) }

// Expire ends the life of the view that Lend last returned.
func (b *Buffer) Expire() { b.loan.expire() }

// Fill gets bytes until Window[Pos:] starts with a whole packet, and returns the
// lengths of its header and of all of it. It may move the window.
//
// io.EOF means that the source ended between packets, or that the pushed bytes are
// used up. The source's other errors lose nothing. Framing errors are permanent.
func (b *Buffer) Fill(f *Format) (header, total int, err error) {
	for b.err == nil {
		if b.source == nil && b.pending() == 0 && !b.borrow() {
			return 0, 0, io.EOF
		}
		header, total, refusal := f.Measure(b.Window[b.Pos:], b.Limit())
		if refusal != nil {
			return 0, 0, b.Fail(refusal)
		}
		measured := header <= b.pending()
		if b.source == nil {
			err = b.topUp(total)
		} else {
			err = b.pull(f, total)
		}
		if err != nil {
			return 0, 0, err
		}
		if measured {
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
	// A callback may still be looking at the store or at rest, so neither is reused.
	*b = Buffer{err: err, rest: b.rest, loan: b.loan}
	return err
}

// room returns how much memory to take for a packet of that length, of which
// have bytes are here. Memory follows the bytes that arrive, never a declared size.
func (b *Buffer) room(have, total int) int {
	flowing := int(min(b.base+int64(len(b.Window)), flowLen))
	return max(flowing, restLen+1, have+min(have, total-have))
}

// move puts the undelivered bytes at the start of memory that holds size bytes.
func (b *Buffer) move(size int) {
	pending := b.Window[b.Pos:]
	b.base += int64(b.Pos)
	b.Pos, b.owned, b.ownedAt, b.lent = 0, nil, 0, false
	switch held := cap(b.store.B); {
	case size <= restLen:
		b.Window = append(b.rest[:0], pending...)
		if held > 0 {
			b.store.Release()
		}
	case size <= held && held/4 < max(size, flowLen):
		b.Window = append(b.store.B, pending...)
	default:
		store := pool.Get(size)
		b.Window = append(store.B, pending...)
		b.store.Release()
		b.store = store
	}
}
