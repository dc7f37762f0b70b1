package peer

import (
	"math"
	"sync/atomic"
	"time"
)

// A client learns the server's clock as NTP does. Clients are written in three languages, so the
// server does the arithmetic: each Pong has the client's own clock, and the server says in its
// Pings what must be added to that to give its own.

// ServerTime returns the time on the server's clock now, as well as the client can tell. That is
// right to within half of the difference between the delays of the two directions. It is the zero
// Time for the first round trip or two.
func (c *Client) ServerTime() time.Time {
	offset := c.clockOffset.load()
	if offset == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(1000 * (offset + c.clock())))
}

// clock returns the client's own clock, in milliseconds. It is never 0, which means none.
func (c *Client) clock() float64 { return 1 + float64(time.Since(c.epoch).Microseconds())/1000 }

// atomicFloat is a float64 that any goroutine may use.
type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) load() float64   { return math.Float64frombits(f.bits.Load()) }
func (f *atomicFloat) store(x float64) { f.bits.Store(math.Float64bits(x)) }

// clockEstimate is the best measurement so far of how a server's clock differs from a client's.
type clockEstimate struct {
	offset atomicFloat // in milliseconds, or 0 if there is none

	// Only the goroutine that reads Pongs uses these.
	roundTrip time.Duration // of the measurement, which is wrong by half of that at most
	at        time.Time
}

// add takes a measurement from a Pong that came now. It reports whether the estimate has jumped.
func (e *clockEstimate) add(clientClock float64, roundTrip time.Duration, now time.Time) (jumped bool) {
	offset := float64(now.Add(-roundTrip/2).UnixMicro())/1000 - clientClock
	// Clocks drift, so an old measurement counts as if its round trip had been longer.
	aged := e.roundTrip + now.Sub(e.at)/5000
	// A phone's clock stops while it sleeps. Then the two measurements cannot both be right.
	jumped = math.Abs(offset-e.offset.load()) > 1+float64((aged+roundTrip).Microseconds())/2000
	if jumped || roundTrip <= aged {
		e.offset.store(offset)
		e.roundTrip = roundTrip
		e.at = now
	}
	return jumped
}
