package ws

import (
	"encoding/binary"
	"fmt"
	"sync"
	"syscall"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/reassembly"
)

// maxPongsLen bounds the pongs that wait for a peer that pings and does not read.
const maxPongsLen = 512

// errClosing matches what a TCP write gets after either side has closed.
var errClosing = fmt.Errorf("ws: write after a close frame: %w", syscall.EPIPE)

// controlQueue is the pongs and the close frame that wait for the socket. It has a lock of its
// own, so that the reader never waits behind a blocked Write.
type controlQueue struct {
	mu       sync.Mutex
	frames   []byte
	closing  bool // the close frame has been queued, and nothing may follow it
	flushing bool // a goroutine is about to write frames
}

// takePongs returns the frames that go before the next message, or why there can be none.
func (q *controlQueue) takePongs() ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closing {
		return nil, errClosing
	}
	pongs := q.frames
	q.frames = nil
	return pongs, nil
}

func (c *conn) queueControl(opcode byte, payload []byte) {
	q := &c.control
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closing {
		return
	}
	q.closing = opcode == opClose
	if opcode == opPong && len(q.frames) > maxPongsLen {
		q.frames = q.frames[:0] // RFC 6455 lets the latest pong stand for earlier ones
	}
	frames, key := appendHeader(q.frames, opcode, len(payload), c.client)
	q.frames = append(frames, payload...)
	key.apply(q.frames[len(frames):])
}

func (c *conn) queueClose(code websocket.StatusCode) {
	c.queueControl(opClose, binary.BigEndian.AppendUint16(nil, uint16(code)))
}

// flush writes the control frames that wait, unless a message is half written.
func (c *conn) flush() error {
	out := &c.out
	out.mu.Lock()
	defer out.mu.Unlock()
	out.flushAfter = out.payloadLeft > 0

	var frames []byte
	c.control.mu.Lock()
	c.control.flushing = false
	if !out.flushAfter {
		frames = c.control.frames
		c.control.frames = nil
	}
	c.control.mu.Unlock()

	if out.err == nil && len(frames) > 0 {
		_, err := c.socket.Write(frames)
		out.err = reassembly.Permanent(err)
	}
	return out.err
}

// flushInBackground is flush for a caller that must not block. The next Write reports a failure.
//
// A deadline that is left over from an earlier Write would fail this write, and
// so every later one. In that case the frames wait for the next Write.
func (c *conn) flushInBackground() {
	q := &c.control
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.frames) > 0 && !q.flushing && !passed(c.writeDeadline.Load()) {
		q.flushing = true
		go c.flush()
	}
}
