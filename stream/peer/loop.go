package peer

import (
	"context"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// Loop lets a game loop run a server's or a client's handlers on its own goroutine,
// so that they need no locks. Pings are answered even while the game loop is stalled.
// Only that one goroutine may use the Loop.
type Loop struct {
	inbox *inbox
	stop  func()
	done  chan struct{} // closed after the last event is posted
	err   error         // set before that

	draining bool
	current  *batch // the one being drained, and between ticks the spare
	next     int    // the index of its next event
}

// startLoop runs serve, which returns why it stopped, on a new goroutine.
func startLoop(in *inbox, stop func(), serve func() error) *Loop {
	l := &Loop{inbox: in, stop: stop, done: make(chan struct{}), current: new(batch)}
	go func() {
		defer close(l.done)
		defer stop()
		l.err = serve()
	}()
	return l
}

// Drain runs the joins, handlers and leaves that are waiting, in the order of their
// arrival, and never waits for more. Call it once a tick.
//
// It returns nil until the server or client has stopped and its last event has run.
// Then it returns why: for a server [stream.ErrShutdown] or a listener's error, and
// for a client the error of [Client.Wait].
func (l *Loop) Drain() (err error) {
	if l.draining {
		return nil // a handler has called it
	}
	l.draining = true
	defer func() { l.draining = false }()
	select {
	case <-l.done:
		err = l.err
	default:
	}
	if l.next > 0 {
		l.runCurrent() // a client's handler panicked, and left these over
	}
	l.current = l.inbox.swap(l.current)
	l.runCurrent()
	return err
}

func (l *Loop) runCurrent() {
	b := l.current
	for l.next < len(b.events) {
		e := &b.events[l.next]
		l.next++
		e.to.deliver(e.kind, message.Message{Class: e.route.Class, Flag: e.route.Flag, Content: b.contents.B[e.start:e.end:e.end]})
	}
	l.next = 0
	b.recycle()
}

// Close stops the server or client, and drains until it has stopped, so that every
// player who joined has left. Defer it. Within a handler it only begins the stop.
func (l *Loop) Close() {
	l.stop()
	for !l.draining && l.Drain() == nil {
		select {
		case <-l.done:
		case <-time.After(5 * time.Millisecond):
		}
	}
}

type eventKind uint8

const (
	eventMessage eventKind = iota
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

// batch is the events of one tick. Messages wait as bytes, not as values, so that
// their memory is known and can be used again.
type batch struct {
	events   []event
	contents pool.Buffer
	drained  chan struct{} // made by those who wait, and closed when the events have run
}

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
}

func newInbox(limit int) *inbox { return &inbox{limit: limit, filling: new(batch)} }

// minMessageCost is the least that a message counts against a quota. Handling even an
// empty one takes time, and one player's flood must not make a tick long.
const minMessageCost = 256

// quota is how much one sender has put in a batch. The inbox's lock guards it.
type quota struct {
	round uint64
	used  int
}

// postMessage queues a copy of m. If the sender's quota is used up, it first waits for
// the next tick, and gives up if ctx ends. A sender's first message always fits.
func (in *inbox) postMessage(ctx context.Context, to recipient, q *quota, m message.Message) bool {
	cost := max(len(m.Content), minMessageCost)
	in.mu.Lock()
	if q.round == in.round && q.used > 0 && cost > in.limit-q.used {
		drained := in.filling.whenDrained()
		in.mu.Unlock()
		select {
		case <-drained:
		case <-ctx.Done():
			return false
		}
		in.mu.Lock()
	}
	if q.round != in.round {
		*q = quota{round: in.round}
	}
	q.used += cost
	b := in.filling
	start := len(b.contents.B)
	copy(b.contents.Extend(len(m.Content)), m.Content)
	b.events = append(b.events, event{to: to, start: start, end: len(b.contents.B), route: message.Route{Class: m.Class, Flag: m.Flag}})
	in.mu.Unlock()
	return true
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
