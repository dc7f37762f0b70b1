package session

import (
	"iter"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// seat is the server's record of a session.
type seat struct {
	Player
	keepalive
	addr address
}

type serverRules struct {
	cfg *Config
	out effects

	byID   [idCount]*seat
	byAddr map[identity]*seat
	free   []frame.ID // longest free first
	logins uint64
}

func newServerRules(cfg *Config, out effects) *serverRules {
	r := &serverRules{cfg: cfg, out: out, byAddr: map[identity]*seat{}}
	for id := range idCount {
		r.free = append(r.free, frame.ID(id))
	}
	return r
}

// present yields the entries of a roster, in order of ID.
func present[T any](roster *[idCount]*T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, entry := range roster {
			if entry != nil && !yield(entry) {
				return
			}
		}
	}
}

// at returns a roster's entry for any ID that the wire can carry, or nil.
func at[T any](roster *[idCount]*T, id frame.ID) *T {
	if id < 0 {
		return nil
	}
	return roster[id]
}

// find returns p's seat, or nil if p has left.
func (r *serverRules) find(p Player) *seat {
	if s := at(&r.byID, p.ID); s != nil && s.Player == p {
		return s
	}
	return nil
}

func (r *serverRules) receive(now time.Time, from address, f frame.Frame) (verdict, error) {
	s := r.byAddr[from.identity]
	if s != nil {
		s.heard(now, r.cfg)
	}
	if login, ok := f.(frame.Login); ok {
		return r.login(now, from, s, login.Name), nil
	}
	if s == nil {
		return ignored, nil
	}
	switch body := f.(type) {
	case frame.Alive:
	case frame.Data, frame.Raw:
		r.deliver(now, s, f)
	case frame.Text:
		if body.From != s.ID {
			return ignored, nil
		}
		r.relay(body.To, f)
		if body != ping(s.ID) {
			r.deliver(now, s, f)
		}
	case frame.Logout:
		if body.ID != s.ID {
			return ignored, nil
		}
		r.leave(now, s, LoggedOut)
	default:
		return ignored, nil
	}
	return accepted, nil
}

func (r *serverRules) deliver(now time.Time, s *seat, f frame.Frame) {
	r.out.emit(Event{Kind: Received, Player: s.Player, Frame: f, Addr: s.addr.addr, Time: now})
}

func (r *serverRules) relay(to frame.ID, f frame.Frame) {
	if to == frame.Everyone {
		for s := range present(&r.byID) {
			r.out.send(s.addr, f)
		}
	} else if s := at(&r.byID, to); s != nil {
		r.out.send(s.addr, f)
	}
}

// login answers a login from an address whose session, if it has one, is old.
func (r *serverRules) login(now time.Time, from address, old *seat, name string) verdict {
	if old != nil && name == old.Name {
		r.welcome(old)
		return accepted
	}
	if old != nil && name != "" {
		r.leave(now, old, Replaced)
	}
	if name == "" || len(r.byAddr) == r.cfg.MaxPlayers || r.out.backlogged() {
		r.out.send(from, frame.User{ID: frame.System})
		return refused
	}

	r.logins++
	s := &seat{Player: Player{r.free[0], name, r.logins}, addr: from.resolved()}
	s.heard(now, r.cfg)
	r.welcome(s)
	r.relay(frame.Everyone, frame.User{ID: s.ID, Name: name})
	r.byID[s.ID], r.byAddr[from.identity], r.free = s, s, r.free[1:]
	r.out.emit(Event{Kind: Joined, Player: s.Player, Addr: s.addr.addr, Time: now})
	return accepted
}

// welcome tells s its own ID and then who else is there.
func (r *serverRules) welcome(s *seat) {
	r.out.send(s.addr, frame.User{ID: s.ID})
	for other := range present(&r.byID) {
		if other != s {
			r.out.send(s.addr, frame.User{ID: other.ID, Name: other.Name})
		}
	}
}

func (r *serverRules) leave(now time.Time, s *seat, why Reason) {
	r.byID[s.ID], r.free = nil, append(r.free, s.ID)
	delete(r.byAddr, s.addr.identity)

	news := frame.Frame(departure(s.Player, why))
	if why == Kicked || why == Closed {
		r.out.send(s.addr, news)
	}
	if why != Closed { // when all are leaving, each needs only its own news
		r.relay(frame.Everyone, news)
	}
	r.out.emit(Event{Kind: Left, Reason: why, Player: s.Player, Addr: s.addr.addr, Time: now})
}

func (r *serverRules) tick(now time.Time) (time.Time, error) {
	next := now.Add(r.cfg.ProbeInterval)
	for s := range present(&r.byID) {
		probe := func(missed int) { r.out.send(s.addr, frame.Probe{Missed: uint8(missed)}) }
		if !s.check(now, r.cfg, probe) {
			r.leave(now, s, TimedOut)
		} else if s.due.Before(next) {
			next = s.due
		}
	}
	return next, nil
}

func (r *serverRules) stop(now time.Time) {
	for s := range present(&r.byID) {
		r.leave(now, s, Closed)
	}
}
