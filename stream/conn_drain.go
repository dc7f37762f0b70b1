package stream

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/internal/pool"
)

// start sees to it that the queue gets written. c.mu is locked.
func (c *Conn) start(mayAnswer bool) {
	lone := c.countSend()
	if c.draining {
		return
	}
	// Waking a goroutine would double a round trip, so the reader writes a lone
	// answer itself. Anything else is better gathered, and off the game loop.
	if mayAnswer && lone && c.backlog <= flushLen && c.tryWrite != nil && c.reading.TryLock() {
		c.reading.Unlock()
		n := c.tryWrite(c.queue.B)
		c.queue.B = append(c.queue.B[:0], c.queue.B[n:]...)
		if c.backlog -= n; c.backlog == 0 {
			c.queue.Release()
			return
		}
	}
	c.draining = true
	go c.drainer()
}

// countSend reports whether this send is likely the only answer to the last
// read, as the one before was.
func (c *Conn) countSend() (lone bool) {
	if c.heard.Load() {
		c.heard.Store(false)
		lone, c.sends = c.sends <= 1, 0
	}
	c.sends = min(c.sends+1, 2)
	return lone
}

// drain writes until the queue is empty. Senders fill one buffer while it
// writes the other.
func (c *Conn) drain() {
	var out pool.Buffer
	var unsent []byte
	c.mu.Lock()
	for c.backlog > 0 && c.lost == nil {
		if len(unsent) == 0 {
			out.B = out.B[:0]
			out, c.queue = c.queue, out
			unsent = out.B
		}
		timeout := c.timeout
		c.mu.Unlock()
		n, err := c.writeSome(unsent, timeout)
		c.mu.Lock()
		unsent = unsent[n:]
		c.backlog -= n
		if err != nil {
			c.writeFailed(err)
		}
		c.wake()
	}
	c.draining = false
	c.queue.Release()
	c.mu.Unlock()
	out.Release()
}

func (c *Conn) writeFailed(err error) {
	if errors.Is(err, ErrSlowPeer) || !isSocket(transport(c.conn)) {
		c.drop(err)
	} else {
		// A broken socket ends its own reads, after the peer's last words.
		c.giveUp(err)
	}
}

// writeSome writes a part of p, or fails with ErrSlowPeer if conn takes no byte
// within timeout.
//
// Progress shows only when Write returns. A socket can be interrupted often to
// look. Other connections, TLS among them, may not survive a timeout, so they
// get the whole time for a smaller piece.
func (c *Conn) writeSome(p []byte, timeout time.Duration) (int, error) {
	conn := c.conn
	piece, tries := 256<<10, 20
	if c.tryWrite != nil {
		if n := c.tryWrite(p[:min(len(p), piece)]); n > 0 {
			return n, nil // with no timer set
		}
	} else if !isSocket(conn) {
		piece, tries = 64<<10, 1
		if _, ok := conn.(layered); ok {
			piece = 16 << 10 // one TLS record, which is one write below in any case
		}
		// Such a Write may ignore its deadline, as while it waits for a handshake.
		defer time.AfterFunc(timeout+min(timeout/10, math.MaxInt64-timeout), func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.drop(stalled(timeout))
		}).Stop()
	}
	p = p[:min(len(p), piece)]
	for range tries {
		deadline := time.Now().Add(timeout / time.Duration(tries))
		conn.SetWriteDeadline(deadline)
		n, err := conn.Write(p)
		switch {
		case err == nil && n < len(p):
			return n, fmt.Errorf("stream: send: %w", io.ErrShortWrite)
		case err == nil:
			return n, nil
		case !errors.Is(err, os.ErrDeadlineExceeded) && time.Now().Before(deadline):
			return n, fmt.Errorf("stream: send: %w", err)
		case n > 0:
			return n, nil
		}
	}
	return 0, stalled(timeout)
}

func stalled(timeout time.Duration) error {
	return fmt.Errorf("%w: it took no byte for %v", ErrSlowPeer, timeout)
}

// layered is a connection that runs over another, as *tls.Conn does.
type layered interface{ NetConn() net.Conn }

// transport returns the connection under conn, or conn if there is none.
func transport(conn net.Conn) net.Conn {
	if l, ok := conn.(layered); ok {
		return l.NetConn()
	}
	return conn
}

func isSocket(conn net.Conn) bool {
	_, ok := conn.(syscall.Conn)
	return ok
}
