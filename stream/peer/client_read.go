package peer

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// read runs until the connection ends.
func (c *Client) read() {
	defer close(c.stopped)
	if c.path != nil {
		c.turn = make(turnLock, 1)
		c.path.running.Go(func() { c.path.run(c.ctx) })
		defer c.path.running.Wait()
	}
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
		if m.Class == control.Class && m.Flag != control.Unreliable && m.Flag != control.AfterInput {
			if err := c.handleControl(m); err != nil {
				return err
			}
			continue
		}
		if c.inbox == nil {
			c.deliverInTurn(m)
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

func (c *Client) deliverInTurn(m message.Message) {
	c.turn.lock()
	defer c.turn.unlock()
	c.deliver(eventMessage, m)
}

// deliver runs the handler of a message, or those of a datagram.
func (c *Client) deliver(kind eventKind, m message.Message) {
	if c.expelled.Load() {
		return
	}
	var err error
	if kind == eventDatagram {
		err = c.handleDatagram(m.Content)
	} else {
		err = c.handlers.Dispatch(c, m)
	}
	if err != nil {
		c.expelled.Store(true)
		c.end(err)
	}
}

// handleControl returns an error if m ends the connection.
func (c *Client) handleControl(m message.Message) error {
	switch m.Flag {
	case control.Ping, control.Reply, control.Failure, control.Goodbye, control.DatagramState:
	default:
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
		if in.Clock != 0 {
			c.clockOffset.store(in.Clock)
		}
		c.confirm(in)
		c.pong(in.Stamp)
	case control.Reply:
		c.calls.answer(in.ID, in.Content, nil)
	case control.Failure:
		c.calls.answer(in.ID, nil, remoteError(in.Reason, in.Text))
	case control.DatagramState:
		if c.path != nil {
			c.path.up.Store(in.Up != 0)
			c.acks.repeat()
		}
	case control.Goodbye:
		return remoteError(in.Reason, in.Text)
	}
	return nil
}

func (c *Client) pong(stamp uint32) {
	pong := control.Message{Flag: control.Pong, Stamp: stamp}
	if c.version >= 3 {
		pong.Clock = c.clock()
	}
	c.sendControl(c.withCount(pong))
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
