package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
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

var (
	errText         = errors.New("the peer sent a text message, and only binary ones are read")
	errMaskedServer = errors.New("the server sent a masked frame")
)

// Read returns the content of as many frames as have arrived, whole or in part.
func (c *conn) Read(p []byte) (n int, err error) {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	c.in.overhead = 0
	for in := &c.in; n < len(p) && in.err == nil; {
		if in.payloadLeft > 0 && len(in.pending) > 0 {
			n += c.decodePayload(p[n:])
			continue
		}
		frame, whole := parseFrameStart(in.pending)
		// Some libraries end every message with an empty frame, which is no flood.
		empty := frame.payloadLen == 0 && !(frame.continues && frame.final)
		switch {
		case n > 0 && (!whole || empty):
			return n, nil // what comes next may have to wait
		case n > 0 && n+in.overhead >= len(p):
			return n, nil // a rate limit has chosen len(p), and headers count against it
		case !whole:
			err = in.fill(p)
		case empty:
			err = c.paceEmptyFrame()
		}
		if err != nil {
			return 0, err
		}
		if whole {
			c.decodeFrameStart(frame)
			if !empty {
				in.overhead += frame.len
			}
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, c.in.err
}

// TakeOverhead implements [socket.FramedLayer]. It leaves out the frames that
// paceEmptyFrame has charged for.
func (c *conn) TakeOverhead() (n int) {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	n, c.in.overhead = c.in.overhead, 0
	return n
}

// paceEmptyFrame waits until the rate allows another frame without data.
func (c *conn) paceEmptyFrame() error {
	now, paidUntil := time.Now(), &c.in.emptyPaidUntil
	if passed(c.readDeadline.Load()) {
		return os.ErrDeadlineExceeded
	}
	if earliest := now.Add(-emptyBurst); paidUntil.Before(earliest) {
		*paidUntil = earliest
	}
	*paidUntil = paidUntil.Add(emptyInterval)
	time.Sleep(paidUntil.Sub(now))
	return nil
}

// decodeFrameStart passes the start of the next frame to the codec.
func (c *conn) decodeFrameStart(frame frameStart) {
	c.codecMu.Lock()
	defer c.codecMu.Unlock()
	in, queued := &c.in, c.out.beforeAnswer()
	in.offer(frame.len)
	if !frame.control {
		in.payloadLeft, in.final = frame.payloadLen, frame.final
		in.largeFrame = frame.payloadLen > uint64(len(in.small)-frame.len)
	}

	var err error
	switch {
	case c.client && frame.masked:
		err = errMaskedServer
	case in.message == nil:
		var kind websocket.MessageType
		kind, in.message, err = c.codec.Reader(context.Background())
		if kind == websocket.MessageText {
			err = errText
		} else if err == nil {
			err = in.finishMessage()
		}
	default:
		_, err = in.message.Read(nil)
		if err == io.EOF {
			in.message, err = nil, nil
		}
	}

	failed := err != nil && !errors.Is(err, errNeedInput)
	if failed || c.out.closing {
		// The codec's answer is dropped: nothing may follow a close frame, and
		// endInput sends its own.
		c.out.frames.B = c.out.frames.B[:queued]
	}
	if failed {
		c.endInput(err)
	}
	c.flushInBackground()
}

// decodePayload moves pending bytes of the frame under way to p.
func (c *conn) decodePayload(p []byte) int {
	c.codecMu.Lock()
	defer c.codecMu.Unlock()
	in := &c.in
	size := int(min(uint64(min(len(p), len(in.pending))), in.payloadLeft))
	in.offer(size)
	n, err := io.ReadFull(in.message, p[:size])
	in.payloadLeft -= uint64(n)
	if err == nil {
		err = in.finishMessage()
	}
	if err != nil {
		c.endInput(err)
	}
	return n
}

// finishMessage reads the end of the message if all of its content has been read.
// The codec wants that before it begins another.
func (in *input) finishMessage() error {
	if in.payloadLeft > 0 || !in.final {
		return nil
	}
	_, err := in.message.Read(nil)
	in.message = nil
	if err == io.EOF {
		return nil
	}
	return err
}

// endInput records the codec's error, and queues the close frame that answers it.
func (c *conn) endInput(cause error) {
	c.in.err = fmt.Errorf("ws: read: %w", cause)
	code := websocket.CloseStatus(cause)
	switch {
	case code == websocket.StatusNormalClosure, code == websocket.StatusGoingAway:
		c.in.err = io.EOF // a browser sends the second when its tab is closed
	case code == websocket.StatusNoStatusRcvd: // a browser's close() with no arguments
		c.in.err, code = io.EOF, websocket.StatusNormalClosure
	case cause == errText:
		code = websocket.StatusUnsupportedData
	case code < 0:
		code = websocket.StatusProtocolError
	}
	c.queueClose(code)
}
