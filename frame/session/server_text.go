package session

import (
	"time"

	"github.com/gamewire/gamewire/frame"
)

// letter is a text on its way from one player to others.
type letter struct {
	frame.Text
	readAt time.Time

	// to is who held the receiver's ID when the text was read. By the time a hook
	// has allowed the text, the ID may be somebody else's.
	to *seat
}

// text handles a text that s sent under its own ID.
func (r *serverRules) text(now time.Time, s *seat, text frame.Text) verdict {
	if text == ping(s.ID) {
		if !r.spend(now, s, pinging, 1) {
			return throttled
		}
		r.tell(now, s, text)
		return accepted
	}

	cost := minCost
	if text.To == frame.Everyone {
		cost = max(len(r.byAddr), minCost)
	}
	if !r.spend(now, s, texting, cost) {
		return throttled
	}
	l := letter{text, now, at(&r.byID, text.To)}
	if r.allowText == nil {
		r.relay(now, s, l)
		return accepted
	}

	if len(s.letters) > 0 && l.size() > r.cfg.MaxHeld/idCount-s.letterBytes {
		return overflow
	}
	s.letters, s.letterBytes = append(s.letters, l), s.letterBytes+l.size()
	if len(s.letters) == 1 {
		r.askAboutText(s)
	}
	return accepted
}

func (l letter) size() int { return frameOverhead + len(l.Body) }

// askAboutText asks the application's hook about the oldest of s's waiting texts. Asking
// about one at a time keeps them in order.
func (r *serverRules) askAboutText(s *seat) {
	l := s.letters[0]
	r.out.consult(func() bool { return r.allowText(s.Player, l.Text) }, func(now time.Time, allowed bool) {
		if !r.seated(s) {
			return
		}
		s.letters, s.letterBytes = s.letters[1:], s.letterBytes-l.size()
		if allowed {
			r.relay(now, s, l)
		} else {
			r.out.count(vetoed)
		}
		if len(s.letters) > 0 {
			r.askAboutText(s)
		} else if s.loggingOut {
			r.leave(now, s, LoggedOut)
		}
	})
}

// relay sends a text from s to its receivers, and shows it to the application.
func (r *serverRules) relay(now time.Time, s *seat, l letter) {
	f := frame.Frame(l.Text)
	if l.To == frame.Everyone {
		r.tellAll(now, f)
	} else if l.to != nil && r.seated(l.to) {
		r.tell(now, l.to, f)
	}
	r.deliver(l.readAt, s, f)
}
