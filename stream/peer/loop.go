package peer

import (
	"time"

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
// arrival, and never waits for more. Call it once a tick. On a server, the messages
// of a player who is not reading, or that are costly to decode, may be left for a later
// Drain. Each player's own order is always kept.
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
	l.inbox.retry()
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
