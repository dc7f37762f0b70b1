package ws

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// Frames without data never reach the caller, whose rate limit cannot count
	// them. So they have their own: one in each emptyInterval, of which the peer
	// can save up emptyBurst.
	emptyInterval = 10 * time.Millisecond
	emptyBurst    = time.Second
)

// input is the reading side of a conn.
//
// Frames are read into the caller's buffer and decoded there, so a conn holds no memory that a
// server's limits cannot see. Only a caller with less room than small has is served from small.
type input struct {
	mu      sync.Mutex // held for a whole Read
	source  io.Reader
	pending []byte    // read from source, and not yet decoded; between Reads it is in small
	small   [256]byte // holds any header, or any control frame

	payloadLeft uint64  // of the frame under way
	key         maskKey // for the rest of that payload
	inMessage   bool    // a further frame must continue the message
	err         error   // why there will be no more

	overhead       int       // bytes of headers in the last Read
	emptyFrames    int       // frames without data that paceEmptyFrames has yet to wait for
	emptyPaidUntil time.Time // when the earlier ones are due at their rate
}

// Read returns the content of as many frames as have arrived, whole or in part.
func (c *conn) Read(p []byte) (int, error) {
	in := &c.in
	in.mu.Lock()
	defer in.mu.Unlock()
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	in.overhead = 0
	for {
		n := c.decode(p)
		if n > 0 || len(p) == 0 {
			return n, nil
		}
		if in.err != nil {
			return 0, in.err
		}
		if err := c.paceEmptyFrames(); err != nil {
			return 0, err
		}
		if err := in.fill(p); err != nil {
			return 0, err
		}
	}
}

// TakeOverhead implements [socket.FramedLayer]. It leaves out the frames that
// paceEmptyFrames charges for.
func (c *conn) TakeOverhead() int {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	n := c.in.overhead
	c.in.overhead = 0
	return n
}

// fill reads more from the source, into p if that is larger than small.
func (in *input) fill(p []byte) error {
	buf := in.small[:]
	if len(p) > len(buf) {
		buf = p
	}
	kept := copy(buf, in.pending)
	n, err := io.ReadAtLeast(in.source, buf[kept:], 1)
	if err == io.EOF && (kept > 0 || in.payloadLeft > 0 || in.inMessage) {
		return io.ErrUnexpectedEOF
	}
	if err == nil {
		in.pending = buf[:kept+n]
	}
	return err
}

// decode moves the content of the pending frames to p, and returns its length. If they lie in p
// itself, all of it fits, and at most the start of one frame is left.
func (c *conn) decode(p []byte) (n int) {
	in := &c.in
	var h header
	for n < len(p) && len(in.pending) > 0 && in.err == nil {
		if in.payloadLeft > 0 {
			n += in.takePayload(p[n:])
		} else if h.parse(in.pending) {
			c.startFrame(&h)
		} else {
			break
		}
	}
	in.pending = in.small[:copy(in.small[:], in.pending)]
	return n
}

// takePayload moves pending bytes of the frame under way to p.
func (in *input) takePayload(p []byte) int {
	n := copy(p, in.pending[:min(uint64(len(in.pending)), in.payloadLeft)])
	in.key.apply(p[:n])
	in.key = in.key.after(n)
	in.pending = in.pending[n:]
	in.payloadLeft -= uint64(n)
	return n
}

// startFrame takes the header of a data frame, or the whole of a control frame.
func (c *conn) startFrame(h *header) {
	in := &c.in
	if err := h.check(!c.client, in.inMessage); err != nil {
		c.endInput(err)
		return
	}
	in.pending = in.pending[h.len:]
	// Some libraries end every message with an empty frame, which is no flood.
	if h.isControl() || h.payloadLen == 0 && !(h.opcode == opContinue && h.final) {
		in.emptyFrames++
	} else {
		in.overhead += h.len
	}
	if !h.isControl() {
		in.payloadLeft = h.payloadLen
		in.key = h.key
		in.inMessage = !h.final
		return
	}

	payload := in.pending[:h.payloadLen]
	in.pending = in.pending[h.payloadLen:]
	h.key.apply(payload)
	switch h.opcode {
	case opPing:
		c.queueControl(opPong, payload)
		c.flushInBackground()
	case opClose:
		c.endInput(parseClose(payload))
	}
}

// paceEmptyFrames waits until the rate allows the frames without data that have been read.
func (c *conn) paceEmptyFrames() error {
	in := &c.in
	for ; in.emptyFrames > 0 && !c.closed.Load(); in.emptyFrames-- {
		if passed(c.readDeadline.Load()) {
			return os.ErrDeadlineExceeded
		}
		if earliest := time.Now().Add(-emptyBurst); in.emptyPaidUntil.Before(earliest) {
			in.emptyPaidUntil = earliest
		}
		in.emptyPaidUntil = in.emptyPaidUntil.Add(emptyInterval)
		time.Sleep(time.Until(in.emptyPaidUntil))
	}
	return nil
}

// endInput records why no more is read, and sends the close frame that answers it.
func (c *conn) endInput(cause error) {
	c.in.err = fmt.Errorf("ws: read: %w", cause)
	code := websocket.CloseStatus(cause)
	switch {
	case code == websocket.StatusNormalClosure, code == websocket.StatusGoingAway:
		c.in.err = io.EOF // a browser sends the second when its tab is closed
	case code == websocket.StatusNoStatusRcvd: // a browser's close() with no arguments
		c.in.err = io.EOF
		code = websocket.StatusNormalClosure
	case cause == errText:
		code = websocket.StatusUnsupportedData
	case code < 0:
		code = websocket.StatusProtocolError
	}
	c.queueClose(code)
	c.flushInBackground()
}
