package datagram

import (
	"slices"
	"time"
)

// meter measures a path from a client's Reports: its delay, its loss and its rate.
type meter struct {
	flight        []sentDatagram // the oldest first
	inFlight      int            // bytes
	count         uint16         // of the last Report
	takenForLost  int            // datagrams, in all
	spareArrivals int            // of those, the ones that have come after all and filled no gap yet
	round         round

	roundTrip time.Duration // smoothed
	latest    [2]sample
	shortest  recentMinimum // round trip
	fastest   recentMinimum // time that a kilobyte has taken to be delivered

	// These are shares of the last hundred or so datagrams. The losses of one round trip count as
	// one event, since TCP reacts to them once.
	lossRate, lossEventRate float64
	lostAt, lossEventAt     time.Time // when the last of each was sent
}

type sentDatagram struct {
	number uint32
	size   int
	burst  int // the bytes of this and of those that were sent at the same time before it
	at     time.Time
}

// sample is the round trip of one datagram.
type sample struct {
	roundTrip time.Duration
	burst     int
}

// round is what has been seen since the window was last adjusted.
type round struct {
	start     time.Time
	samples   int // of datagrams that were sent since then
	peak      int // bytes in flight
	delivered int // bytes
}

// RoundTrip returns the smoothed round-trip time.
func (m *meter) RoundTrip() time.Duration { return m.roundTrip }

// LossRate returns the share of the last hundred or so datagrams that were lost while the path had no
// queue. A full queue loses the stream's packets too, so that is no reason to prefer the stream.
func (m *meter) LossRate() float64 { return m.lossRate }

// Unreported returns how long the oldest datagram in flight has been so, or 0.
func (m *meter) Unreported(now time.Time) time.Duration {
	if len(m.flight) == 0 {
		return 0
	}
	return now.Sub(m.flight[0].at)
}

func (m *meter) sent(number uint32, size int, now time.Time) {
	d := sentDatagram{number: number, size: size, burst: size, at: now}
	if last := len(m.flight) - 1; last >= 0 && now.Sub(m.flight[last].at) < time.Millisecond {
		d.burst += m.flight[last].burst
	}
	m.flight = append(m.flight, d)
	m.inFlight += size
	m.round.peak = max(m.round.peak, m.inFlight)
}

// reported takes a Report, and reports whether that completes a round.
func (m *meter) reported(r Report, now time.Time) bool {
	newest := slices.IndexFunc(m.flight, func(d sentDatagram) bool { return uint16(d.number) == r.Newest })
	if newest < 0 {
		return false
	}
	if r.Delay < MaxDelay {
		m.measure(m.flight[newest], r.Delay, now)
	}
	lost := m.countLost(newest+1, r.Count) // the Report does not say which, so take the oldest
	for i, d := range m.flight[:newest+1] {
		m.inFlight -= d.size
		m.lossRate *= 0.99
		m.lossEventRate *= 0.99
		if i < lost {
			m.noteLoss(d)
		} else {
			m.round.delivered += d.size
		}
	}
	m.flight = slices.Delete(m.flight, 0, newest+1)

	const shortestRound = 50 * time.Millisecond
	length := now.Sub(m.round.start)
	if m.round.samples < len(m.latest) || length < shortestRound {
		return false
	}
	m.fastest.add(length*1000/time.Duration(max(m.round.delivered, 1)), now)
	return true
}

// countLost returns how many of the datagrams that a Report covers are missing from its count.
//
// One that is only late is taken for lost, and a later Report then has an arrival too many. That is
// kept to fill the next gap, so that steady reordering does not add up to loss. Challenges arrive
// in excess too, and must not hide a loss.
func (m *meter) countLost(covered int, count uint16) int {
	gap := covered - int(count-m.count) - m.spareArrivals
	m.count = count
	lost := max(gap, 0)
	m.takenForLost += lost
	m.spareArrivals = min(lost-gap, m.takenForLost)
	return lost
}

func (m *meter) startRound(now time.Time) { m.round = round{start: now, peak: m.inFlight} }

func (m *meter) noteLoss(d sentDatagram) {
	if latest, empty := m.roundTrips(); latest <= empty+maxQueueDelay {
		m.lossRate += 0.01
	}
	m.lostAt = d.at
	if d.at.Sub(m.lossEventAt) > m.roundTrip {
		m.lossEventRate += 0.01
		m.lossEventAt = d.at
	}
}

func (m *meter) measure(d sentDatagram, delay time.Duration, now time.Time) {
	roundTrip := max(now.Sub(d.at)-delay, time.Microsecond)
	if m.shortest.value() == 0 {
		m.roundTrip = roundTrip
	}
	m.roundTrip += (roundTrip - m.roundTrip) / 8
	m.shortest.add(roundTrip, now)
	m.latest = [2]sample{m.latest[1], {roundTrip, d.burst}}
	if !d.at.Before(m.round.start) {
		m.round.samples++
	}
}

// roundTrips returns the latest round trip, and what it would have been with no queue. Jitter only
// adds, so it takes the better of two. On a slow link a large snapshot takes long to pass even when
// it waits for nothing, so that time is part of both.
func (m *meter) roundTrips() (latest, empty time.Duration) {
	best := m.latest[0]
	passing := func(s sample) time.Duration { return m.fastest.value() * time.Duration(s.burst) / 1000 }
	if m.latest[1].roundTrip-passing(m.latest[1]) < best.roundTrip-passing(best) {
		best = m.latest[1]
	}
	return best.roundTrip, m.shortest.value() + passing(best)
}

// recentMinimum is the least of the values of the last one or two periods. A path can change for
// good, so an old minimum must not count for ever.
type recentMinimum struct {
	current, previous time.Duration // 0 if there is none
	start             time.Time     // of the current period
}

func (m *recentMinimum) add(d time.Duration, now time.Time) {
	const period = 30 * time.Second
	if now.Sub(m.start) >= period {
		*m = recentMinimum{previous: m.current, start: now}
	}
	if m.current == 0 || d < m.current {
		m.current = d
	}
}

func (m *recentMinimum) value() time.Duration {
	if m.previous == 0 {
		return m.current
	}
	return min(m.current, m.previous)
}
