package datagram

import (
	"math"
	"time"
)

// Congestion finds how fast a server may send datagrams to one player. It limits the bytes in
// flight to a window, which it adjusts once in each round trip.
//
// A queue on the path makes the world late long before anything is lost, so the window shrinks as
// soon as the round trip grows. But TCP fills the queue until it loses a packet, and would push a
// sender that polite out of the link. So if the queue does not drain when we yield, it is not ours,
// and for a while the window follows loss alone, as TCP's does.
//
// Loss with no queue is mostly a radio's, and halving the window for it would skip ticks for
// nothing. So it only caps the window at what TCP would average with that much loss.
type Congestion struct {
	meter
	window   int
	nextSend time.Time
	limited  bool // the window has held something back in this round

	slowStart    bool
	cutAt        time.Time // when the window last shrank
	queuedRounds int       // in a row
	windowBefore int       // those rounds
	competeUntil time.Time
}

const (
	// tcpSegment is the size of TCP's packets.
	tcpSegment  = 1448
	firstWindow = 8 * MaxSize
	leastWindow = MaxSize
	// maxQueueDelay is how long a datagram may wait behind others.
	maxQueueDelay = 40 * time.Millisecond
	// After patientRounds with a queue in spite of yielding, the window competes for competeTime.
	patientRounds = 4
	competeTime   = 10 * time.Second
	// maxFlight bounds the datagrams in flight.
	maxFlight = 1024
)

// Reset forgets all that is known of the path. latest is the newest Report, and roundTrip a guess.
func (c *Congestion) Reset(latest Report, roundTrip time.Duration, now time.Time) {
	*c = Congestion{window: firstWindow, slowStart: true}
	c.meter = meter{count: latest.Count, roundTrip: roundTrip, round: round{start: now}}
}

// Allows reports whether more may be sent now. That may then overshoot the window.
func (c *Congestion) Allows(now time.Time) bool {
	if c.inFlight < c.window && !now.Before(c.nextSend) && len(c.flight) < maxFlight {
		return true
	}
	c.limited = true
	return false
}

// IsOverrun reports whether so much is in flight that even small messages must be dropped.
func (c *Congestion) IsOverrun() bool {
	return c.inFlight >= 2*c.window+MaxPieces*MaxSize || len(c.flight) >= maxFlight
}

// Sent records a datagram of that size.
func (c *Congestion) Sent(number uint32, size int, now time.Time) {
	const headerSize = 28 // of IPv4 and UDP
	size += headerSize
	c.sent(number, size, now)

	// A whole window at once and then a pause would freeze the world for most of a round trip.
	// So sends are spread out, at a little over a window in each.
	const burst = 20 * time.Millisecond
	if earliest := now.Add(-burst); c.nextSend.Before(earliest) {
		c.nextSend = earliest
	}
	c.nextSend = c.nextSend.Add(c.roundTrip * 4 / 5 * time.Duration(size) / time.Duration(c.window))
}

// Reported takes a client's Report. One that names nothing in flight is ignored, as a late one is.
func (c *Congestion) Reported(r Report, now time.Time) {
	if !c.reported(r, now) {
		return
	}
	before := c.window
	c.adjustWindow(now)
	if c.window < before {
		c.cutAt = now
		c.slowStart = false
	}
	c.limited = false
	c.startRound(now)
}

func (c *Congestion) adjustWindow(now time.Time) {
	latest, empty := c.roundTrips()
	queued := latest > empty+maxQueueDelay
	competing := now.Before(c.competeUntil)
	used := min(c.window, c.round.peak)
	if !queued || competing {
		c.queuedRounds = 0
	}
	switch {
	case queued && !competing:
		c.yield(used, float64(empty+maxQueueDelay/2)/float64(latest), now)
	case queued && c.lostAt.After(c.cutAt):
		c.window = used * 7 / 10 // as CUBIC does, the usual TCP
	case c.limited && competing:
		// TCP adds a segment in each round trip. A round is longer, since it waits for two Reports.
		c.window += tcpSegment * 3 / 2
	case c.limited && latest > empty+maxQueueDelay/4: // the link is nearly full
		c.window += MaxSize / 4
	case c.limited && c.slowStart:
		c.window += c.window / 2
	case c.limited:
		c.window += MaxSize
	}
	if c.lossEventRate > 0.001 {
		c.window = min(c.window, int(tcpSegment*math.Sqrt(1.5/c.lossEventRate))) // the formula of Mathis and others
	}
	c.window = min(max(c.window, leastWindow), maxFlight*MaxSize)
}

// yield shrinks the window to the share of it that the path holds with a short queue, unless that
// has not helped.
func (c *Congestion) yield(used int, share float64, now time.Time) {
	if c.queuedRounds == 0 {
		c.windowBefore = used
	}
	c.queuedRounds++
	if c.queuedRounds > patientRounds {
		c.window = c.windowBefore
		c.competeUntil = now.Add(competeTime)
		return
	}
	c.window = int(float64(used) * min(max(share, 0.5), 0.85))
}
