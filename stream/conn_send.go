package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/message"
)

// Send queues a copy of m and returns at once. Messages go out in the order in
// which they were queued, as many to a write as have gathered, with no
// timer delay.
//
// If the queue has no room, Send closes the connection and returns
// [ErrSlowPeer]. A message over the size limit, or larger than the whole queue,
// is [message.ErrTooLarge] and harms nothing.
func (c *Conn) Send(m message.Message) error { return c.send(m, true) }

func (c *Conn) send(m message.Message, mayAnswer bool) error {
	c.mu.Lock()
	room, err := c.reserve(headerLen, len(m.Content))
	if err == nil {
		putMessage(room, m)
		c.start(mayAnswer)
	}
	c.mu.Unlock()
	return err
}

// SendEncoded is like [Conn.Send] for bytes that are already framed: a batch, a
// packet from [Layout.Append], or several messages. They stay in one piece, and
// only the queue's limit applies.
func (c *Conn) SendEncoded(b []byte) error { return c.sendEncoded(b, true) }

func (c *Conn) sendEncoded(b []byte, mayAnswer bool) error {
	c.mu.Lock()
	room, err := c.reserve(len(b), 0)
	if err == nil {
		copy(room, b)
		c.start(mayAnswer)
	}
	c.mu.Unlock()
	return err
}

// SendContext is like [Conn.Send], but waits for room, for bulk data. It fills
// only half of the queue, so that a Send beside it does not overflow. If ctx
// ends first, nothing is queued and the connection is unharmed.
func (c *Conn) SendContext(ctx context.Context, m message.Message) error {
	room, err := c.lockAndWait(ctx, headerLen, len(m.Content))
	defer c.mu.Unlock()
	if err == nil {
		putMessage(room, m)
		c.start(true)
	}
	return err
}

// SendEncodedContext is like [Conn.SendEncoded], but waits for room as
// [Conn.SendContext] does.
func (c *Conn) SendEncodedContext(ctx context.Context, b []byte) error {
	room, err := c.lockAndWait(ctx, len(b), 0)
	defer c.mu.Unlock()
	if err == nil {
		copy(room, b)
		c.start(true)
	}
	return err
}

// Broadcast sends m to each connection as [Conn.Send] does. One failure does not
// stop the rest; the error joins them all, each with its index in conns.
//
// The error is about the receivers. A handler should log or ignore it, not end
// its own connection for it.
func Broadcast(conns []*Conn, m message.Message) error {
	return broadcast(conns, func(c *Conn) error { return c.send(m, false) })
}

// BroadcastEncoded is [Broadcast] for the bytes that [Conn.SendEncoded] takes.
func BroadcastEncoded(conns []*Conn, b []byte) error {
	return broadcast(conns, func(c *Conn) error { return c.sendEncoded(b, false) })
}

func broadcast(conns []*Conn, send func(*Conn) error) error {
	var failures []error
	for i, c := range conns {
		if err := send(c); err != nil {
			failures = append(failures, fmt.Errorf("conns[%d]: %w", i, err))
		}
	}
	return errors.Join(failures...)
}

// reserve adds room for framing and content bytes to the queue, for the caller
// to fill and start before it unlocks c.mu.
func (c *Conn) reserve(framing, content int) ([]byte, error) {
	size := framing + content
	if c.sendErr != nil || content > c.maxSize || size > c.maxQueue-c.backlog {
		if err := c.refusal(framing, content); err != nil {
			return nil, err
		}
		c.drop(fmt.Errorf("%w: %d bytes wait and %d more would pass the queue's limit of %d", ErrSlowPeer, c.backlog, size, c.maxQueue))
		return nil, c.sendErr
	}
	c.backlog += size
	c.accepted += int64(size)
	return c.queue.Extend(size), nil
}

// refusal says why even an empty queue would not take such bytes.
func (c *Conn) refusal(framing, content int) error {
	switch {
	case c.sendErr != nil:
		return c.sendErr
	case content > c.maxSize:
		return tooLarge(c.accepted, content, c.maxSize)
	case framing+content > c.maxQueue:
		reason := fmt.Sprintf("%d bytes are more than the whole queue's limit of %d", framing+content, c.maxQueue)
		return &message.Error{Subject: "stream: send", Offset: c.accepted, Reason: reason, Err: message.ErrTooLarge}
	}
	return nil
}

// lockAndWait is reserve for a sender that waits. It returns with c.mu locked.
func (c *Conn) lockAndWait(ctx context.Context, framing, content int) ([]byte, error) {
	c.mu.Lock()
	for ctx.Err() == nil {
		if c.backlog == 0 || framing+content <= c.maxQueue/2-c.backlog || c.refusal(framing, content) != nil {
			return c.reserve(framing, content)
		}
		c.wait(ctx)
	}
	return nil, ctx.Err()
}

// wait unlocks c.mu until something changes or ctx ends.
func (c *Conn) wait(ctx context.Context) {
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	changed := c.changed
	c.mu.Unlock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
	c.mu.Lock()
}

func (c *Conn) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
