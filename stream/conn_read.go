package stream

import (
	"errors"
	"io"
	"iter"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/message"
)

// ReadMessage is like [Reader.ReadMessage]: the message is the caller's to keep.
//
// If sending has failed, reading ends with that error, after whatever the peer
// sent first. So the error matches [ErrSlowPeer] once the peer is dropped. It
// matches [net.ErrClosed] after Close or Abort, and under [Serve] it may match
// [ErrIdle] or [ErrShutdown].
func (c *Conn) ReadMessage() (message.Message, error) {
	if c.in.closed.Load() {
		return message.Message{}, c.readAfterClose()
	}
	return c.reader.ReadMessage()
}

// Views is like [Reader.Views], with the errors of [Conn.ReadMessage].
func (c *Conn) Views() iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for m, err := range c.reader.Views() {
			if c.in.closed.Load() {
				m, err = message.Message{}, *c.in.stopped.err.Load()
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// Read implements [io.Reader] over the bytes not yet read as messages, so that a
// [PacketReader] or a batch reader can frame the connection instead.
func (c *Conn) Read(p []byte) (int, error) {
	if c.in.closed.Load() {
		return 0, c.readAfterClose()
	}
	if !c.framing.Foreign.Load() {
		c.AllowAnyFraming()
	}
	return c.reader.Read(p)
}

func (c *Conn) readAfterClose() error {
	c.reader.in.Expire()
	return c.in.stopped.load()
}

// input is the state of a Conn's reading side. It has no lock, since a read may
// block for ever and others must be able to end it.
type input struct {
	conn   net.Conn
	limits *readLimits // nil unless Serve made the Conn
	readActivity

	closed  atomic.Bool // the user has closed, so even buffered messages are refused
	stopped firstError  // why we read no more from the connection

	broken    firstError            // how reading failed, other than by a timeout or io.EOF
	sentAtEOF atomic.Pointer[int64] // how much had been queued when io.EOF was first read
	// lastCall is a send failure that will stop the reads; see Conn.sendFailed.
	lastCall atomic.Pointer[error]
}

// firstError keeps the first error that any goroutine gives it.
type firstError struct{ err atomic.Pointer[error] }

// store reports whether err is the first.
func (f *firstError) store(err error) bool { return f.err.CompareAndSwap(nil, &err) }

func (f *firstError) load() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

// interrupt makes a read that is under way return. The caller has set in.stopped.
// A reader sets its flag before it checks that, so one always sees the other.
func (in *input) interrupt() {
	if in.Reading.Load() {
		in.conn.SetReadDeadline(time.Now())
	}
}

// takeOverhead returns the bytes that a layer such as WebSocket has read for its
// own headers. A peer that sends one byte in each frame must pay for those too.
func (in *input) takeOverhead() int {
	if layer, ok := in.conn.(socket.FramedLayer); ok {
		return layer.TakeOverhead()
	}
	return 0
}

// connSource is what a Conn's Reader reads from.
type connSource struct{ c *Conn }

func (s connSource) Read(p []byte) (n int, err error) {
	c, in := s.c, &s.c.in
	c.noteMessages()
	if in.limits != nil && in.stopped.load() == nil {
		p = in.limits.beforeRead(p, c.framing.Delivered())
	}
	in.Reading.Store(true)
	if in.stopped.load() == nil {
		c.startLastCall()
		n, err = c.readConn(p)
	}
	in.Reading.Store(false)
	if in.limits != nil {
		in.limits.afterRead(n + in.takeOverhead())
	}
	if cause := in.stopped.load(); cause != nil {
		if err = cause; in.closed.Load() {
			n = 0
		}
	}
	return n, err
}

// readConn reads from the connection, and notes how its input ends.
func (c *Conn) readConn(p []byte) (int, error) {
	n, err := c.in.conn.Read(p)
	if n > 0 {
		c.in.Heard.Store(true)
	}
	switch err {
	case nil:
		return n, nil
	case io.EOF:
		err = c.explainEOF()
	default:
		for layer := c.in.conn; layer != nil; layer = lowerConn(layer) {
			err = reassembly.ReadError(layer, err)
		}
	}
	if err != io.EOF && !reassembly.IsTimeout(err) {
		c.in.broken.store(err)
	}
	return n, err
}

// explainEOF returns io.EOF if the peer really closed in order. The system
// reports a reset only once, to whichever read or write comes first, and after
// that reads give a plain end of file.
func (c *Conn) explainEOF() error {
	if err := c.in.broken.load(); err != nil {
		return err
	}
	if c.in.sentAtEOF.Load() != nil {
		return io.EOF
	}
	// A write may have met the reset just now, and not have reported it yet.
	var patience time.Duration
	if status := c.transport.status(); status.Ended {
		patience = silenceTime
	} else if !status.Known {
		patience = settleTime
	}
	sent := c.out.total()
	// EPIPE is what a write gets when the peer had closed in order before it.
	if err := c.out.awaitWrite(patience); isSystemError(err) && !errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ETIMEDOUT) {
		return err
	}
	c.in.sentAtEOF.Store(&sent)
	return io.EOF
}

// sendFailed passes a failure of the send queue on to the reader.
//
// After a failed write the peer's last words, such as the reason for a kick, may
// still be unread. A socket whose peer has gone ends its own reads after them. In
// any other case they might never end, so the connection is closed a while after
// the reader comes for them.
func (c *Conn) sendFailed(cause error) {
	if errors.Is(cause, ErrSlowPeer) {
		c.drop(cause)
	} else if cause != errClosed && !(c.transport.traits().onSocket && socket.IsDisconnect(cause)) {
		c.in.lastCall.Store(&cause)
		if c.in.Reading.Load() {
			c.startLastCall()
		}
	}
}

func (c *Conn) startLastCall() {
	if cause := c.in.lastCall.Load(); cause != nil && c.in.lastCall.CompareAndSwap(cause, nil) {
		time.AfterFunc(silenceTime, func() { c.drop(*cause) })
	}
}
