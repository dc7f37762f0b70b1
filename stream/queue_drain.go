package stream

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
)

// maxInlineWrite is the most that a sender writes itself, with the queue locked.
const maxInlineWrite = 16 << 10

// readActivity is what a Conn's other goroutines can see of its reader.
type readActivity = pace.Activity

// drainer is the part of a sendQueue that decides when to write, and on which goroutine.
type drainer struct {
	transport   transport
	drainFunc   func() // q.drain; making this method value for each "go" would allocate
	canTryWrite bool   // a copy of the transport's trait, to save a call for each send
	replies     replyGuess

	// Whoever sets draining must start drain. It may set the two fields below without the
	// queue's lock, as nobody else uses them until drain clears draining.
	draining    bool
	yieldFirst  bool       // let other senders run before the first write, so that they share it
	nextInGroup *sendQueue // see hold
}

// replyGuess guesses whether a send is the reader's only reply to its last read.
type replyGuess struct {
	sends uint8 // how many since bytes were last read, counted up to 2
}

// countSend counts a send. It guesses yes for the first one after a read, if the read before
// that one was followed by at most one send, and no further read has begun.
func (g *replyGuess) countSend(reader *readActivity) (onlyReply bool) {
	if reader.Heard.Load() {
		reader.Heard.Store(false)
		onlyReply = g.sends <= 1 && !reader.Reading.Load()
		g.sends = 0
	}
	g.sends = min(g.sends+1, 2)
	return onlyReply
}

// startWriting gets an idle queue's new bytes written. q.mu is locked.
//
// Normally it starts a goroutine, which keeps system calls off the game loop and lets
// several messages share one write. But waking a goroutine doubles the time of the slowest
// round trips. So when the connection's own reader sends its only reply to a read, it
// writes the reply itself, without blocking. Package peer may know that more messages
// follow, which overrides the guess.
func (q *sendQueue) startWriting(onlyReply bool) {
	moreFollows := q.owner.in.TakeMoreFollows()
	if onlyReply && !moreFollows && q.canTryWrite && q.backlog.len <= maxInlineWrite {
		tail := &q.backlog.chunks.tail // so small a backlog is all in one chunk
		n, err := q.transport.tryWrite(tail.B)
		tail.B = append(tail.B[:0], tail.B[n:]...)
		q.wrote(n, err)
		if q.backlog.len == 0 || err != nil {
			q.backlog.release()
			return
		}
	}
	q.draining = true
	q.yieldFirst = moreFollows
	go q.drainFunc()
}

// hold takes an idle queue into a [pace.Group], ahead of next. If it reports true, the caller must
// start drain.
func (q *sendQueue) hold(next *sendQueue) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.draining || !q.canTryWrite {
		return false
	}
	q.draining = true
	q.yieldFirst = false
	q.nextInGroup = next
	return true
}

// drain writes until q is empty, and then does the same for the rest of its group.
func (q *sendQueue) drain() {
	if q.yieldFirst {
		runtime.Gosched()
	}
	for q != nil {
		q = q.drainOne()
	}
}

// drainOne writes until q is empty. Senders fill one chunk while it writes another.
// It returns the next queue that this goroutine must drain, if any.
//
// While other queues wait behind q, it gets one write that cannot block. If that does
// not empty q, the others move to a new goroutine.
func (q *sendQueue) drainOne() (next *sendQueue) {
	var chunk pool.Buffer
	var unsent []byte
	next = q.nextInGroup
	q.nextInGroup = nil
	q.mu.Lock()
	for tried := false; q.backlog.len > 0 && q.failure == nil; tried = true {
		if len(unsent) == 0 {
			chunk = q.backlog.next(chunk)
			unsent = chunk.B
		}
		timeout := q.limits.timeout
		q.mu.Unlock()
		if next != nil && tried {
			go next.drainFunc()
			next = nil
		}
		var n int
		var err error
		if next != nil {
			n, err = q.transport.tryWrite(unsent)
		} else {
			n, err = q.transport.write(unsent, timeout, q)
		}
		q.mu.Lock()
		unsent = unsent[n:]
		q.wrote(n, err)
	}
	q.draining = false
	q.backlog.release()
	q.wake()
	q.mu.Unlock()
	chunk.Release()
	return next
}

// wrote records the result of a write. q.mu is locked.
func (q *sendQueue) wrote(n int, err error) {
	q.backlog.wrote(n)
	if err != nil {
		if !errors.Is(err, ErrSlowPeer) {
			err = fmt.Errorf("%s: %w", sendSubject, reassembly.Permanent(err))
		}
		q.failLocked(err)
	}
	q.wake()
}
