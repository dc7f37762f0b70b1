package resume

import (
	"slices"

	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pool"
)

// largestChunk bounds the room that a log holds beyond its bytes.
const largestChunk = 64 << 10

// sendLog holds the bytes that have been sent and not confirmed. They are in pooled chunks, since
// one growing buffer would leave as much garbage as it holds.
type sendLog struct {
	chunks []pool.Buffer // oldest first
	skip   int           // how many bytes of the first chunk have been dropped
	len    int
	start  uint32 // the count of its first byte
	forgot bool   // the bytes just before start were dropped without a confirmation

	memory  int
	account *ledger.Account
}

func (l *sendLog) end() uint32 { return l.start + uint32(l.len) }

func (l *sendLog) add(p []byte) {
	for len(p) > 0 {
		tail := l.tailWithRoom()
		n := min(len(p), cap(tail.B)-len(tail.B))
		tail.B = append(tail.B, p[:n]...)
		l.len += n
		p = p[n:]
	}
}

// tailWithRoom returns the last chunk, after adding one if that is full. A longer log gets larger ones.
func (l *sendLog) tailWithRoom() *pool.Buffer {
	last := len(l.chunks) - 1
	if last >= 0 && len(l.chunks[last].B) < cap(l.chunks[last].B) {
		return &l.chunks[last]
	}
	chunk := pool.Get(min(l.len/4, largestChunk))
	l.chunks = append(l.chunks, chunk)
	l.memory += cap(chunk.B)
	l.account.Set(ledger.Unconfirmed, l.memory)
	return &l.chunks[last+1]
}

// read fills p with the bytes from count on, which the log must have.
func (l *sendLog) read(p []byte, count uint32) {
	offset := l.skip + int(count-l.start)
	for i := 0; len(p) > 0; i++ {
		chunk := l.chunks[i].B
		passed := min(offset, len(chunk))
		offset -= passed
		p = p[copy(p, chunk[passed:]):]
	}
}

// drop removes the first n bytes.
func (l *sendLog) drop(n int) {
	l.start += uint32(n)
	l.len -= n
	l.skip += n
	finished := 0
	for finished < len(l.chunks) && l.skip >= len(l.chunks[finished].B) {
		chunk := &l.chunks[finished]
		l.skip -= len(chunk.B)
		l.memory -= cap(chunk.B)
		chunk.Release()
		finished++
	}
	l.chunks = slices.Delete(l.chunks, 0, finished)
	l.account.Set(ledger.Unconfirmed, l.memory)
}

// excuseIfShort tells a crowded ledger that the peer is not stalled, if the log is no longer than
// it may be between a good peer's confirmations. Absent peers are then dropped before this one.
func (l *sendLog) excuseIfShort() {
	const short = 256 << 10
	if l.account != nil && l.account.IsCrowded() && l.len <= short {
		l.account.Progress(ledger.Unconfirmed)
	}
}

// forgetBefore drops the bytes before count, if there are any. That is no progress of the peer's.
func (l *sendLog) forgetBefore(count uint32) {
	if n := int32(count - l.start); n > 0 {
		l.drop(int(n))
		l.forgot = true
	}
}

// confirm drops the bytes before count, and reports whether that is within the log.
func (l *sendLog) confirm(count uint32) bool {
	const step = 16 << 10 // a peer that confirms a byte now and then is not making progress
	n := count - l.start
	if n > uint32(l.len) {
		return false
	}
	if l.len-int(n) < step || count/step != l.start/step {
		l.account.Progress(ledger.Unconfirmed)
	}
	l.drop(int(n))
	l.forgot = false
	return true
}
