package stream

import (
	"context"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
)

// Close delivers what is queued and closes the connection. It refuses later
// sends and unblocks a pending read. Later calls return the same result.
//
// Close returns nil only if the peer has acknowledged everything that was sent, or
// has closed in order after it. Otherwise the error is [ErrSlowPeer] if the send
// timeout passed first, the cause if the connection broke or failed to close, or
// [ErrUnconfirmed] if there is no telling. TCP on Linux, with or without TLS,
// shows acknowledgements. Elsewhere only the peer's own close is proof.
//
// Closing a socket while input arrives resets it, which can destroy messages that
// the peer has not read yet. So Close discards input until the peer closes too or
// falls silent, but for under two seconds once the peer has acknowledged everything.
//
// A game loop that cannot wait calls "go c.Close()", or [Conn.Abort].
func (c *Conn) Close() error { return c.close(errClosed) }

type closeResult struct {
	done chan struct{}
	err  error
}

// close is Close, with the error that later sends and reads get.
func (c *Conn) close(cause error) error {
	if mine := (&closeResult{done: make(chan struct{})}); c.closing.CompareAndSwap(nil, mine) {
		mine.err = c.deliver(cause)
		if err := c.hangUp(); err != nil && mine.err == nil {
			mine.err = fmt.Errorf("stream: close: %w", reassembly.Permanent(err))
		}
		close(mine.done)
	}
	result := c.closing.Load()
	<-result.done
	return result.err
}

// Abort drops what is queued and closes the connection without waiting. It
// unblocks a pending read or Close.
func (c *Conn) Abort() {
	c.out.fail(errClosed)
	c.drop(errClosed)
	c.in.closed.Store(true)
}

// drop stops the reads with cause, and closes the connection without waiting.
func (c *Conn) drop(cause error) {
	c.in.stopped.store(cause)
	go c.hangUp() // closing TLS or a WebSocket can block
}

func (c *Conn) hangUp() error {
	c.hangUpOnce.Do(func() { c.hangUpErr = c.transport.close() })
	return c.hangUpErr
}

// deliver ends the user's reads and sends, and returns once it is known what
// became of the output.
func (c *Conn) deliver(cause error) error {
	timeout := c.out.close(cause)
	c.in.stopped.store(cause)
	c.in.closed.Store(true)
	if c.out.total() == 0 {
		return nil
	}
	if err := c.out.failed(); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	inputEnded := make(chan error, 1)
	go func() { inputEnded <- c.discardInput(ctx) }()
	if err := c.out.flush(ctx); err != nil || c.transport.traits().unbuffered {
		return err
	}
	return (&lingering{c: c, inputEnded: inputEnded}).run(ctx)
}

// discardInput takes over from the user's reader, since some peers read only
// once their own writes are done. It returns how the input ended, which is io.EOF
// if in order, or nil if ctx ended first.
func (c *Conn) discardInput(ctx context.Context) error {
	conn := c.in.conn
	for layer := conn; layer != nil; layer = lowerConn(layer) {
		if secure, ok := layer.(interface{ Handshake() error }); ok {
			secure.Handshake() // which the interruption below would break
		}
	}
	for pause := firstPause; c.in.Reading.Load() && ctx.Err() == nil; pause = min(2*pause, longestPause) {
		if c.transport.traits().interruptible {
			c.in.interrupt()
		}
		sleep(ctx, pause)
	}
	if err := c.in.broken.load(); err != nil {
		return err
	}

	conn.SetReadDeadline(time.Time{})
	for buf := make([]byte, 4<<10); ctx.Err() == nil; {
		if _, err := c.readConn(buf); reassembly.IsTimeout(err) {
			conn.SetReadDeadline(time.Time{}) // the user's read loop has set it again
			sleep(ctx, firstPause)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// sleep waits for d, or until ctx ends.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
