package stream

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// sendQueue holds the bytes that wait to be written to a transport, and writes
// them on a goroutine that exists only while there are any. It is safe for
// concurrent use.
type sendQueue struct {
	owner *Conn // whose reads guide the writing, and end when it fails

	mu      sync.Mutex
	backlog backlog
	limits  sendLimits
	drainer
	changed chan struct{} // made by a goroutine that waits, and closed on any progress
	refusal error         // why sends are refused: the Conn is closing, or delivery has failed
	failure error         // why the queued bytes were abandoned
}

func (q *sendQueue) init(owner *Conn, t transport) {
	q.owner = owner
	q.limits = sendLimits{maxSize: message.DefaultMaxSize, maxQueue: defaultMaxQueue, timeout: defaultSendTimeout}
	q.drainer = drainer{transport: t, drainFunc: q.drain, canTryWrite: t.traits().canTryWrite}
}

// sendMode says how a send behaves.
type sendMode uint8

const (
	// encoded: the Content is already framed, so it gets no header.
	encoded sendMode = 1 << iota
	// broadcasting: the sender gets an error about the message, but none about the connection.
	broadcasting
	// anySize: the limit on a message's size does not apply.
	anySize
)

// size returns how many bytes m takes in the queue.
func (mode sendMode) size(m message.Message) int {
	if mode&encoded != 0 {
		return len(m.Content)
	}
	return headerLen + len(m.Content)
}

// send queues m. If there is no room, it fails the connection with ErrSlowPeer.
func (q *sendQueue) send(m message.Message, mode sendMode) error {
	q.mu.Lock()
	err := q.add(m, mode)
	q.unlockAfterAdd()
	return err
}

// unlockAfterAdd unlocks q.mu, and then enforces the server's limit on memory. That may
// fail any queue, so it cannot be done under the lock.
func (q *sendQueue) unlockAfterAdd() {
	q.mu.Unlock()
	q.backlog.account.Settle()
}

// sendWaiting waits for room and then queues m.
//
// If bulk data could fill the queue, the next ordinary send would overflow it and
// drop the peer. So m waits until it fits in the first half. A message that is larger
// than that half waits for an empty queue, and its bytes beyond the half do not count
// against the limit.
func (q *sendQueue) sendWaiting(ctx context.Context, m message.Message, mode sendMode) error {
	size := mode.size(m)
	q.mu.Lock()
	defer q.unlockAfterAdd()
	for ; ctx.Err() == nil; q.wait(ctx) {
		half := q.limits.maxQueue / 2
		if q.backlog.len == 0 || size <= half-q.backlog.len || q.refusal != nil || q.limits.tooLarge(m, mode, q.Total()) != nil {
			err := q.add(m, mode)
			if err == nil && size > half {
				q.backlog.exempt = max(q.backlog.len-half, 0)
			}
			return err
		}
	}
	return ctx.Err()
}

// SendAnySize queues m whatever the limit on a message is. As in sendWaiting, a large message's
// bytes beyond half of the queue do not count against the limit.
func (q *sendQueue) SendAnySize(m message.Message) {
	size := anySize.size(m)
	q.mu.Lock()
	defer q.unlockAfterAdd()
	if half := q.limits.maxQueue / 2; size > half && q.backlog.exempt == 0 {
		q.backlog.exempt = size - half
	}
	if err := q.add(m, anySize); err != nil && q.refusal == nil {
		// The next message would build on this one, so the peer must get no more.
		q.failLocked(fmt.Errorf("%w: %d bytes wait, and %d more do not fit", ErrSlowPeer, q.backlog.len, size))
	}
}

// add is send with q.mu locked.
func (q *sendQueue) add(m message.Message, mode sendMode) error {
	size := mode.size(m)
	if q.refusal != nil || size > q.limits.maxQueue-(q.backlog.len-q.backlog.exempt) || q.limits.isOverMaxSize(m, mode) {
		return q.refuse(m, mode)
	}
	q.backlog.add(m, mode)
	onlyReply := q.replies.countSend(&q.owner.in.readActivity)
	if !q.draining {
		q.startWriting(onlyReply)
	}
	return nil
}

// refuse returns the error for a message that the queue cannot take. If the only
// reason is lack of room, it also fails the connection, since the peer must not get
// later messages after missing this one.
func (q *sendQueue) refuse(m message.Message, mode sendMode) error {
	if err := q.limits.tooLarge(m, mode, q.Total()); err != nil {
		return err
	}
	if q.refusal == nil {
		q.failLocked(fmt.Errorf("%w: %d bytes wait and %d more would pass the queue's limit of %d", ErrSlowPeer, q.backlog.len, mode.size(m), q.limits.maxQueue))
	}
	if mode&broadcasting != 0 {
		return nil
	}
	return q.refusal
}

// close makes later sends fail with cause. It returns the send timeout, which is how
// long Close may take.
func (q *sendQueue) close(cause error) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.refusal == nil {
		q.refusal = cause
	}
	q.wake()
	return q.limits.timeout
}

// flush waits until everything is written. If ctx ends first, it fails the
// connection with ErrSlowPeer.
func (q *sendQueue) flush(ctx context.Context) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.backlog.len > 0 && q.failure == nil {
		if ctx.Err() != nil {
			q.failLocked(fmt.Errorf("%w: closed with %d bytes unsent", ErrSlowPeer, q.backlog.len))
			break
		}
		q.wait(ctx)
	}
	return q.failure
}

// failed returns why delivery has failed, or nil.
func (q *sendQueue) failed() error { return q.awaitWrite(0) }

// awaitWrite waits up to limit for a write in progress to return. Then it returns why
// delivery has failed, or nil.
func (q *sendQueue) awaitWrite(limit time.Duration) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.draining && limit > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		defer cancel()
		for q.draining && q.failure == nil && ctx.Err() == nil {
			q.wait(ctx)
		}
	}
	return q.failure
}

// fail abandons what is queued and refuses later sends. Only the first cause counts.
func (q *sendQueue) fail(cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failLocked(cause)
}

func (q *sendQueue) failLocked(cause error) {
	if q.failure != nil {
		return
	}
	q.failure = cause
	if q.refusal == nil {
		q.refusal = cause
	}
	q.backlog.release()
	q.wake()
	q.owner.sendFailed(cause)
}

// Total returns how many bytes were ever queued.
func (q *sendQueue) Total() int64 { return q.backlog.accepted.Load() }

// Output returns the state of the queue.
func (q *sendQueue) Output() pace.Output {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.failure != nil {
		return pace.Output{Failure: q.failure}
	}
	return pace.Output{Queued: q.backlog.len, Written: q.backlog.written()}
}

// wait unlocks q.mu until something changes or ctx ends.
func (q *sendQueue) wait(ctx context.Context) {
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	changed := q.changed
	q.mu.Unlock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
	q.mu.Lock()
}

// wake ends every wait. q.mu is locked.
func (q *sendQueue) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}
