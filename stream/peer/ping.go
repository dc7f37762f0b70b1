package peer

import (
	"errors"
	"fmt"
	"io"
	"math"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/stream"
)

func (c *Conn) interval() time.Duration {
	if c.session != nil {
		return sessionInterval
	}
	return c.host.pingInterval
}

// onTimer sends the next Ping, or ends a handshake or an absence that has taken too long. Each
// player has a timer of its own so that the Pings of many are spread over time.
func (c *Conn) onTimer() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return
	}
	ping, expired := true, false
	if !c.open.Load() || !c.outbox.hasWelcomed() {
		ping = false
		if time.Since(c.epoch) >= handshakeTimeout {
			err := fmt.Errorf("%w: it did not finish the handshake in %v", stream.ErrIdle, handshakeTimeout)
			c.endLocked(err, control.Idle, "the handshake took too long")
			return
		}
	} else if c.session != nil {
		ping, expired = c.session.check()
	}
	if expired {
		c.endLocked(errAbsent(c.host.resumeWindow), control.NoReason, "")
		return
	}
	if ping {
		c.pingOrNoticeTheEnd()
	}
	c.timer.Reset(c.interval())
}

// pingOrNoticeTheEnd sends a Ping. Under Server.Serve, a failure ends the contexts at once: the
// reader cannot notice while its handler waits, perhaps for one of them. c.mu is locked.
func (c *Conn) pingOrNoticeTheEnd() {
	err := c.ping()
	if errors.Is(err, syscall.EPIPE) {
		err = io.EOF // unlike a reset, it shows that the client had closed cleanly
	}
	if err != nil && c.host.inbox == nil {
		c.cancelAll(err)
	}
}

func (c *Conn) ping() error {
	ping := control.Message{Flag: control.Ping, Stamp: uint32(c.clock()), RoundTripMicros: c.rttMicros.Load(), Clock: c.clientClock.offset.load()}
	return c.queueControl(c.withCount(ping))
}

// clock returns the connection's age in microseconds. It is odd, so that a stamp
// made from it is not zero even when it wraps.
func (c *Conn) clock() int64 { return time.Since(c.epoch).Microseconds() | 1 }

// ponged measures the round trip of the Ping that a Pong answers, and the client's clock.
func (c *Conn) ponged(pong control.Message) {
	stamp := pong.Stamp
	age := c.clock()
	rtt := uint32(age) - stamp
	if stamp == 0 || int64(rtt) > min(age, math.MaxInt32) {
		return // it answers no Ping
	}
	if c.session != nil && time.Duration(age-int64(rtt))*time.Microsecond < time.Duration(c.session.attachedAt.Load()) {
		return // it would measure the outage
	}
	roundTrip := time.Duration(rtt) * time.Microsecond
	c.outbox.ponged(roundTrip)
	smoothed := c.rttMicros.Load()
	isNews := c.toldNewsAt == 0 // datagrams may have measured the round trip already, but not the clock
	if smoothed == 0 {
		c.rttMicros.Store(max(rtt, 1))
	} else if !c.path.isUp() { // datagrams measure it far more often
		c.rttMicros.Store(max(smoothed-smoothed/4+rtt/4, 1))
	}
	if pong.Clock != 0 {
		jumped := c.clientClock.add(pong.Clock, roundTrip, time.Now())
		// A client could otherwise draw one Ping after another, by giving any clock.
		isNews = isNews || jumped && time.Since(c.epoch)-c.toldNewsAt >= time.Second
	}
	if isNews {
		c.toldNewsAt = max(time.Since(c.epoch), 1)
		c.ping() // so that the client need not wait a whole interval to learn it
	}
}
