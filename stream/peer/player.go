package peer

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// player is a Conn with the user's value for it. It takes the connection through its
// life: the handshake, join, the messages and leave.
type player[P any] struct {
	Conn
	server *Server[P]
	quota  quota
	parked atomic.Pointer[parking] // nil unless events wait for a later Drain

	// Only the goroutine that runs the handlers uses these.
	value   P
	joined  bool
	decoder decoder
	answers bucket
	gate    outputGate
	goneAt  time.Duration // the connection's age when a waiting message first found it ended
}

// errHandlerExited is the cause when a handler calls runtime.Goexit, as t.Fatal does.
var errHandlerExited = errors.New("peer: a handler ended its goroutine")

// serve runs on the connection's goroutine, and returns what stream.Serve should log.
func (p *player[P]) serve() error {
	p.host.track(&p.Conn, false)
	switch {
	case !p.shakeHands():
		p.host.forget(&p.Conn)
	case p.host.inbox == nil:
		p.serveDirectly()
	default:
		p.serveThrough(p.host.inbox)
	}
	if p.expelled.Load() {
		return nil // it was a kick, or has been logged
	}
	return context.Cause(p.ctx)
}

// serveDirectly runs the handlers on the connection's goroutine.
func (p *player[P]) serveDirectly() {
	defer p.runLeave()
	defer p.end(errHandlerExited, control.InternalError, "") // it has ended already, in any other case
	defer p.recoverPanic()
	p.runJoin()
	for m, err := range p.conn.Views() {
		if err != nil || p.expelled.Load() {
			p.endAfterRead(err)
			return
		}
		if m.Class != control.Class || !p.handleAtOnce(m) {
			var pause backoff
			for !p.tryHandle(m) {
				pause.sleep()
			}
		}
	}
	p.endAfterRead(io.EOF)
}

// serveThrough queues everything for the game loop.
func (p *player[P]) serveThrough(in *inbox) {
	in.post(p, eventJoin)
	err := io.EOF
	for m, readErr := range p.conn.Views() {
		if readErr != nil {
			err = readErr
		} else if m.Class != control.Class || !p.handleAtOnce(m) {
			p.awaitParked(p.ctx.Done())
			if !in.postMessage(p.ctx, p, &p.quota, m) {
				break
			}
		}
	}
	if errors.Is(err, stream.ErrShutdown) {
		// The calls that are queued can still get their answers before the goodbye.
		p.postAndWait(in, eventNothing)
	}
	p.endAfterRead(err)
	// The player keeps its place among MaxConns until it has left. Otherwise clients that
	// come and go could fill the inbox without bound while the game loop is stalled.
	p.postAndWait(in, eventLeave)
}

// postAndWait waits until the event has run, or a shutdown can wait no longer.
func (p *player[P]) postAndWait(in *inbox, kind eventKind) {
	select {
	case <-in.post(p, kind):
	case <-p.host.overdue:
	}
	p.awaitParked(p.host.overdue)
}

// handleAtOnce handles the control messages that must not wait for the game loop, and
// reports whether m was one.
func (p *player[P]) handleAtOnce(m message.Message) bool {
	if m.Flag != control.Pong && m.Flag != control.Ack {
		return false
	}
	in, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		p.rejectBytes(err)
	} else if m.Flag == control.Ack {
		p.outbox.acknowledged(in.Route, in.Seq)
	} else {
		p.ponged(in.Stamp)
	}
	return true
}

// deliver runs one of this player's events on the game loop's goroutine, or parks it.
func (p *player[P]) deliver(kind eventKind, m message.Message) {
	if p.parked.Load() != nil || !p.tryRun(kind, m) {
		p.park(kind, m)
	}
}

// tryRun reports false if the event must be tried again.
func (p *player[P]) tryRun(kind eventKind, m message.Message) (done bool) {
	defer p.recoverPanic()
	done = true // also after a panic
	switch {
	case kind == eventMessage && p.joined:
		done = p.tryHandle(m)
	case kind == eventJoin:
		p.runJoin()
	case kind == eventLeave:
		p.runLeave()
	}
	return done
}

func (p *player[P]) runJoin() {
	value, err := p.server.join(&p.Conn)
	if err != nil {
		p.handlerFailed("join", err)
		return
	}
	p.value, p.joined = value, true
	p.host.track(&p.Conn, true)
}

func (p *player[P]) runLeave() {
	defer p.recoverPanic()
	p.host.forget(&p.Conn)
	p.decoder.leaveLine(&p.server.rations)
	if p.joined && p.server.leave != nil {
		p.server.leave(p.value, context.Cause(p.ctx))
	}
}
