package session

import (
	"time"

	"github.com/gamewire/gamewire/frame"
)

// pendingLoginSize is what a login that waits for its hook counts towards
// Config.MaxHeld. Most of it is the stack of the hook's goroutine.
const pendingLoginSize = 32 << 10

// login handles a Login frame. It may repeat the login of a running session, which asks
// for the roster again, or start a new session.
func (r *serverRules) login(now time.Time, from address, name string) verdict {
	if s := r.byAddr[from.identity]; s != nil && name == s.Name {
		if !r.spend(now, s, relisting, max(len(r.byAddr), minCost)) {
			return throttled
		}
		r.welcome(now, s)
		return accepted
	}
	if pending, ok := r.pendingLogins[from.identity]; ok {
		if pending == name {
			return accepted // a retry of the login that the hook is deciding
		}
		return overflow
	}
	if name == "" || !r.hasRoom(from) {
		if !r.origins.spend(now, from.identity, minCost, &r.refusals) {
			return throttled
		}
		return r.refuse(from)
	}

	// The roster and the notices of both the arrival and the departure are charged now,
	// since a logout cannot be refused later. Charging before the hook is asked also
	// protects the hook from floods.
	if !r.origins.spend(now, from.identity, 3*max(len(r.byAddr)+1, minCost), &r.logins) {
		return throttled
	}
	if r.allowLogin != nil {
		return r.askAboutLogin(from.resolved(), name)
	}
	r.admit(now, from.resolved(), name)
	return accepted
}

// askAboutLogin leaves the answer to a login to the application's hook.
func (r *serverRules) askAboutLogin(from address, name string) verdict {
	if len(r.pendingLogins) >= max(r.cfg.MaxHeld/pendingLoginSize, 1) {
		return overflow
	}
	r.pendingLogins[from.identity] = name
	r.out.consult(func() bool { return r.allowLogin(name, from.addr) }, func(now time.Time, allowed bool) {
		delete(r.pendingLogins, from.identity)
		if allowed && r.hasRoom(from) { // others may have joined meanwhile
			r.admit(now, from, name)
		} else {
			r.out.count(r.refuse(from))
		}
	})
	return accepted
}

// hasRoom reports whether a new session can start at from.
func (r *serverRules) hasRoom(from address) bool {
	if r.out.backlogged() {
		return false
	}
	replaces := r.byAddr[from.identity] != nil
	return replaces || len(r.byAddr) < r.cfg.MaxPlayers && r.origins.find(from.identity).seats < r.cfg.MaxPerHost
}

func (r *serverRules) refuse(from address) verdict {
	r.out.send(from, frame.User{ID: frame.System})
	return refused
}

// admit starts a session, in place of any that its address had.
func (r *serverRules) admit(now time.Time, from address, name string) {
	if old := r.byAddr[from.identity]; old != nil {
		r.leave(now, old, Replaced)
	}
	r.sessions++
	s := &seat{Player: Player{r.free[0], name, r.sessions}, addr: from, origin: r.origins.keep(from.identity), budgets: r.inherited}
	s.origin.seats++
	if r.cfg.Allowance != unlimited {
		s.probation = new(probation)
	}
	s.heard(now, r.cfg)
	r.welcome(now, s)
	r.tellAll(now, frame.User{ID: s.ID, Name: name})
	r.byID[s.ID], r.byAddr[from.identity], r.free = s, s, r.free[1:]
	r.out.emit(Event{Kind: Joined, Player: s.Player, Addr: from.addr, Time: now})
}

// welcome tells s its own ID and then who else is there.
func (r *serverRules) welcome(now time.Time, s *seat) {
	// This answer is no larger than the login, so a forger gains nothing from it, and it
	// need not wait for the address to be confirmed.
	r.out.send(s.addr, frame.User{ID: s.ID})

	p := s.probation
	if p != nil && p.holdsRoster {
		return
	}
	// An unconfirmed host gets one roster that does not count against its allowance.
	free := p == nil || !s.origin.gotRoster
	for other := range present(&r.byID) {
		switch entry := (frame.User{ID: other.ID, Name: other.Name}); {
		case other == s:
		case free:
			r.out.send(s.addr, entry)
		default:
			r.tell(now, s, entry)
		}
	}
	if p != nil && free {
		p.gotRoster, s.origin.gotRoster = true, true
	} else if p != nil {
		p.holdsRoster = len(p.held) > 0
	}
}
