package stream

import (
	"errors"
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
	if mayAnswer && lone && c.backlog <= flushLen && c.link.tryWrite != nil && !c.reading.Load() {
		n := c.link.tryWrite(c.queue.B)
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
		n, err := c.link.writeSome(unsent, timeout, c)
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
	if errors.Is(err, ErrSlowPeer) {
		c.drop(err)
		return
	}
	// The peer's last words may still be unread. A broken socket ends its own
	// reads after them; another connection might never.
	c.giveUp(err)
	if !c.link.socket {
		time.AfterFunc(blindTime, func() { c.lockAndDrop(err) })
	}
}
