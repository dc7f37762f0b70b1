package session

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net"
	"slices"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/message"
)

// Client is one player's session. It answers the server's probes, and probes the server
// when that falls silent. It also keeps the roster of players, and requests it again
// when a datagram about a player may have been lost.
type Client struct {
	node  *node
	rules *clientRules
	self  Player
}

// Join logs in to the server under name, which must have 1 to 255 bytes. It
// repeats the login until the server answers, ctx ends, or MaxMissed + 1 probe
// intervals have passed: see [ErrRefused] and [ErrTimeout]. ctx bounds only the
// login.
//
// conn may be connected or not; datagrams from any address but the server's are
// ignored. The Client owns conn, and Join closes it if it fails.
func Join(ctx context.Context, conn net.PacketConn, server net.Addr, name string, cfg Config) (*Client, error) {
	cfg.FairShare = -1 // all of a client's events come from its server
	n, err := newNode(conn, cfg)
	if err != nil {
		return nil, err
	}
	if n.sock.connected != nil {
		server = n.sock.connected.RemoteAddr()
	}
	addr := addressOf(server)
	if err := cmp.Or(checkLogin(addr, name), ctx.Err()); err != nil {
		n.closeConn()
		return nil, err
	}

	c := &Client{node: n}
	admitted := make(chan struct{})
	c.rules = newClientRules(&n.cfg, n, addr, name, func() {
		c.self = c.rules.self
		close(admitted)
	})
	if err := n.start(c.rules); err != nil {
		return nil, err
	}
	select {
	case <-admitted:
		return c, nil
	case <-n.done:
		err = n.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	n.close()
	return nil, c.explain(err)
}

// explain adds a likely cause to the error of a failed login. A server that listens on
// several addresses may answer from another one than the client used. The client ignores
// that answer, and the user would see only a timeout.
func (c *Client) explain(err error) error {
	const advice = "bind the server to the address that clients use"
	switch stray := c.rules.stray; {
	case err == ErrRefused:
	case stray.addr != nil:
		return fmt.Errorf("%w: the login sent to %v was answered from %v; join that address, or %s", err, c.rules.server.addr, stray.addr, advice)
	case err == ErrTimeout && c.node.sock.connected != nil:
		return fmt.Errorf("%w (or it answers from another of its addresses, which a connected socket cannot hear; if so, %s)", err, advice)
	}
	return err
}

func checkLogin(server address, name string) error {
	if name == "" {
		return unsendable(message.ErrMalformed, "the name to log in under is empty")
	}
	// No reply can come from such an address, so the login would only time out.
	if ip := server.udp.Addr(); server.other == "" && (!ip.IsValid() || ip.IsUnspecified()) {
		return fmt.Errorf("session: server address %v names no host; for this one, use a loopback address", server.addr)
	}
	return nil
}

// Receive waits for the next event. Players who logged in before this client are
// reported as [Joined] events too, but the client itself is not. Once the session has
// ended and its last event is taken, Receive returns why: [ErrTimeout], [ErrDropped],
// [net.ErrClosed], or the error of a broken conn.
func (c *Client) Receive(ctx context.Context) (Event, error) { return c.node.queue.receive(ctx) }

// Drain yields the events that are waiting when the loop starts, and never waits for
// more. If the loop breaks, the rest stay queued. Once the session has ended, Drain
// yields the error of [Client.Receive] after the last event.
func (c *Client) Drain() iter.Seq2[Event, error] { return c.node.queue.drain }

// Send writes a [frame.Data], [frame.Raw] or [frame.Text] to the server, and
// keeps no reference to it.
//
// Text must have c.Self().ID as From; else it is [message.ErrMalformed]. An
// empty text to that same ID is the client's probe, and makes no event. A frame
// over [Config.MaxDatagram], or too large for the system, is [message.ErrTooLarge].
func (c *Client) Send(f frame.Frame) error {
	if text, ok := f.(frame.Text); ok && text.From != c.self.ID {
		return unsendable(message.ErrMalformed, fmt.Sprintf("this client's text must be from %d, not %d", c.self.ID, text.From))
	}
	return c.node.encode(f, func(b []byte) error { return c.node.sock.write(b, &c.rules.server) })
}

// Self returns the client's own player, which never changes.
func (c *Client) Self() Player { return c.self }

// Players returns who is known to be logged in, the client too, in order of ID.
// It may be ahead of the events taken so far, and just after [Join] the rest of
// the roster may still be on its way.
func (c *Client) Players() []Player {
	c.node.mu.Lock()
	defer c.node.mu.Unlock()
	if c.node.err != nil {
		return nil
	}
	players := []Player{c.self}
	for n := range present(&c.rules.others) {
		players = append(players, n.Player)
	}
	slices.SortFunc(players, func(a, b Player) int { return cmp.Compare(a.ID, b.ID) })
	return players
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats { return c.node.snapshot() }

// Close logs out, closes the conn and waits for the client's goroutines. Queued
// events can still be taken, and end with a [Left] for each other player. Close
// may be called again.
func (c *Client) Close() error { return c.node.close() }
