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
				m = message.Message{}
				err = c.in.stopped.load()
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

// input is the state of a Conn's reading side. It uses atomics instead of a lock,
// because a read may block for ever and other goroutines must be able to end it.
type input struct {
	conn   net.Conn
	limits *readLimits // nil unless Serve made the Conn
	readActivity

	closed  atomic.Bool // the user has closed, so even buffered messages are refused
	stopped firstError  // why the user's reads no longer reach the connection

	broken    firstError            // how reading failed, other than by a timeout or io.EOF
	sentAtEOF atomic.Pointer[int64] // how much had been queued when io.EOF was first read
	// delayedStop is a send failure that will stop the reads after a delay; see
	// Conn.sendFailed.
	delayedStop atomic.Pointer[error]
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

// interrupt makes a read in progress return. The caller must set in.stopped first. The
// reader sets Reading before it checks in.stopped, so either it sees the error and does
// not read, or this sees the flag and interrupts it.
func (in *input) interrupt() {
	if in.Reading.Load() {
		in.conn.SetReadDeadline(time.Now())
	}
}

// takeOverhead returns how many bytes a layer such as WebSocket has read for its own
// headers. They count against the read rate too, or a peer could exceed it several times
// over by sending one byte in each frame.
func (in *input) takeOverhead() int {
	if layer, ok := in.conn.(socket.FramedLayer); ok {
		return layer.TakeOverhead()
	}
	return 0
}

// connSource is what a Conn's Reader reads from. It applies Serve's limits, and stops
// reading once the Conn is closed or has failed.
type connSource struct{ c *Conn }

func (s connSource) Read(p []byte) (n int, err error) {
	c := s.c
	in := &c.in
	c.noteMessages()
	if in.limits != nil && in.stopped.load() == nil {
		in.limits.memory.report(c.account(), p, cap(c.reader.in.Window), c.framing.Delivered())
		p = in.limits.beforeRead(p, c.framing.Delivered())
	}
	in.Reading.Store(true)
	if in.stopped.load() == nil {
		c.startDelayedStop()
		n, err = c.readConn(p)
	}
	in.Reading.Store(false)
	if in.limits != nil {
		in.limits.memory.undelivered += int64(n)
		in.limits.afterRead(n + in.takeOverhead())
	}
	if cause := in.stopped.load(); cause != nil {
		err = cause
		if in.closed.Load() {
			n = 0
		}
	}
	return n, err
}

// readConn reads from the connection, and notes how its input ends.
func (c *Conn) readConn(p []byte) (int, error) {
	n, err := c.out.transport.read(p)
	if n > 0 {
		c.in.Heard.Store(true)
		c.in.Arrived.Store(true)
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

// explainEOF returns the error to report when a read gives end of file.
//
// That does not always mean that the peer closed cleanly. The system reports a reset
// only once, to whichever read or write comes first, and later reads give a plain end of
// file. So explainEOF returns any reset that an earlier read or a write has seen, and
// io.EOF only if there was none.
func (c *Conn) explainEOF() error {
	if err := c.in.broken.load(); err != nil {
		return err
	}
	if c.in.sentAtEOF.Load() != nil {
		return io.EOF
	}
	// A write may have got the reset just now, and not have recorded it yet.
	var wait time.Duration
	status := c.out.transport.status()
	if status.Ended {
		// A write on an ended connection cannot block, so this wait is normally brief. The
		// limit is long because an overloaded process may not run the writer for seconds.
		wait = defaultSendTimeout
	} else if !status.Known {
		wait = settleTime
	}
	sent := c.out.Total()
	// EPIPE is not a reset: a write gets it when the peer had already closed cleanly.
	err := c.out.awaitWrite(wait)
	if isSystemError(err) && !errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ETIMEDOUT) {
		return err
	}
	c.in.sentAtEOF.Store(&sent)
	return io.EOF
}

// sendFailed passes a failure of the send queue on to the reader. It is called once, with
// the queue locked.
//
// A slow peer is dropped at once. After any other failure, the peer's last messages,
// such as the reason for a kick, may still be unread, so reads must go on working. If
// the peer of a socket has disconnected, the system ends the reads after those messages.
// In other cases they might block for ever. So the connection is closed after a delay,
// which starts when the user next reads.
func (c *Conn) sendFailed(cause error) {
	if errors.Is(cause, ErrSlowPeer) {
		c.drop(cause)
	} else if cause != errClosed && !(c.out.transport.traits().onSocket && socket.IsDisconnect(cause)) {
		c.in.delayedStop.Store(&cause)
		if c.in.Reading.Load() {
			c.startDelayedStop()
		}
	}
}

// startDelayedStop starts the delay that sendFailed asked for, if it has not started
// yet.
func (c *Conn) startDelayedStop() {
	if cause := c.in.delayedStop.Load(); cause != nil && c.in.delayedStop.CompareAndSwap(cause, nil) {
		time.AfterFunc(silenceTime, func() { c.drop(*cause) })
	}
}
