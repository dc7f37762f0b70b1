package stream

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const (
	defaultMaxQueue    = 4 << 20
	defaultSendTimeout = 10 * time.Second
)

// sendQueue holds the bytes that wait to be written to a transport, and writes
// them on a goroutine that exists only while there are any. It is safe for
// concurrent use.
type sendQueue struct {
	transport transport
	reads     *readActivity
	drainer   func()      // q.drain, kept so that starting it does not allocate
	onFailure func(error) // called once, with mu locked

	mu       sync.Mutex
	chunks   chunks
	inPlace  inPlace
	backlog  int           // bytes in chunks or in the write under way
	exempt   int           // how many of them do not count against maxQueue; see sendWaiting
	accepted int64         // bytes ever queued
	changed  chan struct{} // made by those who wait, and closed on any progress
	refusal  error         // why sends are refused
	failure  error         // why delivery was given up

	maxSize    int
	maxQueue   int
	timeout    time.Duration
	maxSizeSet bool // by the user, so that raising the read limit leaves it alone

	direct   bool // the transport's trait, which every answer checks
	draining bool
	gathers  bool  // the next drain lets other senders run first
	sends    uint8 // since bytes were last read, counted up to 2
}

func (q *sendQueue) init(t transport, reads *readActivity, onFailure func(error)) {
	q.transport, q.reads, q.direct, q.drainer, q.onFailure = t, reads, t.traits().direct, q.drain, onFailure
	q.maxSize, q.maxQueue, q.timeout = message.DefaultMaxSize, defaultMaxQueue, defaultSendTimeout
}

// sendMode says how a send behaves.
type sendMode uint8

const (
	// encoded: the Content is already framed, so it gets no header.
	encoded sendMode = 1 << iota
	// broadcasting: the sender has other receivers to serve, so it never writes
	// by itself, and is told only of a fault in the message.
	broadcasting
)

// size returns how many bytes m takes in the queue.
func (mode sendMode) size(m message.Message) int {
	if mode&encoded != 0 {
		return len(m.Content)
	}
	return headerLen + len(m.Content)
}

// send queues m, or drops the peer if there is no room.
func (q *sendQueue) send(m message.Message, mode sendMode) error {
	q.mu.Lock()
	err := q.add(m, mode)
	q.mu.Unlock()
	return err
}

// sendWaiting queues m once it fits in half of the queue, which leaves the other
// half to senders that cannot wait. Something larger than that half waits for an
// empty queue, and its excess is exempt from the limit.
func (q *sendQueue) sendWaiting(ctx context.Context, m message.Message, mode sendMode) error {
	size := mode.size(m)
	q.mu.Lock()
	defer q.mu.Unlock()
	for ; ctx.Err() == nil; q.wait(ctx) {
		half := q.maxQueue / 2
		if q.backlog == 0 || size <= half-q.backlog || q.refusal != nil || q.tooLarge(m, mode) != nil {
			err := q.add(m, mode)
			if err == nil && size > half {
				q.exempt = max(q.backlog-half, 0)
			}
			return err
		}
	}
	return ctx.Err()
}

// add is send with q.mu locked.
func (q *sendQueue) add(m message.Message, mode sendMode) error {
	size := mode.size(m)
	if q.refusal != nil || size > q.maxQueue-(q.backlog-q.exempt) || len(m.Content) > q.maxSize && mode&encoded == 0 {
		return q.refuse(m, mode)
	}
	q.backlog += size
	q.accepted += int64(size)
	if mode&encoded != 0 {
		q.chunks.add(m.Content, q.backlog)
	} else if room := q.chunks.extend(size); room != nil {
		putMessage(room, m)
	} else {
		var header [headerLen]byte
		putHeader(header[:], m)
		q.chunks.add(header[:], q.backlog)
		q.chunks.add(m.Content, q.backlog)
	}
	if soleAnswer := q.countSend(); !q.draining {
		q.startWriting(soleAnswer && mode&broadcasting == 0)
	}
	return nil
}

// tooLarge says why even an empty queue would not take m.
func (q *sendQueue) tooLarge(m message.Message, mode sendMode) error {
	if len(m.Content) > q.maxSize && mode&encoded == 0 {
		return tooLarge(q.accepted, len(m.Content), q.maxSize)
	}
	if size := mode.size(m); size > q.maxQueue {
		reason := fmt.Sprintf("%d bytes are more than the whole queue's limit of %d", size, q.maxQueue)
		return &message.Error{Subject: sendSubject, Offset: q.accepted, Reason: reason, Err: message.ErrTooLarge}
	}
	return nil
}

// refuse turns down a message that the queue cannot take. If that is only for
// lack of room, the peer would miss a message, so it is dropped.
func (q *sendQueue) refuse(m message.Message, mode sendMode) error {
	if err := q.tooLarge(m, mode); err != nil {
		return err
	}
	if q.refusal == nil {
		q.failLocked(fmt.Errorf("%w: %d bytes wait and %d more would pass the queue's limit of %d", ErrSlowPeer, q.backlog, mode.size(m), q.maxQueue))
	}
	if mode&broadcasting != 0 {
		return nil
	}
	return q.refusal
}

// close refuses later sends with cause, and returns how long Close may take.
func (q *sendQueue) close(cause error) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.refusal == nil {
		q.refusal = cause
	}
	q.wake()
	return q.timeout
}

// flush waits until everything is written. If ctx ends first, it drops the peer.
func (q *sendQueue) flush(ctx context.Context) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.backlog > 0 && q.failure == nil {
		if ctx.Err() != nil {
			q.failLocked(fmt.Errorf("%w: closed with %d bytes unsent", ErrSlowPeer, q.backlog))
			break
		}
		q.wait(ctx)
	}
	return q.failure
}

// settle gives a write that is under way up to patience to return, and then
// returns why delivery has failed, if it has.
func (q *sendQueue) settle(patience time.Duration) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.draining && patience > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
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
	q.chunks.release()
	q.wake()
	q.onFailure(cause)
}

// queued returns how many bytes wait to be written.
func (q *sendQueue) queued() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.failure != nil {
		return 0
	}
	return q.backlog
}

// total returns how many bytes were ever queued.
func (q *sendQueue) total() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.accepted
}

func (q *sendQueue) setMaxSize(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.maxSize, q.maxSizeSet = reassembly.ClampLimit(n), true
}

// followReadLimit lets a Conn send as much as it reads, unless told otherwise.
func (q *sendQueue) followReadLimit(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.maxSizeSet {
		q.maxSize = max(reassembly.ClampLimit(n), message.DefaultMaxSize)
	}
}

func (q *sendQueue) setMaxQueue(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.maxQueue = reassembly.ClampLimit(n)
	q.wake()
}

func (q *sendQueue) setTimeout(d time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.timeout = min(d, forever)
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

func (q *sendQueue) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}
