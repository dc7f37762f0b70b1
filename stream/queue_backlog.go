package stream

import (
	"sync/atomic"

	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// backlog is the bytes that a sendQueue has accepted and not yet written.
type backlog struct {
	chunks   chunks
	len      int             // bytes in chunks or in the write in progress
	exempt   int             // how many of them do not count against maxQueue; see sendWaiting
	accepted atomic.Int64    // bytes ever queued; it may be read without the queue's lock
	account  *ledger.Account // nil unless Serve made the Conn
}

// add adds a copy of m.
func (b *backlog) add(m message.Message, mode sendMode) {
	size := mode.size(m)
	b.len += size
	b.accepted.Add(int64(size))
	if mode&encoded == 0 {
		var header [headerLen]byte
		putHeader(header[:], m)
		b.chunks.add(header[:], b.len)
	}
	b.chunks.add(m.Content, b.len)
	b.account.Set(ledger.Output, b.chunks.memory)
}

// next returns the next chunk to write, as [chunks.next] does.
func (b *backlog) next(finished pool.Buffer) pool.Buffer {
	oldest := b.chunks.next(finished)
	b.account.Set(ledger.Output, b.chunks.memory)
	return oldest
}

// written returns how many bytes were ever written.
func (b *backlog) written() int64 { return b.accepted.Load() - int64(b.len) }

// wrote records that n bytes have been written.
func (b *backlog) wrote(n int) {
	const step = 16 << 10 // a peer that takes a byte now and then is not making progress
	before := b.written()
	b.len -= n
	if b.written()/step != before/step {
		b.account.Progress(ledger.Output)
	}
	b.exempt = max(b.exempt-n, 0)
}

// release gives the memory back, with any bytes that are in it.
func (b *backlog) release() {
	b.chunks.release()
	b.account.Set(ledger.Output, 0)
}
