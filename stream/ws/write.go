package ws

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net"
	"syscall"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
)

const (
	// maxMessageLen is the most content in a message that we send. A browser shows
	// nothing of a message until it has all of it, but each one costs a system call.
	// This is half of a send queue's largest chunk, which thus leaves no scrap.
	maxMessageLen = 128<<10 + 32
	// maxPongsLen bounds the pongs that wait for a peer that pings and does not read.
	maxPongsLen = 2 << 10

	opClose = 0x08
)

// errClosing matches what a TCP write gets after either side has closed.
var errClosing = fmt.Errorf("ws: write after a close frame: %w", syscall.EPIPE)

// output is the frames that wait for the socket. Data is taken as soon as it is
// encoded, so only pongs and the close frame stay here for long.
type output struct {
	frames   pool.Buffer
	closing  bool // the close frame has been queued
	flushing bool // a goroutine is about to write frames
}

// beforeAnswer makes room for the codec to answer a frame, and returns the length
// that is queued. RFC 6455 lets the latest pong stand for earlier ones.
func (o *output) beforeAnswer() int {
	if len(o.frames.B) > maxPongsLen && !o.closing {
		o.frames.B = o.frames.B[:0]
	}
	return len(o.frames.B)
}

// take empties o and returns its frames.
func (o *output) take() (frames pool.Buffer) {
	frames, o.frames = o.frames, pool.Buffer{}
	return frames
}

// Write sends p as binary messages.
func (c *conn) Write(p []byte) (n int, err error) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if c.direct.owed > 0 {
		if err := c.writeFrames(pool.Buffer{}); err != nil {
			return 0, err
		}
		n = min(c.direct.owed, len(p))
		c.direct.owed -= n
	}
	for n < len(p) {
		content := p[n:min(len(p), n+maxMessageLen)]
		frames, err := c.encode(content)
		if err == nil {
			err = c.writeFrames(frames)
		}
		if err != nil {
			return n, err
		}
		n += len(content)
	}
	return n, nil
}

// encode returns the frames that wait, followed by a message of content.
func (c *conn) encode(content []byte) (pool.Buffer, error) {
	c.codecMu.Lock()
	defer c.codecMu.Unlock()
	if c.closed.Load() {
		return pool.Buffer{}, net.ErrClosed
	} else if c.out.closing {
		return pool.Buffer{}, errClosing
	}
	if c.out.frames.B == nil {
		c.out.frames = pool.Get(maxHeaderLen + len(content))
	}
	err := c.codec.Write(context.Background(), websocket.MessageBinary, content)
	return c.out.take(), err
}

// writeFrames writes what TryWrite has left and then frames, which it releases.
// writeMu is locked.
func (c *conn) writeFrames(frames pool.Buffer) error {
	for _, buffer := range [...]*pool.Buffer{&c.direct.unsent, &frames} {
		if c.writeErr == nil && len(buffer.B) > 0 {
			_, err := c.socket.Write(buffer.B)
			c.writeErr = reassembly.Permanent(err)
		}
		buffer.Release()
	}
	return c.writeErr
}

// flush writes the frames that wait.
func (c *conn) flush() error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	c.codecMu.Lock()
	frames := c.out.take()
	c.out.flushing = false
	c.codecMu.Unlock()
	return c.writeFrames(frames)
}

// flushInBackground sends the reader's answers, so that it never waits behind a
// blocked Write. The next Write reports a failure. codecMu is locked.
//
// A deadline that is left over from an earlier Write would fail this write, and
// so every later one. In that case the answers wait for the next Write.
func (c *conn) flushInBackground() {
	if len(c.out.frames.B) > 0 && !c.out.flushing && !passed(c.writeDeadline.Load()) {
		c.out.flushing = true
		go c.flush()
	}
}

// sendClose writes the close frame, unless one has been sent.
func (c *conn) sendClose(code websocket.StatusCode) error {
	c.codecMu.Lock()
	c.queueClose(code)
	c.codecMu.Unlock()
	return c.flush()
}

// queueClose queues the close frame, once. The codec cannot make it, since its
// Close also discards the rest of the input. codecMu is locked.
func (c *conn) queueClose(code websocket.StatusCode) {
	if c.out.closing {
		return
	}
	c.out.closing = true
	const codeLen = 2
	frame := []byte{finalBit | opClose, codeLen}
	var mask [maskLen]byte
	if c.client {
		rand.Read(mask[:])
		frame[1] |= maskBit
		frame = append(frame, mask[:]...)
	}
	frame = binary.BigEndian.AppendUint16(frame, uint16(code)^binary.BigEndian.Uint16(mask[:]))
	copy(c.out.frames.Extend(len(frame)), frame)
}
