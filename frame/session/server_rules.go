package session

import (
	"iter"
	"net"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// seat is the server's record of a session.
type seat struct {
	Player
	keepalive
	addr      address
	origin    *origin
	budgets   budgets
	probation *probation // nil once the address is confirmed

	letters     []letter // texts that wait for the hook, oldest first
	letterBytes int
	loggingOut  bool // the session ends after the last of them
}

// serverRules is the server's side of the protocol; see rules.
type serverRules struct {
	cfg *Config
	out effects

	// The application's hooks, or nil. They are only called through out.consult.
	allowLogin func(name string, addr net.Addr) bool
	allowText  func(from Player, text frame.Text) bool

	byID          [idCount]*seat
	byAddr        map[identity]*seat
	free          []frame.ID // unused IDs, oldest first, so that an ID is reused as late as possible
	sessions      uint64
	pendingLogins map[identity]string // the names that the hook is being asked about

	origins          origins
	logins, refusals budget  // shared by all hosts
	inherited        budgets // what a new seat starts with
	heldBytes        int     // for all seats on probation
}

func newServerRules(cfg *Config, out effects) *serverRules {
	r := &serverRules{
		cfg:           cfg,
		out:           out,
		byAddr:        map[identity]*seat{},
		pendingLogins: map[identity]string{},
		origins:       origins{cfg: cfg, records: map[identity]*origin{}},
	}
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

// seated reports whether s's session is still running.
func (r *serverRules) seated(s *seat) bool { return r.byID[s.ID] == s }

func (r *serverRules) receive(now time.Time, from address, f frame.Frame) (verdict, error) {
	s := r.byAddr[from.identity]
	if s != nil && s.loggingOut {
		return ignored, nil // a client that logs in again will retry
	}
	if s != nil {
		s.heard(now, r.cfg)
	}
	if login, ok := f.(frame.Login); ok {
		return r.login(now, from, login.Name), nil
	}
	if s == nil {
		return ignored, nil
	}
	switch body := f.(type) {
	case frame.Alive:
		r.confirm(s)
	case frame.Data, frame.Raw:
		r.deliver(now, s, f)
	case frame.Text:
		if body.From != s.ID {
			return ignored, nil
		}
		return r.text(now, s, body), nil
	case frame.Logout:
		if body.ID != s.ID {
			return ignored, nil
		}
		if len(s.letters) > 0 {
			s.loggingOut = true
		} else {
			r.leave(now, s, LoggedOut)
		}
	default:
		return ignored, nil
	}
	return accepted, nil
}

// spend charges s for making the server send, and reports whether it could pay.
func (r *serverRules) spend(now time.Time, s *seat, what activity, cost int) bool {
	return s.budgets[what].spend(now, price(cost, r.cfg.SendRate))
}

func (r *serverRules) deliver(now time.Time, s *seat, f frame.Frame) {
	r.out.emit(Event{Kind: Received, Player: s.Player, Frame: f, Addr: s.addr.addr, Time: now})
}

func (r *serverRules) tellAll(now time.Time, f frame.Frame) {
	for s := range present(&r.byID) {
		r.tell(now, s, f)
	}
}

func (r *serverRules) leave(now time.Time, s *seat, why Reason) {
	r.byID[s.ID], r.free = nil, append(r.free, s.ID)
	delete(r.byAddr, s.addr.identity)
	s.origin.seats--
	s.origin.forgetAt = now.Add(hostMemory)
	r.inherited.inherit(now, &s.budgets)
	for range r.endProbation(s) {
		r.out.count(withheld)
	}
	for range s.letters {
		r.out.count(vetoed)
	}

	news := frame.Frame(departure(s.Player, why))
	if why == Kicked || why == Closed {
		r.out.send(s.addr, news)
	}
	if why != Closed { // when the server closes, each player needs only its own notice
		r.tellAll(now, news)
	}
	r.out.emit(Event{Kind: Left, Reason: why, Player: s.Player, Addr: s.addr.addr, Time: now})
}

func (r *serverRules) tick(now time.Time) (time.Time, error) {
	r.origins.sweep(now)
	// A challenge can start between ticks, so tick often enough for its first retry.
	next := now.Add(min(r.cfg.ProbeInterval, firstRetry))
	for s := range present(&r.byID) {
		if !s.check(now, r.cfg, func(missed int) { r.probe(s, missed) }) {
			r.leave(now, s, TimedOut)
			continue
		}
		if p := s.probation; p != nil && p.retryWait > 0 && !now.Before(p.retryAt) {
			r.challenge(now, s)
		}
		if s.due.Before(next) {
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
