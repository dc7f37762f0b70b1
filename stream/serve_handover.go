package stream

import (
	"context"
	"net"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/socket"
)

// handOver lets go of the connection, and gives it to h. It returns what Serve must handle next,
// if anything.
func (c *servedConn) handOver(h *accept.Handover) net.Conn {
	ctx, cancel := context.WithTimeout(context.Background(), c.out.close(errClosed))
	defer cancel()
	flushed := c.out.flush(ctx) == nil

	c.mu.Lock()
	ending := c.grace != nil
	c.finished = true
	c.mu.Unlock()
	// Whoever hangs up first has the connection. Doing so here, with no effect, keeps it open.
	mine := false
	unread := len(c.reader.in.Window) > c.reader.in.Pos // the peer has not waited for its answer
	if flushed && !ending && !unread {
		c.hangUpOnce.Do(func() { mine = true })
	}
	if !mine {
		return nil
	}
	c.out.fail(errClosed) // so that closing c does not touch the connection
	return h.Take(c.NetConn(), c.out.Total(), c.reader.in.Delivered())
}

// relayTransport is a connection whose socket may be replaced.
type relayTransport struct {
	opaqueTransport
	relay socket.Relay
}

func (*relayTransport) traits() traits { return traits{interruptible: true, canTryWrite: true} }

func (t *relayTransport) tryWrite(p []byte) (int, error) { return t.relay.TryWrite(p) }

func (t *relayTransport) write(p []byte, _ time.Duration, _ failer) (int, error) {
	return t.relay.WriteSome(p)
}

// status leaves Known false, since nobody reads the peer's confirmations during a Close.
func (t *relayTransport) status() socket.Status { return socket.Status{Unacked: t.relay.Unconfirmed()} }
