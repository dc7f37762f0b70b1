package peer

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

type eventKind uint8

const (
	eventMessage  eventKind = iota
	eventDatagram           // for a client
	eventJoin
	eventLeave
	eventNothing // only marks a place in the queue
)

// recipient is a server's player, or a client.
type recipient interface {
	deliver(eventKind, message.Message)
}

type event struct {
	to         recipient
	start, end int // of a message's content, in its batch
	route      message.Route
	kind       eventKind
}

// eventSize is about how much memory an event takes.
const eventSize = 48

// batch is the events of one tick. Messages wait as bytes, not as values, so that
// their memory is known and can be used again.
type batch struct {
	events   []event
	contents pool.Buffer
	drained  chan struct{} // made by those who wait, and closed when the events have run
}

func (b *batch) memory() int { return len(b.contents.B) + eventSize*len(b.events) }

// recycle empties b. It keeps the memory, unless most of that is left from a burst.
func (b *batch) recycle() {
	if b.drained != nil {
		close(b.drained)
	}
	clear(b.events)
	if cap(b.events) > max(8*len(b.events), 4<<10) {
		b.events = nil
	}
	if cap(b.contents.B)/8 > max(len(b.contents.B), 8<<10) {
		b.contents.Release()
	}
	b.events, b.contents.B, b.drained = b.events[:0], b.contents.B[:0], nil
}

// inbox gathers events from the connections' goroutines for a Loop.
type inbox struct {
	limit int // for each sender in one batch

	mu      sync.Mutex
	filling *batch
	round   uint64 // counts the batches

	// retries run the events that earlier Drains have parked. Each reports whether it has
	// finished. Only the game loop uses them.
	retries []func() bool
}

func newInbox(limit int) *inbox { return &inbox{limit: limit, filling: new(batch)} }

// minMessageCost is the least that a message counts against a quota. Handling even an
// empty one takes time, and one player's flood must not make a tick long.
const minMessageCost = 256

// Quotas alone would let ten thousand senders fill a batch with 640 MiB. So once it holds
// fullQuotas times the quota, each sender may add only reservedQuota. That is enough for
// ordinary play, which therefore does not wait for other players' floods.
const (
	fullQuotas        = 128
	reservedQuota     = 1 << 10
	defaultMaxBacklog = 64 << 10
)

// quota is how much one sender has put in a batch. The inbox's lock guards it.
type quota struct {
	round uint64
	used  int
}

// hasRoom reports whether a sender may add a message of that cost to the batch.
func (in *inbox) hasRoom(q *quota, cost int) bool {
	if q.round != in.round {
		*q = quota{round: in.round}
	}
	if q.used > 0 && cost > in.limit-q.used { // a first message may be larger than the quota
		return false
	}
	return cost <= reservedQuota-q.used || in.filling.memory()/fullQuotas < max(in.limit, defaultMaxBacklog)
}

// postMessage queues a copy of m. If there is no room, it first waits for a later tick, and
// gives up if ctx ends.
func (in *inbox) postMessage(ctx context.Context, to recipient, q *quota, m message.Message) bool {
	in.mu.Lock()
	for !in.hasRoom(q, costOf(m)) {
		drained := in.filling.whenDrained()
		in.mu.Unlock()
		select {
		case <-drained:
		case <-ctx.Done():
			return false
		}
		in.mu.Lock()
	}
	in.add(to, eventMessage, q, m)
	in.mu.Unlock()
	return true
}

// offer is like postMessage, but drops m if there is no room.
func (in *inbox) offer(to recipient, kind eventKind, q *quota, m message.Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.hasRoom(q, costOf(m)) {
		in.add(to, kind, q, m)
	}
}

func costOf(m message.Message) int { return max(len(m.Content), minMessageCost) }

// add queues a copy of m. in.mu is locked.
func (in *inbox) add(to recipient, kind eventKind, q *quota, m message.Message) {
	q.used += costOf(m)
	b := in.filling
	start := len(b.contents.B)
	copy(b.contents.Extend(len(m.Content)), m.Content)
	b.events = append(b.events, event{to: to, kind: kind, start: start, end: len(b.contents.B), route: routeOf(m)})
}

// post queues an event that is not a message. The result is closed once it has run.
func (in *inbox) post(to recipient, kind eventKind) <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.filling.events = append(in.filling.events, event{to: to, kind: kind})
	return in.filling.whenDrained()
}

func (b *batch) whenDrained() <-chan struct{} {
	if b.drained == nil {
		b.drained = make(chan struct{})
	}
	return b.drained
}

// swap returns the events so far, and gathers later ones in empty.
func (in *inbox) swap(empty *batch) *batch {
	in.mu.Lock()
	defer in.mu.Unlock()
	full := in.filling
	in.filling = empty
	in.round++
	return full
}

// retryLater has each later Drain call run, until that reports true.
func (in *inbox) retryLater(run func() bool) { in.retries = append(in.retries, run) }

// retry calls the retries. They may be waiting for the same ration, so the order is random.
func (in *inbox) retry() {
	rand.Shuffle(len(in.retries), func(i, j int) { in.retries[i], in.retries[j] = in.retries[j], in.retries[i] })
	for i, run := range in.retries {
		if run != nil && run() {
			in.retries[i] = nil
		}
	}
	in.retries = slices.DeleteFunc(in.retries, func(run func() bool) bool { return run == nil })
}
