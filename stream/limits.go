package stream

import (
	"sync"
	"time"
)

// readLimits holds one connection to Serve's idle timeout and read rate. It works
// around each read of the connection, not each message, and costs two readings of
// the clock. It sets no read deadline, so those stay the user's.
//
// Only time spent waiting in a read counts as idle. What the handler or the rate
// limit takes is not the peer's fault.
type readLimits struct {
	maxSize int // for a PacketReader to start with
	idle    time.Duration
	rate    int // bytes a second, or 0 for any rate
	onIdle  func()
	epoch   time.Time // the times below count from here

	// Only the reader uses these.
	delivered int64         // the stream's offset after the last whole message
	waited    time.Duration // in reads since that message
	readStart time.Duration
	paidUntil time.Duration // when the bytes read so far are due at the rate

	// Resetting a timer for each read would be slow. The deadline only moves later,
	// so the timer is left alone, and when it fires early it is set again.
	mu       sync.Mutex
	deadline time.Duration // of the read under way; 0 between reads
	timer    *time.Timer
	armed    bool
	stopped  bool
}

const (
	// burstTime is how much of the rate a peer can save up.
	burstTime = time.Second
	// A read takes at most this part of a second's bytes, so that the pause after
	// it is short enough not to need interrupting.
	readsPerSecond = 8
)

func newReadLimits(config *Config, onIdle func()) *readLimits {
	return &readLimits{
		maxSize: config.MaxReadSize, idle: config.IdleTimeout, rate: config.ReadRate,
		onIdle: onIdle, epoch: time.Now(), paidUntil: -burstTime,
	}
}

// beforeRead waits until the rate allows a read, starts the idle clock, and
// returns the part of p to read into.
func (l *readLimits) beforeRead(p []byte, delivered int64) []byte {
	now := time.Since(l.epoch)
	if l.rate > 0 {
		p = p[:min(len(p), max(l.rate/readsPerSecond, 1))]
		if l.paidUntil > now {
			time.Sleep(l.paidUntil - now)
			now = time.Since(l.epoch)
		}
	}
	if delivered != l.delivered {
		l.delivered, l.waited = delivered, 0
	}
	l.readStart = now

	l.mu.Lock()
	defer l.mu.Unlock()
	left := max(l.idle-l.waited, 1)
	l.deadline = now + left
	if !l.armed && !l.stopped {
		if l.armed = true; l.timer == nil {
			l.timer = time.AfterFunc(left, l.check)
		} else {
			l.timer.Reset(left)
		}
	}
	return p
}

// afterRead stops the idle clock, and counts n bytes against the rate.
func (l *readLimits) afterRead(n int) {
	now := time.Since(l.epoch)
	l.waited += now - l.readStart
	if l.rate > 0 {
		l.paidUntil = max(l.paidUntil, now-burstTime) + time.Duration(n)*time.Second/time.Duration(l.rate)
	}
	l.mu.Lock()
	l.deadline = 0
	l.mu.Unlock()
}

// check runs when the timer fires.
func (l *readLimits) check() {
	l.mu.Lock()
	reading, left := l.deadline != 0 && !l.stopped, l.deadline-time.Since(l.epoch)
	if l.armed = reading && left > 0; l.armed {
		l.timer.Reset(left)
	}
	l.mu.Unlock()
	if reading && left <= 0 {
		l.onIdle()
	}
}

// stop frees the timer, which would keep the connection's memory alive.
func (l *readLimits) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped = true; l.timer != nil {
		l.timer.Stop()
	}
}
