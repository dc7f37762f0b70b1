package stream

import (
	"context"
	"fmt"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

const sendSubject = "stream: send"

// Send queues a copy of m and returns at once. Messages go out in the order in
// which they were queued. No timer delays them, and those that are waiting at the
// same time share a write.
//
// If the queue has no room, Send closes the connection and returns
// [ErrSlowPeer]. A message over the size limit, or larger than the whole queue,
// is [message.ErrTooLarge]: it is not sent, and the connection is unharmed.
//
// When a send fails because the peer has gone, you can still read what the peer sent
// before, such as its reason for leaving.
func (c *Conn) Send(m message.Message) error {
	c.noteMessages()
	return c.out.send(m, 0)
}

// SendContext is like [Conn.Send], but waits for room, for bulk data. It leaves
// half of the queue free, so that a concurrent Send does not overflow it. If ctx
// ends first, nothing is queued and the connection is unharmed.
func (c *Conn) SendContext(ctx context.Context, m message.Message) error {
	c.noteMessages()
	return c.out.sendWaiting(ctx, m, 0)
}

// SendEncoded is like [Conn.Send] for bytes that are already framed: several
// messages, batches, or packets from [Layout.Append]. They stay in one piece, and
// only the queue's limit applies.
//
// It is easy to pass content with no header by mistake, such as the result of a
// value's MarshalBinary, and the peer would misread it as other messages.
// So a Conn that comes from [Serve], or has
// read or sent messages, refuses anything but whole messages or whole batches
// with [message.ErrMalformed]. See [Conn.AllowAnyFraming].
func (c *Conn) SendEncoded(b []byte) error {
	if err := c.checkEncoded(b); err != nil {
		return err
	}
	return c.out.send(message.Message{Content: b}, encoded)
}

// SendEncodedContext is like [Conn.SendEncoded], but waits for room as
// [Conn.SendContext] does.
func (c *Conn) SendEncodedContext(ctx context.Context, b []byte) error {
	if err := c.checkEncoded(b); err != nil {
		return err
	}
	return c.out.sendWaiting(ctx, message.Message{Content: b}, encoded)
}

// AllowAnyFraming lets [Conn.SendEncoded] take any bytes. Making a [PacketReader]
// or a batch reader on c does the same, and so does [Conn.Read].
func (c *Conn) AllowAnyFraming() { c.framing.Foreign.Store(true) }

func (c *Conn) checksFraming() bool { return c.usesMessages.Load() && !c.framing.Foreign.Load() }

func (c *Conn) checkEncoded(b []byte) error {
	if c.checksFraming() {
		return checkFraming(b)
	}
	return nil
}

// noteMessages records that c carries Class/Flag messages.
func (c *Conn) noteMessages() {
	if !c.usesMessages.Load() { // an atomic load costs far less than a store
		c.usesMessages.Store(true)
	}
}

// Broadcast sends m to each connection as [Conn.Send] does.
//
// Always check its error, which means that m is too large for a connection. The error
// names the first such connection, and those that allow the size still get m.
// A receiver that is slow, broken or closed causes no error here and does not delay
// the others. That connection's own reads report what happened.
func Broadcast(conns []*Conn, m message.Message) error { return broadcast(conns, m, 0) }

// BroadcastEncoded is [Broadcast] for the bytes that [Conn.SendEncoded] takes.
func BroadcastEncoded(conns []*Conn, b []byte) error {
	return broadcast(conns, message.Message{Content: b}, encoded)
}

func broadcast(conns []*Conn, m message.Message, mode sendMode) (first error) {
	var group pace.Group
	defer group.Start()
	var framingErr error
	checked := false // the bytes are the same for every connection, so one check serves all
	for i, c := range conns {
		var err error
		if mode&encoded == 0 {
			c.noteMessages()
		} else if c.checksFraming() {
			if !checked {
				framingErr = checkFraming(m.Content)
				checked = true
			}
			err = framingErr
		}
		if err == nil {
			group.Add(c)
			err = c.out.send(m, mode|broadcasting)
		}
		if err != nil && first == nil {
			first = fmt.Errorf("conns[%d]: %w", i, err)
		}
	}
	return first
}
