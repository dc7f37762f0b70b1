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

// closeWrite also waits until the peer's system has acknowledged everything, where that can be seen.
// Close would otherwise take a slow reader's second of silence for the end, and the reader's next
// Pong would cause a reset that destroys the rest. Closing the relay ends the wait.
func (t *relayTransport) closeWrite() error {
	for {
		current := t.relay.Socket()
		if err := t.opaqueTransport.closeWrite(); err != nil {
			return err
		}
		awaitAcks(newTransport(current))
		if t.relay.Socket() == current { // otherwise the session has resumed meanwhile
			return nil
		}
	}
}

// awaitAcks returns once t has nothing unacknowledged, or has ended.
func awaitAcks(t transport) {
	for pause := firstPollInterval; ; pause = min(2*pause, longestPollInterval) {
		status := t.status()
		if status.Unacked == 0 || status.Uncounted || status.Ended {
			return
		}
		time.Sleep(pause)
	}
}
