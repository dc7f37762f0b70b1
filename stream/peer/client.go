package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// clientQueueSize bounds both what a client has yet to send, and what waits for its Loop.
const clientQueueSize = 4 << 20

// Client is one connection to a [Server]. Register its handlers with [On], and then
// call [Client.Connect] or [Client.Start], once. After that any goroutine may use it.
type Client struct {
	// MaxReadSize limits the content of a message from the server. Zero means whatever
	// the server says that it may send, which is its Config.MaxSendSize. A negative value
	// means no limit.
	MaxReadSize int
	// Credentials, such as a token, go to the server's join in the handshake. The limit is 8 KiB.
	// If they are set, Connect waits for join, and fails with [ErrKicked] if that refuses them.
	Credentials []byte
	// Redial makes a new connection to the same server. If it is set and the server has a
	// ResumeWindow, a socket that breaks or falls silent for five seconds is replaced, and the
	// session carries on with nothing lost. With nil, a broken socket ends the session.
	Redial func(ctx context.Context) (net.Conn, error)

	link
	handlers message.Mux[*Client]
	started  atomic.Bool
	stopped  chan struct{} // closed when the connection has ended and its reader is done
	calls    pendingCalls

	path          *clientPath // or nil, if the server has offered no datagrams
	dialDatagrams func(netip.AddrPort) (net.Conn, error)
	turn          turnLock // for the handlers, if there is a path and no Loop

	epoch       time.Time // of its clock
	clockOffset atomicFloat
	lastInput   atomic.Uint32

	// Only the goroutine that runs the handlers uses these.
	orders        orders
	applied       map[message.Route]*uint32 // for each snapshot with a handler, its last sequence number or nil
	arrivingInput uint32                    // of the snapshot that is being applied
	early         [][]byte                  // the events of datagrams that wait for a snapshot, the oldest first

	inbox *inbox // nil unless a Loop runs the handlers
	quota quota

	ponged     atomic.Bool // the reader sets it for the keep-alive check
	unreported int         // bytes that the reader has taken since it last reported them early

	// expelled means that messages which are still buffered must not be handled.
	expelled atomic.Bool

	hungUp   chan struct{} // closed when the connection is, after closeErr is set
	closeErr error

	mu sync.Mutex // guards conn until it is set, and the change of open
}

// NewClient returns a client of the protocol that wiregen wrote to the variable
// Protocol of your package.
func NewClient(protocol *message.Protocol) *Client {
	c := &Client{stopped: make(chan struct{}), hungUp: make(chan struct{})}
	c.protocol = protocol
	c.epoch = time.Now()
	c.dialDatagrams = dialUDP
	c.applied = map[message.Route]*uint32{}
	c.handlers.Handle(control.Class, control.Unreliable, (*Client).handleWrapper)
	c.handlers.Handle(control.Class, control.AfterInput, (*Client).handleWrapper)
	c.acks = &ackBox{link: &c.link}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.handlers.HandleFallback(func(c *Client, _ message.Message) error {
		c.skipped.Add(1)
		return nil
	})
	return c
}

// On passes each message of type M to h, which may keep it. Messages with no handler
// are skipped, and counted in [Client.Skipped]. On panics as [Handle] does.
func On[M interface {
	Message
	message.Decodable[M]
}](c *Client, h func(M)) {
	var zero M
	route, _ := checkHandler(c.protocol, zero, h == nil, &c.started)
	c.handlers.Handle(route.Class, route.Flag, func(_ *Client, m message.Message) error {
		v, err := decodeFromServer[M](m.Content)
		if errors.Is(err, message.ErrTooLarge) { // the server's version has a wider varint or a higher max
			c.skipped.Add(1)
			return nil
		}
		if err == nil {
			h(v)
		}
		return err
	})
}

// Connect takes over conn, which may be TCP, TLS or a WebSocket, and returns once the
// server has accepted this version of the protocol. If the two would misread each
// other, the error matches [message.ErrIncompatible] and names the message. ctx covers
// only this handshake, which takes at most 10 seconds. On failure conn is closed.
//
// Handlers then run one at a time, on the goroutines that read the connection. One of those also
// reads replies, so a handler must not wait for a [Call]: start a goroutine for it,
// or use [Client.Start].
func (c *Client) Connect(ctx context.Context, conn net.Conn) error {
	err := c.connect(ctx, conn)
	if err == nil {
		go c.read()
	}
	return err
}

// Start is like [Client.Connect], but handlers wait for the game loop to call
// [Loop.Drain]. Replies do not wait. If 4 MiB of messages gather, the client stops
// reading until the next Drain.
func (c *Client) Start(ctx context.Context, conn net.Conn) (*Loop, error) {
	if err := c.connect(ctx, conn); err != nil {
		return nil, err
	}
	c.inbox = newInbox(clientQueueSize)
	return startLoop(c.inbox, func() { c.end(errClosed) }, func() error {
		c.read()
		<-c.hungUp
		return context.Cause(c.ctx)
	}), nil
}

// LastInput returns what the server had given [Conn.SetLastInput] when it broadcast the last
// snapshot that this client has applied, or 0. Read it in that snapshot's handler.
func (c *Client) LastInput() uint32 { return c.lastInput.Load() }

// Wait waits until the connection has ended, and returns why: a [*RemoteError] with
// the server's reason, [ErrLost], [net.ErrClosed] after Close, or what was wrong with
// the server's bytes. After [Client.Connect], the last handler has returned by then.
func (c *Client) Wait() error {
	<-c.stopped
	return context.Cause(c.ctx)
}

// Close delivers what was sent and ends the connection, with the result of
// [stream.Conn.Close]. A server reads at a limited rate, so Close waits for up to two minutes
// while it makes progress. Pending calls fail, and no further handler starts. If the
// connection had ended already, Close returns nil.
func (c *Client) Close() error {
	c.expelled.Store(true)
	_, first := c.end(errClosed)
	if !c.started.Swap(true) {
		close(c.stopped)
	}
	<-c.hungUp
	if !first {
		return nil
	}
	return c.closeErr
}

// hangUp closes the connection. [stream.Conn.Close] has only the send timeout, in
// which a server reads under 3 MB by default, so a larger backlog is waited out first.
func (c *Client) hangUp() {
	defer close(c.hungUp)
	const (
		smallBacklog = 256 << 10
		longestWait  = 2 * time.Minute
		longestStall = 5 * time.Second
		// A server pings every five seconds by default, also while it works through a backlog.
		longestSilence = 10 * time.Second
	)
	queue := pace.Of(c.conn)
	start := time.Now()
	progressAt := start
	left := queue.Undelivered()
	for left > smallBacklog && time.Since(progressAt) < longestStall && time.Since(start) < longestWait {
		time.Sleep(20 * time.Millisecond)
		before := left
		left = queue.Undelivered()
		if left < before {
			progressAt = time.Now()
		}
	}
	patience := pace.Patience{Longest: longestWait - time.Since(start), Silence: longestSilence}
	c.closeErr = queue.ClosePatiently(patience)
}

// end fails the pending calls and starts to close the connection, if there is one.
// Only the first cause counts.
func (c *Client) end(cause error) (conn *stream.Conn, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return c.conn, false
	}
	c.cancel(cause) // before open changes, so that a refused Send finds the cause
	if c.relay != nil {
		// A socket that merely closes would leave the server waiting for another.
		c.queueControl(control.Message{Flag: control.Leave})
		c.relay.Disable(fmt.Errorf("peer: %w: the client closed while it was reconnecting", ErrLost))
	}
	c.open.Store(false)
	c.calls.failAll(cause)
	if c.conn == nil {
		close(c.hungUp)
	} else {
		go c.hangUp()
	}
	return c.conn, true
}

// abort is end, without delivering what is queued.
func (c *Client) abort(cause error) {
	conn, _ := c.end(cause)
	conn.Abort()
}
