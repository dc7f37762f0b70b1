package resume

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pool"
)

// Every byte goes into the log first, and from there to the socket. A socket that takes it all at
// once needs nothing more. Otherwise a goroutine flushes the log to it, and further writes wait
// for that, so a slow peer still fills the send queue above. With no socket, they wait once the
// log holds maxWithoutSocket.

const (
	// flushSize is how much the flusher writes at a time. A write that has waited for one such step
	// adds less, so the flusher catches up.
	flushSize = 32 << 10
	// maxWithoutSocket leaves room for the last words of a connection that ends meanwhile.
	maxWithoutSocket = 64 << 10
	// maxKept bounds the written bytes that the log keeps, or else a peer that reads and never
	// confirms could fill all memory. It is more than both systems' socket buffers usually hold.
	// Writes cannot wait instead, since the confirmation may be behind a message that waits for them.
	maxKept = 12 << 20
	// maxRemains is the most that is kept once the Conn has ended.
	maxRemains = 128 << 10
	// flushTimeout is how long a socket may take over one step before it counts as broken.
	flushTimeout = 10 * time.Second
)

// TryWrite implements [socket.FramedLayer].
func (c *Conn) TryWrite(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isFlushing() || c.isFull() {
		return 0, nil
	}
	return c.accept(p[:min(len(p), flushSize)])
}

// WriteSome implements [socket.Relay].
func (c *Conn) WriteSome(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	size := flushSize
	if c.isFlushing() {
		c.wait(time.Time{})
		size = flushSize / 2
	}
	for c.isFull() {
		c.wait(time.Time{})
	}
	return c.accept(p[:min(len(p), size)])
}

// Write implements [net.Conn].
func (c *Conn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = c.WriteSome(p[written:])
		written += n
	}
	return written, err
}

// writable returns the socket, or nil if there is none that can be written to.
func (c *Conn) writable() *attachment {
	if c.current == nil || c.current.unwritable || c.failure != nil {
		return nil
	}
	return c.current
}

func (c *Conn) isFlushing() bool { return c.writable() != nil && c.current.flushing }

func (c *Conn) isFull() bool {
	return c.writable() == nil && c.failure == nil && c.log.len >= maxWithoutSocket
}

// writeFailed handles an error of a socket's write. The peer's last words may still be unread, so
// unless the socket is stalled, it is left for a read to give up.
func (c *Conn) writeFailed(a *attachment, err error) {
	a.unwritable = true
	if c.onBreak == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		c.lose(a, err)
	}
}

// accept takes all of p, and starts it on its way. c.mu is locked.
func (c *Conn) accept(p []byte) (int, error) {
	if c.failure != nil {
		return 0, c.failure
	}
	a := c.writable()
	if a != nil {
		c.log.forgetBefore(a.written - maxKept)
	}
	c.log.add(p)
	if a != nil {
		c.log.excuseIfShort()
	}
	if a == nil || a.flushing {
		return len(p), nil
	}
	if a.tryWrite != nil {
		n, err := a.tryWrite(p)
		a.written += uint32(n)
		if err != nil {
			c.writeFailed(a, err)
			return len(p), c.failure
		}
	}
	if a.written != c.log.end() {
		a.flushing = true
		go c.flush(a, nil)
	}
	return len(p), nil
}

// flush writes the greeting to a socket, and then the log until the socket has all of it.
func (c *Conn) flush(a *attachment, greeting []byte) {
	var step pool.Buffer
	defer step.Release()
	copy(step.Extend(len(greeting)), greeting)
	c.mu.Lock()
	defer c.mu.Unlock()
	for a == c.writable() {
		size := min(int(c.log.end()-a.written), flushSize)
		c.log.read(step.Extend(size), a.written) // a copy, since the log may change while it is unlocked
		a.written += uint32(size)
		if len(step.B) == 0 {
			break
		}
		if err := c.writeUnlocked(a, step.B); err != nil {
			c.writeFailed(a, err)
		}
		step.B = step.B[:0]
		c.wake()
	}
	a.flushing = false
	c.wake()
}

func (c *Conn) writeUnlocked(a *attachment, p []byte) error {
	c.mu.Unlock()
	defer c.mu.Lock()
	a.SetWriteDeadline(time.Now().Add(flushTimeout))
	defer a.SetWriteDeadline(time.Time{}) // under TLS a read can write too, and must not inherit it
	n, err := a.Write(p)
	if err == nil && n < len(p) {
		return io.ErrShortWrite
	}
	return err
}

// CloseWrite waits until the socket has everything, and tells the peer that no more will come.
func (c *Conn) CloseWrite() error {
	c.mu.Lock()
	for c.isFlushing() {
		c.wait(time.Time{})
	}
	a, failure := c.writable(), c.failure
	c.mu.Unlock()
	if a == nil {
		return failure
	}
	if half, ok := a.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// Confirm drops the bytes that the peer says it has received. A count that is out of date is
// ignored, since the peer's messages are sent again after a break too. So is a false one.
func (c *Conn) Confirm(peerReceived uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.current; a != nil && int32(peerReceived-a.written) > 0 {
		peerReceived = a.written // a WebSocket may have sent a part of a frame that it has yet to report
	}
	c.log.confirm(peerReceived)
}

// Unconfirmed implements [socket.Relay].
func (c *Conn) Unconfirmed() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.len
}

// ReportTo makes the Conn count its memory in an account.
func (c *Conn) ReportTo(account *ledger.Account) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log.account = account
}

// Remains returns a copy of what the peer has not confirmed, and the count of its first byte. A Conn
// that has ended with over maxRemains keeps none.
func (c *Conn) Remains() (unconfirmed []byte, start uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	unconfirmed = make([]byte, c.log.len)
	c.log.read(unconfirmed, c.log.start)
	return unconfirmed, c.log.start
}
