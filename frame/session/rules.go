package session

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// rules are one side of the protocol, as a state machine with no socket, clock
// or lock. An error from receive or tick means that stop is the only call left.
type rules interface {
	receive(now time.Time, from address, f frame.Frame) (verdict, error)

	// tick does what is due and says when to call it next. Nothing that happens
	// in between brings that time forward.
	tick(now time.Time) (next time.Time, err error)

	// stop says goodbye and reports that every player has left.
	stop(now time.Time)
}

// effects are all that rules can do to the world.
type effects interface {
	send(to address, f frame.Frame)
	write(to address, datagram []byte)
	emit(Event)

	// count records a verdict that is not the result of receive.
	count(verdict)

	// consult runs an application's hook outside the rules, and later calls answer
	// as a step of the rules, unless they have stopped by then.
	consult(hook func() bool, answer func(now time.Time, allowed bool))

	// backlogged reports that no Joined may be emitted, because too many roster
	// events are waiting. Holding back joins bounds them without dropping any.
	backlogged() bool
}

// verdict is what became of a frame. Each but accepted has its field in Stats.
type verdict uint8

const (
	accepted verdict = iota
	malformed
	oversize
	ignored
	refused
	throttled
	overflow
	vetoed
	withheld
)

// keepalive tracks one peer's silence.
type keepalive struct {
	due    time.Time
	missed int // probes sent since the peer was last heard
}

func (k *keepalive) heard(now time.Time, cfg *Config) {
	*k = keepalive{due: now.Add(cfg.ProbeInterval)}
}

// check calls probe if one is due, and reports whether the peer is still alive.
// It counts from now, so that a process that was suspended skips no probe.
func (k *keepalive) check(now time.Time, cfg *Config, probe func(missed int)) bool {
	if now.Before(k.due) {
		return true
	}
	if k.missed == cfg.MaxMissed {
		return false
	}
	probe(k.missed)
	*k = keepalive{now.Add(cfg.ProbeInterval), k.missed + 1}
	return true
}

// ping is how a client probes its server: the empty text to itself, which comes
// back for as long as its session lasts. A login would be answered too, but
// would start a new session if the old one had ended.
func ping(id frame.ID) frame.Text { return frame.Text{From: id, To: id} }

// departure announces that p has left. The name comes last, so that no name can
// change the meaning; 50 characters of it always fit.
func departure(p Player, why Reason) frame.Text {
	body := fmt.Sprintf("player %d left (%v): %.50s", p.ID, why, p.Name)
	return frame.Text{From: frame.System, To: frame.Everyone, Body: body}
}

// parseDeparture reports whether f is worded as a departure, and whose.
func parseDeparture(f frame.Text) (id frame.ID, why Reason, ok bool) {
	rest, ok := strings.CutPrefix(f.Body, "player ")
	if !ok || f.From != frame.System || f.To != frame.Everyone {
		return 0, 0, false
	}
	digits, _, _ := strings.Cut(rest, " ")
	n, err := strconv.ParseUint(digits, 10, 7)
	for why = LoggedOut; err == nil && why <= Closed; why++ {
		if strings.HasPrefix(f.Body, departure(Player{ID: frame.ID(n)}, why).Body) {
			return frame.ID(n), why, true
		}
	}
	return 0, 0, false
}
