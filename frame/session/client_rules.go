package session

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/frame"
)

const (
	// A first login is sent this many times an interval until it is answered.
	loginsPerInterval = 10

	// News of players can be lost, so a client repeats its login to get the list
	// again: after this many intervals, or after one while it has reason to doubt.
	relistIntervals = 6

	// A player who is absent from this many lists in a row has left. One list
	// proves little, as each entry is a datagram of its own.
	maxAbsences = 8
)

// neighbour is the client's record of another player.
type neighbour struct {
	Player
	listed   bool // named since the last login
	absences int
}

type clientRules struct {
	cfg      *Config
	out      effects
	server   address
	admitted func()

	self   Player // its ID is frame.System until the server gives one
	others [idCount]*neighbour
	joins  uint64
	keepalive

	// An answer to the login that came from the wrong address, and its ID.
	stray   address
	strayID frame.ID

	logins   int
	loginAt  time.Time
	reviewAt time.Time
	asking   bool // the last login has had no answer yet
	answered bool // it has, and its list awaits review
	doubt    bool // the roster may be wrong
}

func newClientRules(cfg *Config, out effects, server address, name string, admitted func()) *clientRules {
	return &clientRules{cfg: cfg, out: out, server: server, admitted: admitted, self: Player{ID: frame.System, Name: name}}
}

func (r *clientRules) joined() bool { return r.self.ID != frame.System }

func (r *clientRules) receive(now time.Time, from address, f frame.Frame) (verdict, error) {
	if from.identity != r.server.identity && from.zoneless() != r.server.zoneless() {
		r.noteStray(from, f)
		return ignored, nil
	}
	v, err := r.handle(now, f)
	if v == accepted && err == nil && r.joined() {
		r.heard(now, r.cfg)
		r.review(now)
	}
	return v, err
}

// noteStray remembers what may be the server's answer from another of its
// addresses. Following it would let any stranger take the server's place.
func (r *clientRules) noteStray(from address, f frame.Frame) {
	user, ok := f.(frame.User)
	if ok && !r.joined() && user.Kind() != frame.UserOther && from.udp.IsValid() && from.udp.Port() == r.server.udp.Port() {
		r.stray, r.strayID = from.resolved(), user.ID
	}
}

func (r *clientRules) handle(now time.Time, f frame.Frame) (verdict, error) {
	switch body := f.(type) {
	case frame.Data, frame.Raw:
		r.emit(now, Event{Kind: Received, Player: Player{ID: frame.System}, Frame: f})
	case frame.Text:
		return accepted, r.text(now, body)
	case frame.Probe:
		r.out.send(r.server, frame.Alive{})
	case frame.User:
		if body.ID < frame.System {
			return ignored, nil
		}
		if body.Kind() != frame.UserOther {
			return r.answer(now, body.ID)
		}
		if body.ID == r.self.ID {
			return ignored, nil
		}
		r.meet(now, body)
	default:
		return ignored, nil
	}
	return accepted, nil
}

func (r *clientRules) emit(now time.Time, e Event) {
	e.Addr, e.Time = r.server.addr, now
	r.out.emit(e)
}

// answer takes the server's answer to a login: an ID, or -1 for a refusal.
func (r *clientRules) answer(now time.Time, id frame.ID) (verdict, error) {
	switch {
	case !r.joined() && id == frame.System:
		return accepted, ErrRefused
	case !r.joined():
		if stale := r.others[id]; stale != nil {
			r.part(now, stale, Unlisted)
		}
		r.self.ID, r.reviewAt, r.doubt = id, now.Add(r.cfg.ProbeInterval), true
		r.admitted()
	case id == r.self.ID:
	case r.asking:
		// The session had ended, and the login may have begun another. Take that
		// one's ID, so that stop logs out of it.
		r.self.ID = id
		return accepted, fmt.Errorf("%w, or has restarted", ErrDropped)
	default: // a late answer to an older login
		r.doubt = true
		return ignored, nil
	}
	r.asking, r.answered = false, r.answered || r.asking
	return accepted, nil
}

func (r *clientRules) text(now time.Time, f frame.Text) error {
	if id, why, ok := parseDeparture(f); ok {
		// Comparing names keeps late news from removing the ID's next holder.
		if f == departure(r.self, why) {
			return fmt.Errorf("%w (%v)", ErrDropped, why)
		}
		if n := r.others[id]; n != nil && f == departure(n.Player, why) {
			r.part(now, n, why)
		}
		return nil
	}

	sender := Player{ID: f.From}
	switch n := at(&r.others, f.From); {
	case f.From == frame.System:
	case f == ping(r.self.ID):
		return nil
	case f.From == r.self.ID:
		sender = r.self
	case n != nil:
		sender = n.Player
	default:
		r.doubt = true
	}
	r.emit(now, Event{Kind: Received, Player: sender, Frame: f})
	return nil
}

func (r *clientRules) meet(now time.Time, f frame.User) {
	if n := r.others[f.ID]; n != nil {
		if n.Name == f.Name {
			n.listed = true
			return
		}
		// Either this news or what came before is late.
		r.part(now, n, Unlisted)
		r.doubt = true
	}
	if r.out.backlogged() {
		r.doubt = true
		return
	}
	r.joins++
	n := &neighbour{Player: Player{f.ID, f.Name, r.joins}, listed: true}
	r.others[f.ID] = n
	r.emit(now, Event{Kind: Joined, Player: n.Player})
}

func (r *clientRules) part(now time.Time, n *neighbour, why Reason) {
	r.others[n.ID] = nil
	r.emit(now, Event{Kind: Left, Reason: why, Player: n.Player})
}

// review checks the roster against the last list, at most once an interval, and
// may ask for another. It runs only when the server has just been heard, so the
// login is very unlikely to find the session ended.
func (r *clientRules) review(now time.Time) {
	if now.Before(r.reviewAt) {
		return
	}
	r.reviewAt = now.Add(r.cfg.ProbeInterval)
	for n := range present(&r.others) {
		if n.listed {
			n.absences = 0
		} else if r.answered {
			n.absences++
			r.doubt = true
		}
		if n.absences == maxAbsences {
			r.part(now, n, Unlisted)
		}
	}
	if r.doubt || r.asking || now.Sub(r.loginAt) >= relistIntervals*r.cfg.ProbeInterval {
		for n := range present(&r.others) {
			n.listed = false
		}
		r.login(now)
	}
}

func (r *clientRules) login(now time.Time) {
	r.loginAt, r.asking, r.answered, r.doubt = now, true, false, false
	r.out.send(r.server, frame.Login{Name: r.self.Name})
}

func (r *clientRules) tick(now time.Time) (time.Time, error) {
	if r.joined() {
		if !r.check(now, r.cfg, func(int) { r.out.send(r.server, ping(r.self.ID)) }) {
			return now, ErrTimeout
		}
		return r.due, nil
	}
	// A server gets as long to answer a first login as to end a silence.
	if r.logins == loginsPerInterval*(r.cfg.MaxMissed+1) {
		return now, ErrTimeout
	}
	r.logins++
	r.login(now)
	return now.Add(r.cfg.ProbeInterval / loginsPerInterval), nil
}

func (r *clientRules) stop(now time.Time) {
	if r.joined() {
		r.out.send(r.server, frame.Logout{ID: r.self.ID})
	} else if r.stray.addr != nil && r.strayID != frame.System {
		r.out.send(r.server, frame.Logout{ID: r.strayID}) // free the seat that it gave us
	}
	for n := range present(&r.others) {
		r.part(now, n, Closed)
	}
}
