package session

import (
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/owned"
)

// A login may carry a forged source address, to make the server flood a third
// party. So until a player has answered a probe, its host gets one roster and
// Config.Allowance, and the rest is held.
//
// Only an Alive that follows a probe confirms the address. Any other frame could be sent
// blindly by the forger, or be the reply of some other service at that address.
//
// An Alive carries no secret, and the format has no way for existing clients to echo
// one. So a forger can forge the answer too, and is then limited only by the budgets.

const (
	// headerSize is what IPv6 and UDP add to a datagram.
	headerSize = 48

	// firstRetry is how soon an unanswered probe is repeated when the allowance is running
	// out. The wait then doubles, up to Config.ProbeInterval.
	firstRetry = 250 * time.Millisecond
)

// probation is the state of a seat whose address is not yet confirmed.
type probation struct {
	probed bool // a probe has been sent, so an Alive now confirms the address

	retryWait time.Duration // zero until the allowance runs low
	retryAt   time.Time

	// What this seat has used of its host's roster and allowance. The host gets both back
	// when the seat is confirmed.
	gotRoster bool
	spent     int

	held        [][]byte
	heldBytes   int
	holdsRoster bool // held includes a roster, so a repeated login need not add another
}

// tell sends f to s, now or once s is confirmed.
func (r *serverRules) tell(now time.Time, s *seat, f frame.Frame) {
	if s.probation != nil {
		b, _ := f.MarshalBinary() // the rules make no frame that is too long
		if !r.clear(now, s, b) {
			return
		}
	}
	r.out.send(s.addr, f)
}

// clear reports whether the datagram b may be sent now to s, which is on probation. If
// not, clear has either held a copy of b for later or counted it as withheld.
func (r *serverRules) clear(now time.Time, s *seat, b []byte) bool {
	p, size := s.probation, len(b)+headerSize
	fits := len(p.held) == 0 && size <= r.cfg.Allowance-s.origin.spent
	switch {
	case fits:
		p.spent += size
		s.origin.spent += size
	case r.canHold(p, size):
		p.held = append(p.held, owned.Clone(b))
		p.heldBytes += size
		r.heldBytes += size
	default:
		r.out.count(withheld)
	}
	// Probing early lets the answer arrive before anything has to be held.
	if p.retryWait == 0 && (!fits || s.origin.spent > r.cfg.Allowance/2) {
		r.challenge(now, s)
	}
	return fits
}

// canHold reports whether Config.MaxHeld leaves p room for a datagram.
func (r *serverRules) canHold(p *probation, size int) bool {
	// The held datagrams are all sent at once while other players wait, so their number is
	// limited as well as their size.
	if len(p.held) >= max(r.cfg.MaxHeld/(8<<10), 4096) {
		return false
	}
	half := r.cfg.MaxHeld / 2
	return size <= half-r.heldBytes || size <= half/idCount-p.heldBytes
}

// challenge probes s to confirm its address, even if s is not silent, and schedules a
// retry.
func (r *serverRules) challenge(now time.Time, s *seat) {
	p := s.probation
	p.retryWait = min(max(2*p.retryWait, firstRetry), r.cfg.ProbeInterval)
	p.retryAt = now.Add(p.retryWait)
	r.probe(s, s.missed)
}

func (r *serverRules) probe(s *seat, missed int) {
	if s.probation != nil {
		s.probation.probed = true
	}
	r.out.send(s.addr, frame.Probe{Missed: uint8(missed)})
}

// confirm handles an Alive from s. If it answers a probe, the probation ends and the
// held datagrams are sent.
func (r *serverRules) confirm(s *seat) {
	p := s.probation
	if p == nil || !p.probed {
		return
	}
	s.origin.spent -= p.spent
	if p.gotRoster {
		s.origin.gotRoster = false
	}
	for _, b := range r.endProbation(s) {
		r.out.write(s.addr, b)
	}
}

// endProbation returns the datagrams that were held for s.
func (r *serverRules) endProbation(s *seat) [][]byte {
	p := s.probation
	if p == nil {
		return nil
	}
	s.probation = nil
	r.heldBytes -= p.heldBytes
	return p.held
}
