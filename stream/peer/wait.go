package peer

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// A player's next message waits while the player is not reading its output, or while there
// is no ration to decode or answer it with. It is simply tried again: after a pause under
// Server.Serve, and at each Drain under Server.Start.

const (
	// maxUnread is how much output may wait before the player's messages do. Any handler may
	// answer, so a small request could otherwise queue a large reply again and again.
	maxUnread = 256 << 10
	// lastWordsTime is how long messages may still wait once their player has gone. Until
	// then the player keeps its place among MaxConns.
	lastWordsTime = 5 * time.Second
	longestPause  = 100 * time.Millisecond
)

// outputGate holds back a player's messages while its output is unread.
//
// A game may keep a queue full by itself, as during a download, and the player must still
// be heard. So a wait ends once the player has read what was queued when it began, and
// what has been queued meanwhile is excused.
type outputGate struct {
	until   int64 // during a wait, how many bytes must have been written to end it
	excused int
}

func (g *outputGate) isOpen(out pace.Output) bool {
	switch {
	case out.Queued < maxUnread:
		*g = outputGate{}
	case g.until == 0 && out.Queued >= maxUnread+g.excused:
		g.until = out.Written + int64(out.Queued-maxUnread) + 1
	case g.until != 0 && out.Written >= g.until:
		*g = outputGate{excused: out.Queued}
	}
	return g.until == 0
}

// tryHandle handles m, or drops it if the player is expelled. It reports false if m must
// be tried again.
func (p *player[P]) tryHandle(m message.Message) bool {
	if p.expelled.Load() {
		return true
	}
	if p.outputAllows() && p.dispatch(m) {
		return true
	}
	return p.givesUp()
}

// dispatch runs m's handler and charges for what that sends back. It reports false if there
// is no ration for m.
//
// A socket's buffers take megabytes before the outputGate sees any, and hundreds of players
// could have theirs filled in one tick. So answers are rationed as well. A player who is absent
// from its session has no ration of its own, since one attacker can leave thousands of those behind.
func (p *player[P]) dispatch(m message.Message) bool {
	rations := &p.server.rations
	onOwn := rations.unlimited || !p.Reconnecting() && p.answers.hasSome(rations.ownAnswers)
	if !onOwn && !rations.answers.reserve(0) {
		return false
	}
	if m.Class == control.Class && m.Flag == control.Unreliable {
		var isFresh bool
		m, isFresh = p.unwrap(m)
		if !isFresh {
			return true
		}
	}
	if p.watch != nil && !p.watched && !p.watcherAllows(m) {
		return true
	}
	queue := pace.Of(p.conn)
	before := queue.Total()
	err := p.server.messages.Dispatch(p, m)
	if sent := queue.Total() - before; onOwn {
		p.answers.spend(sent)
	} else {
		rations.answers.spend(sent)
	}
	p.watched = err == errMustWait
	return err != errMustWait // each handler deals with any other error
}

// hasUnreadOutput reports, without a lock, whether the send queue may hold maxUnread.
func (c *Conn) hasUnreadOutput() bool { return c.account.Held(ledger.Output) >= maxUnread }

func (p *player[P]) outputAllows() bool {
	if !p.hasUnreadOutput() && p.gate == (outputGate{}) {
		return true // the usual case, which takes no lock
	}
	out := pace.Of(p.conn).Output()
	if errors.Is(out.Failure, stream.ErrSlowPeer) {
		return false
	}
	return p.gate.isOpen(out) || !p.open.Load()
}

// givesUp expels the player if its waiting messages are no longer worth handling.
func (p *player[P]) givesUp() bool {
	failure := pace.Of(p.conn).Output().Failure
	switch {
	case errors.Is(failure, stream.ErrSlowPeer):
		p.expel(failure, control.NoReason, "")
	case p.host.isOverdue():
		p.expel(stream.ErrShutdown, control.Shutdown, "")
	case !p.decoder.mayWait(&p.server.rations):
		p.decoder.leaveLine(&p.server.rations)
		p.log(slog.LevelWarn, "peer: dropping a player whose message inflates, as too many wait; the ration follows Config.ReadRate")
		p.expel(remoteError(control.Refused, busyText), control.Refused, busyText)
	case failure == nil && p.open.Load():
		return false
	case p.goneAt == 0:
		p.goneAt = time.Since(p.epoch) + 1
		return false
	case time.Since(p.epoch)-p.goneAt < lastWordsTime:
		return false
	default:
		p.log(slog.LevelInfo, "peer: dropping the waiting messages of a player who has gone")
		p.expel(failure, control.NoReason, "")
	}
	return true
}

// backoff is the pauses between tries. They are random, so that those who wait for the same
// thing have equal chances.
type backoff struct{ last time.Duration }

func (b *backoff) sleep() {
	b.last = min(max(2*b.last, time.Millisecond), longestPause)
	time.Sleep(b.last/2 + rand.N(b.last/2))
}

// parking holds a player's events that a Drain could not run yet, in order.
type parking struct {
	events  []parkedEvent
	memory  int
	cleared chan struct{} // closed when all have run
}

type parkedEvent struct {
	kind eventKind
	m    message.Message
}

func (e parkedEvent) memory() int { return len(e.m.Content) + 2*eventSize }

// park keeps a copy of an event for a later Drain.
func (p *player[P]) park(kind eventKind, m message.Message) {
	parked := p.parked.Load()
	if parked == nil {
		parked = &parking{cleared: make(chan struct{})}
		p.parked.Store(parked)
		p.host.inbox.retryLater(p.runParked)
	}
	e := parkedEvent{kind, m.Clone()}
	parked.events = append(parked.events, e)
	parked.memory += e.memory()
	p.account.Set(ledger.Parked, parked.memory)
	p.account.Settle()
}

// runParked runs the parked events that can run now, and reports whether that was all.
func (p *player[P]) runParked() bool {
	parked := p.parked.Load()
	for len(parked.events) > 0 {
		e := parked.events[0]
		if !p.tryRun(e.kind, e.m) {
			return false
		}
		parked.events[0] = parkedEvent{}
		parked.events = parked.events[1:]
		parked.memory -= e.memory()
		p.account.Set(ledger.Parked, parked.memory)
		p.account.Progress(ledger.Parked)
	}
	p.parked.Store(nil)
	close(parked.cleared)
	return true
}

// awaitParked waits until no event is parked, or giveUp is closed.
func (p *player[P]) awaitParked(giveUp <-chan struct{}) {
	if parked := p.parked.Load(); parked != nil {
		select {
		case <-parked.cleared:
		case <-giveUp:
		}
	}
}
