// Package netpath models the network between a server and a distant player: delay, jitter, loss,
// reordering, a rate and a bounded queue. Tests use it on testing/synctest's clock, through [Pipe].
// The benchmark passes real IP packets through a [Lane].
package netpath

import (
	"math/rand/v2"
	"time"
)

// Path describes both directions of a path. The zero value is a perfect one.
type Path struct {
	RoundTrip time.Duration
	Jitter    time.Duration // each packet is delayed by up to this much more
	Loss      float64       // the share of packets that vanish
	Rate      int           // in bits a second, or 0 for any rate
	// Queue is how long a packet may wait for its turn at that rate. One that would wait longer
	// is dropped. The default is 250 ms.
	Queue time.Duration
	// Reorders lets a packet pass one that Jitter has delayed more.
	Reorders bool
	Seed     uint64
}

// Lane is one direction of a Path. It is for one goroutine at a time.
type Lane struct {
	path        Path
	random      *rand.Rand
	busyUntil   time.Time
	lastArrival time.Time

	// Traffic counts what was offered to the lane, whether or not it arrived.
	Traffic
}

// Traffic is what has been sent in one direction.
type Traffic struct{ Packets, Bytes int }

// NewLane returns one direction of p. Lanes of different numbers lose different packets.
func (p Path) NewLane(number uint64) *Lane {
	if p.Queue == 0 {
		p.Queue = 250 * time.Millisecond
	}
	return &Lane{path: p, random: rand.New(rand.NewPCG(p.Seed, number))}
}

// Carry takes a packet of that size, and returns when it arrives, or false if it never does.
// Packets keep their order, unless the path reorders them.
func (l *Lane) Carry(size int, now time.Time) (arrival time.Time, ok bool) {
	l.Packets++
	l.Bytes += size
	if l.Backlog(now) > l.path.Queue {
		return time.Time{}, false
	}
	l.busyUntil = now.Add(l.Backlog(now))
	if l.path.Rate > 0 {
		l.busyUntil = l.busyUntil.Add(time.Duration(size) * 8 * time.Second / time.Duration(l.path.Rate))
	}
	if l.random.Float64() < l.path.Loss {
		return time.Time{}, false
	}
	jitter := time.Duration(l.random.Float64() * float64(l.path.Jitter))
	arrival = l.busyUntil.Add(l.path.RoundTrip/2 + jitter)
	if l.path.Reorders || arrival.After(l.lastArrival) {
		l.lastArrival = arrival
	}
	return l.lastArrival, true
}

// Backlog returns how long a packet that is sent now would wait in the queue.
func (l *Lane) Backlog(now time.Time) time.Duration { return max(l.busyUntil.Sub(now), 0) }
