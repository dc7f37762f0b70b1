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
// Only an Alive that follows a probe counts: other frames can be sent without
// listening, or be some other service's reply to our datagrams. But an Alive
// carries no secret, and existing clients can return none. A forger who also
// forges the answer is confirmed, and is then bound by the budgets alone.

const (
	// headerSize is what IPv6 and UDP add to a datagram.
	headerSize = 48

	// firstRetry is how soon an unanswered probe is repeated while it holds up
	// traffic. The wait then doubles, up to Config.ProbeInterval.
	firstRetry = 250 * time.Millisecond
)

// probation is the state of a seat whose address is not yet confirmed.
type probation struct {
	probed bool // an Alive now would be an answer

	retryWait time.Duration // zero until the allowance runs low
	retryAt   time.Time

	// What this seat has used of its host's share, to give back on confirmation.
	gotRoster bool
	spent     int

	held        [][]byte
	heldBytes   int
	holdsRoster bool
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

// clear reports whether the datagram b may be sent to s, which is on probation.
// If not, it has held a copy of b, or counted it as withheld.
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
	// All that is held is sent in one go, and other players wait meanwhile.
	if len(p.held) >= max(r.cfg.MaxHeld/(8<<10), 4096) {
		return false
	}
	half := r.cfg.MaxHeld / 2
	return size <= half-r.heldBytes || size <= half/idCount-p.heldBytes
}

// challenge probes s, though it may not be silent, and schedules a retry.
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

// confirm takes an Alive from s. If it answers a probe, what was held is sent.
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
