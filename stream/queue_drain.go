package stream

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
)

// readActivity is what a Conn's reader shows to its other goroutines.
type readActivity = pace.Activity

// countSend reports whether this send is likely to be the only answer to the last
// read, as the one before was. q.mu is locked.
func (q *sendQueue) countSend() (soleAnswer bool) {
	if q.reads.Heard.Load() {
		q.reads.Heard.Store(false)
		soleAnswer, q.sends = q.sends <= 1, 0
	}
	q.sends = min(q.sends+1, 2)
	return soleAnswer
}

// startWriting sees to it that the queue gets written. q.mu is locked.
//
// Waking a goroutine would double the time of a round trip, so the reader writes
// a sole answer itself. Anything else is better gathered, and off the game loop.
// A hint from package peer overrides that guess.
func (q *sendQueue) startWriting(soleAnswer bool) {
	hint := q.reads.TakeHint()
	if (hint == pace.Alone || soleAnswer && hint == pace.Unknown && !q.reads.Reading.Load()) && q.direct && q.backlog <= flushLen {
		tail := &q.chunks.tail // which has it all, as there is so little
		n, err := q.transport.tryWrite(tail.B)
		tail.B = append(tail.B[:0], tail.B[n:]...)
		if q.wrote(n, err); q.backlog == 0 || err != nil {
			q.chunks.release()
			return
		}
	}
	q.draining, q.gathers = true, hint == pace.Crowd
	go q.drainer()
}

// drain writes until the queue is empty. Senders fill one chunk while it writes another.
func (q *sendQueue) drain() {
	var chunk pool.Buffer
	var unsent []byte
	if q.gathers { // nobody else writes it while draining is set
		runtime.Gosched()
	}
	q.mu.Lock()
	for q.backlog > 0 && q.failure == nil {
		if len(unsent) == 0 {
			chunk = q.chunks.next(chunk)
			unsent = chunk.B
		}
		timeout := q.timeout
		q.mu.Unlock()
		n, err := q.transport.write(unsent, timeout, q)
		q.mu.Lock()
		unsent = unsent[n:]
		q.wrote(n, err)
	}
	q.draining = false
	q.chunks.release()
	q.wake()
	q.mu.Unlock()
	chunk.Release()
}

// wrote takes the result of a write. q.mu is locked.
func (q *sendQueue) wrote(n int, err error) {
	q.backlog -= n
	q.exempt = max(q.exempt-n, 0)
	if err != nil {
		if !errors.Is(err, ErrSlowPeer) {
			err = fmt.Errorf("%s: %w", sendSubject, reassembly.Permanent(err))
		}
		q.failLocked(err)
	}
	q.wake()
}
