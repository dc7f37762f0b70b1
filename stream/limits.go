package stream

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/ledger"
)

// readLimits enforces Serve's idle timeout and read rate on one connection. It runs
// before and after each read of the connection, not for each message, and costs two
// readings of the clock. It sets no read deadline, so the user is free to set one.
//
// Only time spent waiting in a read counts as idle. Time spent in the handler, or
// waiting for the rate limit, is not the peer's fault.
type readLimits struct {
	maxSize int // for a PacketReader to start with
	idle    time.Duration
	rate    int // bytes a second, or 0 for any rate
	onIdle  func()
	epoch   time.Time // the times below count from here

	discarding atomic.Pointer[chan error] // set by Conn.startDiscarding

	// Only the reader uses these.
	memory    readMemory
	delivered int64         // the stream's offset after the last whole message
	waited    time.Duration // total time spent in reads since that message
	readStart time.Duration
	paidUntil time.Duration // the earliest time at which the rate allows another read

	// Resetting a timer for each read would be slow. The deadline only moves later,
	// so the timer is left alone, and when it fires early it is set again.
	mu       sync.Mutex
	deadline time.Duration // of the read in progress; 0 between reads
	timer    *time.Timer
	armed    bool
	stopped  bool
}

const (
	// burstTime sets the largest burst: that many seconds' worth of the rate.
	burstTime = time.Second
	// The sleep that enforces the rate cannot be interrupted, so it must be short. One
	// read therefore takes at most a second's worth of bytes divided by this.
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
		l.delivered = delivered
		l.waited = 0
	}
	l.readStart = now

	l.mu.Lock()
	defer l.mu.Unlock()
	left := max(l.idle-l.waited, 1)
	l.deadline = now + left
	if !l.armed && !l.stopped {
		l.armed = true
		if l.timer == nil {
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

// check runs when the timer fires. It reports an idle peer if the current read's
// deadline has passed, and sets the timer again if it has not.
func (l *readLimits) check() {
	l.mu.Lock()
	reading := l.deadline != 0 && !l.stopped
	left := l.deadline - time.Since(l.epoch)
	l.armed = reading && left > 0
	if l.armed {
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
	l.stopped = true
	if l.timer != nil {
		l.timer.Stop()
	}
}

// readMemory tells the server's ledger how much memory an unfinished message holds. The
// buffer may belong to a reader that is stacked on the Conn, such as a batch reader, so its
// size is worked out from the reads.
type readMemory struct {
	delivered   int64 // the stream's offset after the last whole message
	undelivered int64 // bytes read beyond that
}

// report is called before a read into room. own is the size of the Conn's own buffer.
func (m *readMemory) report(account *ledger.Account, room []byte, own int, delivered int64) {
	switch {
	case delivered > m.delivered:
		m.undelivered = max(m.undelivered-(delivered-m.delivered), 0)
		account.Progress(ledger.Input)
	case delivered < m.delivered: // a new reader has taken over, and counts from its own start
		m.undelivered = 0
	}
	m.delivered = delivered
	held := own
	if m.undelivered > 0 {
		held = max(own, int(m.undelivered)+cap(room))
	}
	account.Set(ledger.Input, held)
	account.Settle()
}
