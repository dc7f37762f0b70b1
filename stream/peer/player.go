package peer

import (
	"context"
	"errors"
	"io"
	"log/slog"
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
	watched bool // the watcher has seen the message that waits
	orders  orders
	decoder decoder
	answers bucket
	gate    outputGate
	goneAt  time.Duration // the connection's age when a waiting message first found it ended
}

// errHandlerExited is the cause when a handler calls runtime.Goexit, as t.Fatal does.
var errHandlerExited = errors.New("peer: a handler ended its goroutine")

// serve runs on the connection's goroutine, and returns what stream.Serve should log.
func (p *player[P]) serve() error {
	p.host.track(&p.Conn, inHandshake)
	first, ok := p.shakeHands()
	p.host.forget(&p.Conn)
	switch {
	case !ok:
		return p.outcome()
	case first.Flag == control.Resume:
		return p.resumeSession(first)
	}
	p.features = first.Features
	if first.Credentials != "" {
		p.credentials = []byte(first.Credentials)
	}
	if first.Features&control.CanResume != 0 && p.host.resumeWindow > 0 {
		return p.beginSession(p.playInSession)
	}
	return p.play()
}

// playInSession is play, on the connection that beginSession has asked for.
func (p *player[P]) playInSession(conn *stream.Conn) error {
	s := conn.NetConn().(*session)
	if !p.moveTo(conn, s) {
		return nil
	}
	p.host.sessions.add(s)
	defer p.host.sessions.bury(s)
	return p.play()
}

// play takes a client whose version is compatible from join to leave.
func (p *player[P]) play() error {
	if !p.host.takePlayer(&p.Conn) {
		p.expel(stream.ErrShutdown, control.Shutdown, "it takes no new players")
		return nil
	}
	if p.server.Watch != nil {
		p.watch = p.server.Watch(&p.Conn)
	}
	switch {
	case !p.admit():
		p.host.forget(&p.Conn)
	case p.host.inbox == nil:
		p.serveDirectly()
	default:
		p.serveThrough(p.host.inbox)
	}
	return p.outcome()
}

// outcome returns what stream.Serve should log, and logs the ends that it would take for failures.
func (p *player[P]) outcome() error {
	cause := context.Cause(p.ctx)
	switch {
	case p.expelled.Load(): // it was a kick, or has been logged
	case cause == io.EOF:
		p.log(slog.LevelDebug, "peer: a player has left")
	case errors.Is(cause, ErrExpired):
		p.log(slog.LevelInfo, "peer: a player did not come back within ResumeWindow")
	default:
		return cause
	}
	return nil
}

// serveDirectly runs the handlers on the connection's goroutine.
func (p *player[P]) serveDirectly() {
	var turn turnLock
	stopDatagrams := func() {}
	defer p.runLeave()
	defer func() { stopDatagrams() }()
	defer p.end(errHandlerExited, control.InternalError, "") // it has ended already, in any other case
	defer p.recoverPanic()
	p.runJoin()
	p.runEnter()
	if p.path != nil && p.joined {
		turn = make(turnLock, 1)
		stopDatagrams = p.handleDatagramsDirectly(turn)
	}
	p.endAfterRead(p.readMessages(func(m message.Message) bool {
		p.handleInTurn(turn, m)
		return !p.expelled.Load()
	}))
}

// handleInTurn handles m on this goroutine, however long it must wait.
func (p *player[P]) handleInTurn(turn turnLock, m message.Message) {
	turn.lock()
	defer turn.unlock()
	var pause backoff
	for !p.tryHandle(m) {
		pause.sleep()
	}
}

// serveThrough queues everything for the game loop.
func (p *player[P]) serveThrough(in *inbox) {
	// The player keeps its place among MaxConns until it has left. Otherwise clients that
	// come and go could fill the inbox without bound while the game loop is stalled.
	defer p.postAndWait(in, eventLeave)
	defer p.end(errHandlerExited, control.InternalError, "") // it has ended already, in any other case
	defer p.recoverPanic()
	if p.server.Enter != nil {
		p.runJoin()
	}
	in.post(p, eventJoin)
	if p.path != nil {
		p.path.deliverTo(func(m message.Message) {
			if p.parked.Load() == nil {
				in.offer(p, eventMessage, &p.quota, m)
			}
		})
	}
	err := p.readMessages(func(m message.Message) bool {
		p.awaitParked(p.ctx.Done())
		return in.postMessage(p.ctx, p, &p.quota, m)
	})
	if errors.Is(err, stream.ErrShutdown) {
		// The calls that are queued can still get their answers before the goodbye.
		p.postAndWait(in, eventNothing)
	}
	p.endAfterRead(err)
}

// readMessages passes on each message that is for the handlers, until take reports false or the
// input ends. It returns why it stopped.
func (p *player[P]) readMessages(take func(message.Message) bool) error {
	for m, err := range p.conn.Views() {
		switch {
		case err != nil:
			return err
		case m.Class == control.Class && m.Flag == control.Leave:
			p.confirmLeave()
			return io.EOF
		case m.Class == control.Class && p.handleAtOnce(m):
		case !take(m):
			return io.EOF
		}
	}
	return io.EOF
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
		p.confirm(in)
		p.ponged(in)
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
		if p.server.Enter == nil {
			p.runJoin()
		}
		p.runEnter()
	case kind == eventLeave:
		p.runLeave()
	}
	return done
}

func (p *player[P]) runJoin() {
	defer p.forgetCredentials()
	value, err := p.server.join(&p.Conn)
	if err != nil {
		p.handlerFailed("join", err)
		return
	}
	p.value = value
	p.joined = true
}

func (p *player[P]) forgetCredentials() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.credentials = nil
}

// runEnter completes a join that has succeeded.
func (p *player[P]) runEnter() {
	if !p.joined {
		return
	}
	if p.server.Enter != nil {
		if err := p.server.Enter(p.value); err != nil {
			p.handlerFailed("Enter", err)
			return
		}
	}
	p.host.track(&p.Conn, hasJoined)
	if !p.outbox.hasWelcomed() {
		p.outbox.sendAll()
	}
}

func (p *player[P]) runLeave() {
	defer p.recoverPanic()
	p.host.forget(&p.Conn)
	p.decoder.leaveLine(&p.server.rations)
	joined := p.joined
	p.joined = false // a datagram's message may still be queued
	if joined && p.server.leave != nil {
		p.server.leave(p.value, context.Cause(p.ctx))
	}
}
