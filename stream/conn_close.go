package stream

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// quietTime is how long the peer must be silent for a close to be safe.
	quietTime = 50 * time.Millisecond
	// blindTime is how long a peer gets to close in turn, when the system does
	// not tell whether it has everything.
	blindTime = time.Second
)

var errClosed = fmt.Errorf("stream: %w", net.ErrClosed)

// Close delivers what is queued and closes the connection. It refuses later
// sends and unblocks a pending read. It gives up after the send timeout, and
// fails if anything that was queued is known not to have arrived. Later calls
// return the same result.
//
// Closing a socket that has unread input would destroy what is still on its way,
// so Close discards input until the peer closes too, or has everything and falls
// silent. Only TCP on Linux tells what the peer has; elsewhere the peer gets a
// second, and the rest is up to the connection's own Close.
//
// A game loop that cannot wait calls "go c.Close()", or [Conn.Abort].
func (c *Conn) Close() error {
	c.mu.Lock()
	first := c.closed == nil
	if first {
		c.closed = make(chan struct{})
	}
	c.mu.Unlock()
	if first {
		c.closeErr = c.deliver()
		c.hangUp()
		close(c.closed)
	}
	<-c.closed
	return c.closeErr
}

// Abort drops what is queued and closes the connection without waiting. It
// unblocks a pending read or Close.
func (c *Conn) Abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(errClosed)
}

// giveUp refuses later sends and abandons the queue. c.mu is locked.
func (c *Conn) giveUp(cause error) {
	if c.sendErr == nil {
		c.sendErr = cause
	}
	if c.lost == nil && c.backlog > 0 {
		c.lost = cause
	}
	c.queue.Release()
	c.wake()
}

// drop ends the connection in both directions. c.mu is locked.
func (c *Conn) drop(cause error) {
	c.giveUp(cause)
	c.readErr.CompareAndSwap(nil, &cause)
	go c.hangUp() // closing TLS or a WebSocket can block
}

func (c *Conn) hangUp() { c.hangUpOnce.Do(func() { c.conn.Close() }) }

func (c *Conn) deliver() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readErr.CompareAndSwap(nil, &errClosed)
	if c.sendErr != nil {
		return c.lost
	}
	c.sendErr = errClosed
	c.wake()
	if c.accepted == 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), c.timeout)
	defer cancel()
	input := c.discardInput()
	for c.backlog > 0 && c.lost == nil {
		if c.wait(ctx); ctx.Err() != nil {
			c.giveUp(fmt.Errorf("%w: closed with %d bytes unsent", ErrSlowPeer, c.backlog))
		}
	}
	if c.lost != nil {
		return c.lost
	}
	c.mu.Unlock()
	defer c.mu.Lock()
	return c.linger(ctx, input)
}

// discarded is what becomes of the peer's input during Close.
type discarded struct {
	heard atomic.Bool
	ended chan error
}

// discardInput reads on, for a peer that reads only once its own writes are done.
func (c *Conn) discardInput() *discarded {
	input := &discarded{ended: make(chan error, 1)}
	go func() {
		if secure, ok := c.conn.(interface{ Handshake() error }); ok {
			secure.Handshake() // which the deadline below would break
		}
		// On a WebSocket an expired deadline would end the writes too, so on an
		// unknown connection a pending read is left to end with it.
		if under := transport(c.conn); isSocket(under) || isPipe(under) {
			c.conn.SetReadDeadline(time.Now())
			c.reading.Lock()
			c.conn.SetReadDeadline(time.Time{})
			c.reading.Unlock()
		} else {
			c.conn.SetReadDeadline(time.Time{})
		}
		for buf := make([]byte, 4<<10); ; input.heard.Store(true) {
			if _, err := c.conn.Read(buf); err != nil {
				input.ended <- err
				return
			}
		}
	}()
	return input
}

// linger ends the output, and waits until closing can no longer destroy it.
func (c *Conn) linger(ctx context.Context, input *discarded) error {
	socket := transport(c.conn)
	if _, ok := c.conn.(layered); ok {
		closeWrite(c.conn)
	}
	if isPipe(socket) {
		return nil // a write to a pipe returns when it has been read
	}
	halfClosed := closeWrite(socket)

	tick := time.NewTicker(quietTime)
	defer tick.Stop()
	for start := time.Now(); ; {
		select {
		case err := <-input.ended:
			if errors.Is(err, syscall.ECONNRESET) {
				return fmt.Errorf("stream: close: %w", err)
			}
			return nil
		case <-tick.C:
		}
		var inFlight, known bool
		if halfClosed {
			inFlight, known = unacknowledged(socket)
		}
		settled := !input.heard.Swap(false) && !inFlight && (known || time.Since(start) >= blindTime)
		switch {
		case inFlight && ctx.Err() != nil:
			return fmt.Errorf("%w: closed before it acknowledged the last bytes", ErrSlowPeer)
		case settled || ctx.Err() != nil:
			return nil
		}
	}
}

func closeWrite(conn net.Conn) bool {
	half, ok := conn.(interface{ CloseWrite() error })
	return ok && half.CloseWrite() == nil
}

func isPipe(conn net.Conn) bool {
	addr := conn.LocalAddr()
	return addr != nil && addr.Network() == "pipe"
}
