package stream

import (
	"context"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/reassembly"
)

// Close delivers what is queued and closes the connection. It refuses later
// sends and unblocks a pending read. Later calls return the same result.
//
// Close returns nil only if the peer has acknowledged everything that was sent, or has
// closed cleanly after the last message. Otherwise the error is [ErrSlowPeer] if the
// send timeout passed first, the cause if the connection broke or failed to close, or
// [ErrUnconfirmed] if there is no way to know. Acknowledgements can be seen for TCP on
// Linux and for Unix sockets, with or without TLS. On other connections, only the peer's
// own close confirms delivery. An acknowledgement comes from the peer's system, so it
// does not show that the peer's program has read anything.
//
// Closing a socket while input arrives resets it, which can destroy messages that the
// peer has not read yet. So Close discards input until the peer closes too or falls
// silent. Once the peer has acknowledged everything, half a second of silence is enough,
// and Close waits under two seconds in all. Where acknowledgements cannot be seen, it
// waits for one second of silence or for the send timeout.
//
// A game loop that cannot wait calls "go c.Close()", or [Conn.Abort].
func (c *Conn) Close() error { return c.close(errClosed, pace.Patience{}) }

// closeResult lets every call of Close wait for the first one, and return its error.
type closeResult struct {
	done chan struct{}
	err  error
}

// close is Close, with the error that later sends and reads get. patience can lengthen its
// wait for the peer's own close.
func (c *Conn) close(cause error, patience pace.Patience) error {
	mine := &closeResult{done: make(chan struct{})}
	if c.closing.CompareAndSwap(nil, mine) {
		mine.err = c.deliver(cause, patience)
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

// drop makes reads fail with cause, and closes the connection without waiting.
func (c *Conn) drop(cause error) {
	c.in.stopped.store(cause)
	go c.hangUp() // closing TLS or a WebSocket can block
}

// hangUp closes the underlying connection, once.
func (c *Conn) hangUp() error {
	c.hangUpOnce.Do(func() { c.hangUpErr = c.out.transport.close() })
	return c.hangUpErr
}

// deliver makes the user's reads and sends fail with cause, writes what is queued, and
// waits to learn whether it arrived. It returns Close's result.
func (c *Conn) deliver(cause error, patience pace.Patience) error {
	timeout := c.out.close(cause)
	c.in.stopped.store(cause)
	c.in.closed.Store(true)
	if c.out.Total() == 0 {
		return nil
	}
	if err := c.out.failed(); err != nil {
		return err
	}

	awaitingPeer, stopAwaiting := context.WithTimeout(context.Background(), max(timeout, patience.Longest))
	defer stopAwaiting()
	writing, stopWriting := context.WithTimeout(awaitingPeer, timeout)
	defer stopWriting()
	inputEnded := c.startDiscarding(awaitingPeer)
	if err := c.out.flush(writing); err != nil || c.out.transport.traits().unbuffered {
		return err
	}
	l := lingering{c: c, inputEnded: inputEnded, silence: max(silenceTime, patience.Silence)}
	return l.run(writing, awaitingPeer)
}

// startDiscarding runs discardInput, and returns a channel for its result. Under Serve a
// shutdown may have started it already.
func (c *Conn) startDiscarding(ctx context.Context) <-chan error {
	inputEnded := make(chan error, 1)
	if limits := c.in.limits; limits != nil && !limits.discarding.CompareAndSwap(nil, &inputEnded) {
		return *limits.discarding.Load()
	}
	go func() { inputEnded <- c.discardInput(ctx) }()
	return inputEnded
}

// discardInput reads and drops the peer's input during Close. Some peers start to read
// only when their own writes have finished, so they would never take our output if we
// stopped reading.
//
// It returns how the input ended: io.EOF after a clean close, the read's error, or nil
// if ctx ended first.
func (c *Conn) discardInput(ctx context.Context) error {
	conn := c.in.conn
	for layer := conn; layer != nil; layer = lowerConn(layer) {
		if secure, ok := layer.(interface{ Handshake() error }); ok {
			secure.Handshake() // let it finish, since interrupting a read would break it for good
		}
	}
	// Wait for the user's read to return. It is interrupted repeatedly, since the user may
	// set the read deadline again in between.
	for pause := firstPollInterval; c.in.Reading.Load() && ctx.Err() == nil; pause = min(2*pause, longestPollInterval) {
		if c.out.transport.traits().interruptible {
			c.in.interrupt()
		}
		sleep(ctx, pause)
	}
	if err := c.in.broken.load(); err != nil {
		return err
	}

	conn.SetReadDeadline(time.Time{})
	for buf := make([]byte, 4<<10); ctx.Err() == nil; {
		_, err := c.readConn(buf)
		if reassembly.IsTimeout(err) {
			conn.SetReadDeadline(time.Time{}) // the user's read loop has set a deadline again
			sleep(ctx, firstPollInterval)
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
