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

	lastAck time.Time

	// A lost packet holds up every Ack until TCP has sent it again. So a player whose Acks were
	// prompt until lately is not taken for a slow one at once.
	promptAt time.Time

	// A client drops snapshots while it has no handler for them, and then lacks the baseline of
	// all later ones. Silence alone does not show that, since a large snapshot may still be on its
	// way. So the pacer asks for a Ping, whose Pong shows that the flight has arrived.
	probed    bool
	arrivedAt time.Time // when the oldest in flight was known to have arrived, or zero
	restarts  uint      // how often the flight was given up since the last acknowledgement
}

type sending struct {
	seq   uint16
	at    time.Time
	alone bool // nothing was in flight, so its round trip is a true one
}

const (
	minWindow = 2
	maxWindow = 256
	// ackGrace is added to the network's round trip. For that long, a player may be sent any
	// number of snapshots before an Ack is due.
	ackGrace = ackInterval + 10*time.Millisecond
	// jitterTime is added to the round trip, for late packets and long frames.
	jitterTime     = 200 * time.Millisecond
	remeasureAfter = 3 * time.Second
	// longSilence is the wait before a probe, and again before the flight is given up. The second
	// wait doubles each time, so that a stalled player's backlog stays small.
	longSilence = time.Second
	// An Ack is prompt if it takes at most promptSlack longer than the round trip.
	promptSlack = 50 * time.Millisecond
	// longestRepair bounds the wait for a lost packet, and so the backlog of a player who turns slow.
	longestRepair = 600 * time.Millisecond
)

// allows reports whether a snapshot should be sent now. network is the round trip of the
// network alone, with none of the client's work in it, or zero if that is not known yet.
func (p *pacer) allows(now time.Time, network time.Duration) bool {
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
	case p.draining, len(p.flight) >= maxWindow:
		return false
	case len(p.flight) < minWindow+len(p.acks), now.Sub(p.flight[0].at) < network+ackGrace:
		return true
	case now.Sub(p.promptAt) < min(3*network, longestRepair):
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
	if len(p.flight) > maxWindow {
		p.flight = p.flight[:maxWindow] // messages can force out any number; the newest stands for them
	}
	p.flight = append(p.flight, sending{seq, now, len(p.flight) == 0})
}

// acknowledged ends the flight of a snapshot, and of those before it.
// It ignores a number that is not in flight.
func (p *pacer) acknowledged(seq uint16, now time.Time) {
	i := len(p.flight) - 1 // from the end, since one that was taken for lost is there twice
	for i >= 0 && p.flight[i].seq != seq {
		i--
	}
	if i < 0 {
		return
	}
	if took := now.Sub(p.flight[i].at); p.flight[i].alone || took < p.roundTrip {
		p.roundTrip = took
	}
	if !p.flight[i].alone && now.Sub(p.flight[i].at) < p.roundTrip+promptSlack {
		p.promptAt = now
	}
	p.flight = slices.Delete(p.flight, 0, i+1)
	for range min(i+1, maxWindow-len(p.acks)) {
		p.acks = append(p.acks, now)
	}
	p.lastAck = now
	p.probed = false
	p.arrivedAt = time.Time{}
	p.restarts = 0
}

// newestInFlight returns the sequence number of the last snapshot, unless that is acknowledged.
func (p *pacer) newestInFlight() (seq uint16, ok bool) {
	if len(p.flight) == 0 {
		return 0, false
	}
	return p.flight[len(p.flight)-1].seq, true
}

// isFarBehind reports whether the player is taking snapshots, but over a second late.
func (p *pacer) isFarBehind(now time.Time) bool {
	return len(p.flight) > 0 && now.Sub(p.flight[0].at) > p.roundTrip+time.Second && now.Sub(p.lastAck) < 2*time.Second
}

// takeProbe reports, once for each silence, that a Ping should be sent.
func (p *pacer) takeProbe(now time.Time) bool {
	if p.probed || len(p.flight) == 0 || min(now.Sub(p.flight[0].at), now.Sub(p.lastAck)) < longSilence {
		return false
	}
	p.probed = true
	return true
}

// arrived records that the client has received all that was sent up to sentBy.
func (p *pacer) arrived(sentBy, now time.Time) {
	if p.arrivedAt.IsZero() && len(p.flight) > 0 && p.flight[0].at.Before(sentBy) {
		p.arrivedAt = now
	}
}

// giveUpOnFlight reports whether the client seems to have dropped what is in flight. If so, the
// pacer forgets it, and the next snapshot must be a full one.
func (p *pacer) giveUpOnFlight(now time.Time) bool {
	if p.arrivedAt.IsZero() || now.Sub(p.arrivedAt) < longSilence<<p.restarts {
		return false
	}
	p.flight = p.flight[:0]
	p.probed = false
	p.arrivedAt = time.Time{}
	p.restarts++
	return true
}
