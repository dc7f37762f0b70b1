package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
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
	// Credentials, such as a token, go to the server's join in the handshake. They may have 8 KiB.
	// Connect then waits for join, and fails with [ErrKicked] if that refuses them.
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
// Handlers then run in order on the goroutine that reads the connection. That also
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
	c.closeErr = c.conn.Close()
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

// read runs until the connection ends.
func (c *Client) read() {
	defer close(c.stopped)
	cause := errHandlerExited
	defer func() {
		if conn, first := c.end(cause); first {
			conn.Abort() // the server takes nothing more
		}
	}()
	cause = c.readMessages()
}

func (c *Client) readMessages() error {
	for m, err := range c.conn.Views() {
		if errors.Is(err, message.ErrTooLarge) {
			return fmt.Errorf("%w; the limit is Client.MaxReadSize or, if that is zero, the server's Config.MaxSendSize", err)
		}
		if err != nil {
			return readError(err)
		}
		c.unreported += message.HeaderLen + len(m.Content)
		if c.relay != nil && c.unreported >= reportAfter {
			c.unreported = 0
			c.pong(0) // so that the server need not keep a whole second of a download
		}
		if m.Class == control.Class {
			if err := c.handleControl(m); err != nil {
				return err
			}
			continue
		}
		if c.inbox == nil {
			c.deliver(eventMessage, m)
		} else {
			c.inbox.postMessage(c.ctx, c, &c.quota, m)
		}
	}
	return readError(io.EOF)
}

// readError explains a failed read. Anything but bad bytes means that the server is lost.
func readError(err error) error {
	var remote *RemoteError
	switch {
	case errors.As(err, &remote): // the answer to a Resume
		return remote
	case errors.Is(err, message.ErrMalformed), errors.Is(err, message.ErrTooLarge):
		return err
	case err == io.EOF:
		return fmt.Errorf("peer: %w: it closed the connection without a reason", ErrLost)
	}
	return fmt.Errorf("peer: %w: %w", ErrLost, err)
}

// deliver runs a message's handler.
func (c *Client) deliver(_ eventKind, m message.Message) {
	if c.expelled.Load() {
		return
	}
	if err := c.handlers.Dispatch(c, m); err != nil {
		c.expelled.Store(true)
		c.end(err)
	}
}

// handleControl returns an error if m ends the connection.
func (c *Client) handleControl(m message.Message) error {
	if m.Flag != control.Ping && m.Flag != control.Reply && m.Flag != control.Failure && m.Flag != control.Goodbye {
		c.skipped.Add(1)
		return nil
	}
	in, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		return err
	}
	switch in.Flag {
	case control.Ping:
		c.rttMicros.Store(in.RoundTripMicros)
		c.ponged.Store(true)
		c.confirm(in)
		c.pong(in.Stamp)
	case control.Reply:
		c.calls.answer(in.ID, in.Content, nil)
	case control.Failure:
		c.calls.answer(in.ID, nil, remoteError(in.Reason, in.Text))
	case control.Goodbye:
		return remoteError(in.Reason, in.Text)
	}
	return nil
}

func (c *Client) pong(stamp uint32) {
	c.sendControl(c.withCount(control.Message{Flag: control.Pong, Stamp: stamp}))
}

// keepAlive gives up the socket if the server falls silent. It counts checks and not
// time, so that a pause of this process is not taken for the server's silence.
func (c *Client) keepAlive(interval time.Duration, patience uint32) {
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for silent := uint32(0); ; timer.Reset(interval) {
		select {
		case <-c.ctx.Done():
			return
		case <-timer.C:
		}
		if c.Reconnecting() {
			silent = 0
			continue
		}
		if c.hasHeard() || !pace.Reading(c.conn) {
			silent = 0
			if !c.ponged.Swap(false) {
				// The Pings are stuck behind other messages, but the server must hear from us.
				c.pong(0)
			}
			continue
		}
		silent++
		if patience > 0 && silent >= patience {
			c.giveUpSocket(fmt.Errorf("peer: %w: it sent nothing for %v", ErrLost, interval*time.Duration(patience)))
		}
	}
}

// hasHeard reports whether any byte has come since the last call. Counting whole messages would
// take a large one on a slow link for silence.
func (c *Client) hasHeard() bool { return pace.Of(c.conn).Activity().Arrived.Swap(false) }

func (c *Client) giveUpSocket(cause error) {
	if c.relay != nil {
		c.relay.Break(cause)
	} else {
		c.abort(cause)
	}
}
