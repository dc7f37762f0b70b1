package stream

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

var errClosed = fmt.Errorf("stream: %w", net.ErrClosed)

// Close delivers what is queued and closes the connection. It refuses later
// sends and unblocks a pending read. It fails if the send timeout passes first, or
// if the connection has broken or been reset, so that some bytes may not have
// arrived. Later calls return the same result.
//
// Closing a socket that has unread input would destroy what is still on its way,
// so Close discards input until the peer has everything, and closes too or falls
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
	c.lockAndDrop(errClosed)
	c.shut.Store(true)
}

func (c *Conn) lockAndDrop(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(cause)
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

func (c *Conn) hangUp() { c.hangUpOnce.Do(c.link.close) }

func (c *Conn) deliver() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readErr.CompareAndSwap(nil, &errClosed)
	c.shut.Store(true)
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
	input := &discarded{ended: make(chan error, 1)}
	go c.discardInput(ctx, input)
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
	return c.link.linger(ctx, input)
}

// discardInput reads on, for a peer that reads only once its own writes are done.
func (c *Conn) discardInput(ctx context.Context, input *discarded) {
	conn := c.link.conn
	if secure, ok := conn.(interface{ Handshake() error }); ok {
		secure.Handshake() // which the deadline below would break
	}
	// On a WebSocket an expired deadline would end the writes too, so on an
	// unknown connection a pending read is left to end by itself.
	if c.link.socket || c.link.pipe {
		conn.SetReadDeadline(time.Now())
	}
	c.mu.Lock()
	for c.reading.Load() && ctx.Err() == nil {
		c.wait(ctx)
	}
	c.mu.Unlock()

	conn.SetReadDeadline(time.Time{})
	for buf := make([]byte, 4<<10); ctx.Err() == nil; {
		switch _, err := conn.Read(buf); {
		case err == nil:
			input.heard.Store(true)
		case errors.Is(err, os.ErrDeadlineExceeded):
			conn.SetReadDeadline(time.Time{}) // the caller's read loop has set it again
		default:
			input.ended <- err
			return
		}
	}
}
