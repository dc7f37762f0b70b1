package session

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/frame"
)

const (
	// Until the first login is answered, it is sent this many times in each probe
	// interval.
	loginsPerInterval = 10

	// A datagram about a player can be lost, so a client repeats its login to get the
	// roster again. It does so every relistIntervals probe intervals, and every interval
	// while it has a sign that its roster is wrong.
	relistIntervals = 6

	// A player who is missing from this many rosters in a row is taken to have left. One
	// is not enough, since each entry is a datagram of its own and may be lost.
	maxAbsences = 8
)

// neighbour is the client's record of another player.
type neighbour struct {
	Player
	listed   bool // the server has named this player since our last login
	absences int  // rosters in a row that did not name it
}

// clientRules is the client's side of the protocol; see rules.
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
	answered bool // the last login was answered, and review has yet to check the roster that followed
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

// noteStray remembers a login answer that came from the server's port on another IP
// address, for Join's error message. The client does not switch to that address, since
// any stranger could then take the server's place.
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
		// A different ID means that our session had ended, and the repeated login may have
		// started a new one. Take the new ID, so that stop logs out of that session.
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
		// The name is compared too, so that a late notice cannot remove the next player who
		// gets the same ID.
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

// meet adds a player that the server has named to the roster.
func (r *clientRules) meet(now time.Time, f frame.User) {
	if n := r.others[f.ID]; n != nil {
		if n.Name == f.Name {
			n.listed = true
			return
		}
		// The ID has a new name. Either its old holder has left or this datagram is late,
		// and the next roster will tell which.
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

// part removes n from the roster.
func (r *clientRules) part(now time.Time, n *neighbour, why Reason) {
	r.others[n.ID] = nil
	r.emit(now, Event{Kind: Left, Reason: why, Player: n.Player})
}

// review removes players that the server no longer lists, and may repeat the login to
// get the roster again. It does so at most once in each probe interval.
//
// A login would start a new session if ours had ended. To make that unlikely, review
// runs only just after a frame from the server.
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
	// The first login times out after as long as a silent server would.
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
