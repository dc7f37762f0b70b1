package stream

import (
	"context"
	"fmt"

	"github.com/gamewire/gamewire/message"
)

const sendSubject = "stream: send"

// Send queues a copy of m and returns at once. Messages go out in the order in
// which they were queued, as many to a write as have gathered, with no
// timer delay.
//
// If the queue has no room, Send closes the connection and returns
// [ErrSlowPeer]. A message over the size limit, or larger than the whole queue,
// is [message.ErrTooLarge]: it is not sent, and the connection is unharmed.
//
// When a send fails because the peer has gone, what the peer sent before, such as
// its reason, can still be read.
func (c *Conn) Send(m message.Message) error {
	c.noteMessages()
	return c.out.send(m, 0)
}

// SendContext is like [Conn.Send], but waits for room, for bulk data. It leaves
// half of the queue free, so that a Send beside it does not overflow. If ctx
// ends first, nothing is queued and the connection is unharmed.
func (c *Conn) SendContext(ctx context.Context, m message.Message) error {
	c.noteMessages()
	return c.out.sendWaiting(ctx, m, 0)
}

// SendEncoded is like [Conn.Send] for bytes that are already framed: several
// messages, batches, or packets from [Layout.Append]. They stay in one piece, and
// only the queue's limit applies.
//
// A value's MarshalBinary gives content with no header, which the peer would
// misread as messages that nobody sent. So a Conn that comes from [Serve], or has
// read or sent messages, refuses anything but whole messages or whole batches
// with [message.ErrMalformed]. See [Conn.AllowAnyFraming].
func (c *Conn) SendEncoded(b []byte) error {
	if c.checksFraming() {
		if err := checkFraming(b); err != nil {
			return err
		}
	}
	return c.out.send(message.Message{Content: b}, encoded)
}

// SendEncodedContext is like [Conn.SendEncoded], but waits for room as
// [Conn.SendContext] does.
func (c *Conn) SendEncodedContext(ctx context.Context, b []byte) error {
	if c.checksFraming() {
		if err := checkFraming(b); err != nil {
			return err
		}
	}
	return c.out.sendWaiting(ctx, message.Message{Content: b}, encoded)
}

// AllowAnyFraming lets [Conn.SendEncoded] take any bytes. Making a [PacketReader]
// or a batch reader on c does the same, and so does [Conn.Read].
func (c *Conn) AllowAnyFraming() { c.framing.Foreign.Store(true) }

func (c *Conn) checksFraming() bool { return c.usesMessages.Load() && !c.framing.Foreign.Load() }

func (c *Conn) noteMessages() {
	if !c.usesMessages.Load() { // a load costs far less than a store
		c.usesMessages.Store(true)
	}
}

// Broadcast sends m to each connection as [Conn.Send] does.
//
// Its error is about the message alone, so always check it: it means that m is
// too large for a connection, and it names the first. Any others that allow its
// size still get it. A receiver that is slow, broken or closed is no error here,
// and is no obstacle to the rest. That receiver's reader gets the cause.
func Broadcast(conns []*Conn, m message.Message) (first error) {
	for i, c := range conns {
		c.noteMessages()
		if err := c.out.send(m, broadcasting); err != nil && first == nil {
			first = refusedBy(i, err)
		}
	}
	return first
}

// BroadcastEncoded is [Broadcast] for the bytes that [Conn.SendEncoded] takes.
func BroadcastEncoded(conns []*Conn, b []byte) (first error) {
	var unframed error
	checked := false
	for i, c := range conns {
		var err error
		if c.checksFraming() {
			if !checked {
				unframed, checked = checkFraming(b), true
			}
			err = unframed
		}
		if err == nil {
			err = c.out.send(message.Message{Content: b}, encoded|broadcasting)
		}
		if err != nil && first == nil {
			first = refusedBy(i, err)
		}
	}
	return first
}

func refusedBy(index int, err error) error { return fmt.Errorf("conns[%d]: %w", index, err) }
