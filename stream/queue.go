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
	drainFunc func()      // q.drain; making this method value for each "go" would allocate
	onFailure func(error) // called once, with mu locked

	mu       sync.Mutex
	chunks   chunks
	inPlace  inPlace
	backlog  int           // bytes in chunks or in the write in progress
	exempt   int           // how many of them do not count against maxQueue; see sendWaiting
	accepted int64         // bytes ever queued
	changed  chan struct{} // made by a goroutine that waits, and closed on any progress
	refusal  error         // why sends are refused: the Conn is closing, or delivery has failed
	failure  error         // why the queued bytes were abandoned

	maxSize    int
	maxQueue   int
	timeout    time.Duration
	served     bool // the limits come from a Config
	maxSizeSet bool // the user set maxSize, so it no longer follows the read limit

	canTryWrite bool  // a copy of the transport's trait, to save a call for each send
	sends       uint8 // how many since bytes were last read, counted up to 2

	// Whoever sets draining must start drain. It may set the two fields below without
	// mu, as nobody else uses them until drain clears draining.
	draining    bool
	yieldFirst  bool       // let other senders run before the first write, so that they share it
	nextInGroup *sendQueue // see writeGroup
}

func (q *sendQueue) init(t transport, reads *readActivity, onFailure func(error)) {
	q.transport, q.canTryWrite, q.reads = t, t.traits().canTryWrite, reads
	q.drainFunc, q.onFailure = q.drain, onFailure
	q.maxSize, q.maxQueue, q.timeout = message.DefaultMaxSize, defaultMaxQueue, defaultSendTimeout
}

// sendMode says how a send behaves.
type sendMode uint8

const (
	// encoded: the Content is already framed, so it gets no header.
	encoded sendMode = 1 << iota
	// broadcasting: the send comes from a writeGroup, which starts the writing where it
	// can. The sender gets an error about the message, but none about the connection.
	broadcasting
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
	q.mu.Unlock()
	return err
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
	onlyReply := q.countSend() && mode&broadcasting == 0
	if leftToGroup := mode&broadcasting != 0 && q.canTryWrite; !q.draining && !leftToGroup {
		q.startWriting(onlyReply)
	}
	return nil
}

// tooLarge returns an error if even an empty queue would not take m.
func (q *sendQueue) tooLarge(m message.Message, mode sendMode) error {
	if len(m.Content) > q.maxSize && mode&encoded == 0 {
		reason := reassembly.OverLimit(uint64(len(m.Content)), q.maxSize)
		if q.served {
			reason += "; raise Config.MaxSendSize"
		}
		return &message.Error{Subject: messageFormat.Subject, Offset: q.accepted, Reason: reason, Err: message.ErrTooLarge}
	}
	if size := mode.size(m); size > q.maxQueue {
		reason := fmt.Sprintf("%d bytes are more than the whole queue's limit of %d", size, q.maxQueue)
		return &message.Error{Subject: sendSubject, Offset: q.accepted, Reason: reason, Err: message.ErrTooLarge}
	}
	return nil
}

// refuse returns the error for a message that the queue cannot take. If the only
// reason is lack of room, it also fails the connection, since the peer must not get
// later messages after missing this one.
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

// close makes later sends fail with cause. It returns the send timeout, which is how
// long Close may take.
func (q *sendQueue) close(cause error) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.refusal == nil {
		q.refusal = cause
	}
	q.wake()
	return q.timeout
}

// flush waits until everything is written. If ctx ends first, it fails the
// connection with ErrSlowPeer.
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

// followReadLimit lets a Conn send messages as large as those that it reads, unless
// the user has set a limit for sending.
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

// wake ends every wait. q.mu is locked.
func (q *sendQueue) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}
