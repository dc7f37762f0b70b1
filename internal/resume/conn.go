// Package resume makes one stream of bytes out of a series of sockets.
//
// Each side counts the bytes that it has received, and keeps those that it has sent until the
// peer confirms them. When a socket breaks, the two exchange their counts on a new one, and each
// sends again what the other lacks. Everything above, such as calls and snapshot baselines, sees
// only a pause. Counts are modulo 2^32, and start at the first socket's first byte.
package resume

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/socket"
)

// Conn is a connection that outlives its sockets. It implements [socket.Relay].
type Conn struct {
	mu       sync.Mutex
	current  *attachment // nil while there is no socket
	latest   net.Conn    // the current socket, or the last
	log      sendLog
	received uint32
	deadline time.Time // for reads
	changed  chan struct{}

	// onBreak is nil while a broken socket is the end, as it is before Enable and after Disable.
	onBreak func()
	failure error

	broken   atomic.Bool
	overhead atomic.Int64 // a Close may read while the last reader takes this
}

// attachment is one of a Conn's sockets.
type attachment struct {
	net.Conn
	reader     io.Reader
	tryWrite   func([]byte) (int, error) // nil if it has no write that never blocks
	written    uint32                    // the count of the next byte to write to it
	unwritable bool                      // a write has failed
	flushing   bool                      // a goroutine is writing to it
}

// New returns a Conn on its first socket, on which those counts of bytes have passed already.
func New(first net.Conn, sent, received uint32) *Conn {
	c := &Conn{received: received, latest: first}
	c.log.start = sent
	c.current = &attachment{Conn: first, reader: socket.ReaderOf(first), tryWrite: socket.TryWriteOf(first), written: sent}
	return c
}

// Enable makes the Conn wait for another socket when one breaks. Each time, it calls onBreak on a
// new goroutine, which must see to it that [Conn.Attach] or [Conn.Fail] follows.
func (c *Conn) Enable(onBreak func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onBreak = onBreak
}

// Disable makes the present socket the last. If that is broken already, the Conn fails with cause.
func (c *Conn) Disable(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onBreak = nil
	if c.writable() == nil {
		c.failLocked(cause)
	}
}

// IsBroken reports whether the Conn is waiting for a socket.
func (c *Conn) IsBroken() bool { return c.broken.Load() }

// Break gives up the present socket, as when it has fallen silent.
func (c *Conn) Break(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lose(c.current, cause)
}

// lose handles an error of a socket, unless it has been replaced already. c.mu is locked.
func (c *Conn) lose(a *attachment, cause error) {
	switch {
	case a == nil || a != c.current:
	case c.onBreak == nil:
		c.failWrites(cause)
	default:
		c.detach()
		c.broken.Store(true)
		go c.onBreak()
	}
}

// detach closes the present socket, if any. c.mu is locked.
func (c *Conn) detach() {
	if a := c.current; a != nil {
		c.current = nil
		a.SetDeadline(time.Now()) // closing TLS or a WebSocket can block, and a read must not wait for that
		go a.Close()
	}
	c.wake()
}

// ErrBadCount means that a peer claims bytes that were never sent, or lacks some that it has confirmed.
var ErrBadCount = errors.New("its count of the bytes that it has received is impossible")

// ErrForgotten means that a peer lacks more bytes than are kept for it, so it can never carry on.
var ErrForgotten = errors.New("more was on its way than a session keeps")

// Attach closes the present socket, and carries on over next. peerReceived is the peer's count.
// If greet is not nil, it is given this side's count, and its result is written first.
//
// After an error, the Conn is as it was, and next is still the caller's.
func (c *Conn) Attach(next net.Conn, peerReceived uint32, greet func(received uint32) []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure != nil || c.onBreak == nil {
		return net.ErrClosed
	}
	if c.log.forgot && int32(peerReceived-c.log.start) < 0 {
		return ErrForgotten
	}
	if !c.log.confirm(peerReceived) {
		return ErrBadCount
	}
	c.detach()
	next.SetReadDeadline(c.deadline)
	c.current = &attachment{Conn: next, reader: socket.ReaderOf(next), tryWrite: socket.TryWriteOf(next), written: peerReceived, flushing: true}
	c.latest = next
	c.broken.Store(false)
	var greeting []byte
	if greet != nil {
		greeting = greet(c.received)
	}
	go c.flush(c.current, greeting)
	return nil
}

// Received returns this side's count.
func (c *Conn) Received() uint32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.received
}

// Read implements [net.Conn]. While there is no socket, it waits for one.
func (c *Conn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		a := c.current
		switch {
		case a == nil && c.failure != nil:
			return 0, c.failure
		case a == nil && c.isPastDeadline():
			return 0, os.ErrDeadlineExceeded
		case a == nil:
			c.wait(c.deadline)
			continue
		}
		n, err := c.readUnlocked(a, p)
		if a != c.current {
			continue // the peer has been told a count without these bytes, and sends them again
		}
		c.received += uint32(n)
		if err == nil || n > 0 {
			return n, nil
		}
		if c.onBreak == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, err
		}
		c.lose(a, err)
	}
}

func (c *Conn) readUnlocked(a *attachment, p []byte) (int, error) {
	c.mu.Unlock()
	defer c.mu.Lock()
	n, err := a.reader.Read(p)
	if layer, ok := a.Conn.(socket.FramedLayer); ok {
		c.overhead.Add(int64(layer.TakeOverhead()))
	}
	return n, err
}

// TakeOverhead implements [socket.FramedLayer].
func (c *Conn) TakeOverhead() int {
	return int(c.overhead.Swap(0))
}

func (c *Conn) isPastDeadline() bool { return !c.deadline.IsZero() && !time.Now().Before(c.deadline) }

// Fail ends the Conn, whose reads and writes then return cause.
func (c *Conn) Fail(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failLocked(cause)
}

func (c *Conn) failLocked(cause error) {
	c.failWrites(cause)
	c.detach()
	if c.log.len > maxRemains {
		c.log.drop(c.log.len)
	}
}

// failWrites leaves the socket open, since the peer's last words may be unread.
func (c *Conn) failWrites(cause error) {
	if c.failure == nil {
		c.failure = cause
	}
	c.broken.Store(false)
	c.wake()
}

// Close implements [net.Conn].
func (c *Conn) Close() error {
	c.Fail(net.ErrClosed)
	return nil
}

// Socket returns the present socket, or else the last.
func (c *Conn) Socket() net.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// LocalAddr implements [net.Conn].
func (c *Conn) LocalAddr() net.Addr { return c.Socket().LocalAddr() }

// RemoteAddr implements [net.Conn].
func (c *Conn) RemoteAddr() net.Addr { return c.Socket().RemoteAddr() }

// SetDeadline is SetReadDeadline, since writes have a time limit of their own.
func (c *Conn) SetDeadline(t time.Time) error { return c.SetReadDeadline(t) }

// SetWriteDeadline does nothing.
func (c *Conn) SetWriteDeadline(time.Time) error { return nil }

// SetReadDeadline implements [net.Conn].
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	c.wake()
	if c.current == nil {
		return nil
	}
	return c.current.SetReadDeadline(t)
}

// wait unlocks c.mu until something changes, or until the deadline unless that is zero.
func (c *Conn) wait(deadline time.Time) {
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	changed := c.changed
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case <-changed:
	case <-expired:
	}
}

// wake ends every wait. c.mu is locked.
func (c *Conn) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
