package session

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// rules are one side of the protocol, as a state machine with no socket, clock or lock,
// so that tests can drive it directly. Once receive or tick has returned an error, only
// stop may be called.
type rules interface {
	receive(now time.Time, from address, f frame.Frame) (verdict, error)

	// tick sends the probes and ends the sessions that are due, and returns when to call
	// it next. No call of receive makes an earlier tick necessary.
	tick(now time.Time) (next time.Time, err error)

	// stop tells the other side that the session is over, and emits Left for every player.
	stop(now time.Time)
}

// effects are the only way in which rules act on the outside world.
type effects interface {
	send(to address, f frame.Frame)
	write(to address, datagram []byte)
	emit(Event)

	// count records the verdict on a frame that is decided later than in receive.
	count(verdict)

	// consult runs an application's hook on another goroutine, with no lock held. It then
	// calls answer with the result, under the same lock as receive and tick. If the rules
	// have stopped by then, answer is not called.
	consult(hook func() bool, answer func(now time.Time, allowed bool))

	// backlogged reports whether too many joins and leaves wait in the queue. The rules
	// must then emit no Joined. That bounds the queue without dropping any of them.
	backlogged() bool
}

// verdict is what became of a frame. Every verdict but accepted has a field in Stats.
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

// check calls probe if one is due, and reports whether the peer is still alive. The next
// probe is timed from now, not from when this one was due. So after the process has been
// suspended, the peer still gets time to answer every probe.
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

// ping returns the frame with which a client probes its server. The protocol has none
// for that, so it is an empty text to the client itself, which the server relays for as
// long as the session lasts. A login would be answered too, but would start a new
// session if the old one had ended.
func ping(id frame.ID) frame.Text { return frame.Text{From: id, To: id} }

// departure returns the system text that announces that p has left, since the protocol
// has no frame for that. The name comes last, so that no name can change how the text is
// parsed. It is cut to 50 characters, which always fit in a frame.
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
