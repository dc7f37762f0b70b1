package peer

import (
	"slices"
	"time"
)

// pacer decides which ticks' snapshots one player is sent.
//
// A player who reads more slowly than the server sends would fall further and further
// behind. The backlog is in kernel buffers and in the client, where the send queue cannot
// see it, so the pacer limits how many snapshots are unacknowledged. A fixed limit would
// starve a player who merely has a long round trip. So the limit is what the player has
// lately acknowledged in a little more than one round trip. For a player who keeps up, that
// is more than is ever in flight. For a slow one, it is a backlog of about that long.
type pacer struct {
	flight []sending   // those not acknowledged, the oldest first
	acks   []time.Time // when the latest were acknowledged, the oldest first

	// roundTrip is the shortest time to an acknowledgement, which has no backlog in it.
	roundTrip time.Duration

	// The path may become slower, and the round trip would then be too short for ever. So
	// when ticks have been skipped for a while, the pacer lets the backlog drain, and
	// measures again.
	skippingSince, lastSkip time.Time
	draining                bool

	lastSend time.Time
	nudges   uint // how many were sent since the last acknowledgement only to end a long silence
}

type sending struct {
	seq   uint16
	at    time.Time
	alone bool // nothing was in flight, so its round trip is a true one
}

const (
	minWindow = 2
	maxWindow = 256
	// burstTime is how long a player may be sent any number of snapshots before its first
	// acknowledgement is due.
	burstTime = 100 * time.Millisecond
	// jitterTime is added to the round trip, for late packets and long frames.
	jitterTime     = 200 * time.Millisecond
	remeasureAfter = 3 * time.Second
	// firstNudge is how long a silent player waits for one more snapshot. It doubles each
	// time, so that a stalled player's backlog stays small.
	firstNudge = 2 * time.Second
)

// allows reports whether a snapshot should be sent now.
func (p *pacer) allows(now time.Time) bool {
	horizon := p.roundTrip + p.roundTrip/4 + jitterTime
	expired := 0
	for expired < len(p.acks) && now.Sub(p.acks[expired]) > horizon {
		expired++
	}
	p.acks = slices.Delete(p.acks, 0, expired)

	switch {
	case len(p.flight) == 0:
		p.draining = false
		return true
	case now.Sub(p.lastSend) >= firstNudge<<p.nudges:
		// The client may have dropped all that is in flight, and would then never answer.
		p.nudges++
		return true
	case p.draining, len(p.flight) >= maxWindow:
		return false
	case len(p.flight) < minWindow+len(p.acks), now.Sub(p.flight[0].at) < burstTime:
		return true
	}
	if now.Sub(p.lastSkip) > horizon+time.Second {
		p.skippingSince = now
	}
	p.lastSkip = now
	if now.Sub(p.skippingSince) > remeasureAfter+4*p.roundTrip {
		p.draining, p.lastSkip = true, time.Time{}
	}
	return false
}

func (p *pacer) sent(seq uint16, now time.Time) {
	p.flight, p.lastSend = append(p.flight, sending{seq, now, len(p.flight) == 0}), now
}

// acknowledged ends the flight of a snapshot, and of those before it, which the client has
// passed over. It ignores a number that is not in flight.
func (p *pacer) acknowledged(seq uint16, now time.Time) {
	i := slices.IndexFunc(p.flight, func(s sending) bool { return s.seq == seq })
	if i < 0 {
		return
	}
	if took := now.Sub(p.flight[i].at); p.flight[i].alone || took < p.roundTrip {
		p.roundTrip = took
	}
	p.flight, p.nudges = slices.Delete(p.flight, 0, i+1), 0
	if len(p.acks) < maxWindow {
		p.acks = append(p.acks, now)
	}
}
