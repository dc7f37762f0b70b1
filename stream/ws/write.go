package ws

import (
	"net"
	"sync"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
)

const (
	// maxMessageLen is the most content in a message that we send. A browser shows
	// nothing of a message until it has all of it, but each one costs a system call.
	// This is half of a send queue's largest chunk, which thus leaves no scrap.
	maxMessageLen = 128<<10 + 32
	// maxBlockedCopy is the most that a server copies for a write that may block.
	maxBlockedCopy = 4 << 10
)

// output is the writing side of a conn.
//
// A frame cannot be taken back once the socket has a part of it. The rest of its content is not
// kept here, where a server's limits could not see it. The caller's next write brings it again.
type output struct {
	mu  sync.Mutex // held while the socket is written; taken before the control queue's
	err error      // a failed write may have cut a frame, so it is final

	prefix      []byte // what is unsent of the frame's header, and of control frames before it
	header      [maxHeaderLen]byte
	payloadLeft int     // of the frame under way
	key         maskKey // for the rest of that payload
	flushAfter  bool    // a control frame waits for the end of this one
}

// Write sends p as binary messages.
func (c *conn) Write(p []byte) (n int, err error) {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	maxCopy := maxBlockedCopy
	if c.client { // it has to copy everything, to mask it
		maxCopy = maxHeaderLen + maxMessageLen
	}
	for n < len(p) && err == nil {
		var written int
		written, err = c.writeSome(p[n:], maxCopy, c.socket.Write)
		n += written
	}
	return n, err
}

// TryWrite implements [socket.FramedLayer].
func (c *conn) TryWrite(p []byte) (int, error) {
	if c.direct == nil || len(p) == 0 || !c.out.mu.TryLock() {
		return 0, nil
	}
	defer c.out.mu.Unlock()
	return c.writeSome(p, maxHeaderLen+maxMessageLen, c.direct.TryWrite)
}

// writeSome calls write once, and returns how much of p that has sent. A header shares the write
// with its content, in a copy of at most maxCopy bytes. out.mu is locked.
func (c *conn) writeSome(p []byte, maxCopy int, write func([]byte) (int, error)) (int, error) {
	out := &c.out
	if out.payloadLeft == 0 {
		if err := c.beginFrame(min(len(p), maxMessageLen)); err != nil {
			return 0, err
		}
	}
	if out.err != nil {
		return 0, out.err
	}
	wire := p[:min(len(p), out.payloadLeft)]
	if len(out.prefix) > 0 || c.client {
		content := wire[:min(len(wire), maxCopy-len(out.prefix))]
		joined := pool.Get(len(out.prefix) + len(content))
		defer joined.Release()
		wire = append(append(joined.B, out.prefix...), content...)
		out.key.apply(wire[len(out.prefix):])
	}
	n, err := write(wire)
	if err != nil {
		out.err = reassembly.Permanent(err)
	}

	ofPrefix := min(n, len(out.prefix))
	out.prefix = out.prefix[ofPrefix:]
	n -= ofPrefix
	out.payloadLeft -= n
	out.key = out.key.after(n)
	if out.payloadLeft == 0 && out.flushAfter {
		out.flushAfter = false
		c.flushInBackground()
	}
	return n, out.err
}

// beginFrame starts a binary message, behind any pongs that wait. out.mu is locked.
func (c *conn) beginFrame(payloadLen int) error {
	if c.closed.Load() {
		return net.ErrClosed
	}
	pongs, err := c.control.takePongs()
	if err != nil {
		return err
	}
	out := &c.out
	out.prefix, out.key = appendHeader(append(out.header[:0], pongs...), opBinary, payloadLen, c.client)
	out.payloadLeft = payloadLen
	return nil
}
