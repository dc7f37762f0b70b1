package stream

import (
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// SendValue encodes v and sends it as [Conn.Send] does, under the Class and Flag of
// its type's directive. Once its buffers have grown, it allocates nothing, though on
// systems other than Linux each write to the socket allocates a timer. If v cannot
// be encoded, the error is a [*message.Error] that names the field, and the connection
// is unharmed.
//
// The connection may be locked while v is encoded, so an AppendBinary method that is
// written by hand must not use c.
func SendValue[M message.Declared](c *Conn, v M) error {
	route := v.WireRoute()
	q := &c.out
	c.noteMessages()
	q.mu.Lock()
	dst := q.backlog.inPlace.afterHeader(route, q.backlog.chunks.tail.B)
	if dst == nil {
		q.mu.Unlock()
		return withEncoded(v, c.Send)
	}
	defer q.unlockAfterAdd()
	out, err := v.AppendBinary(dst)
	if err != nil {
		return err
	}
	q.backlog.inPlace.fitted(route, dst, out)
	// add copies the content to where it already is, which Go skips.
	return q.add(message.Message{Class: route.Class, Flag: route.Flag, Content: out[len(dst):]}, 0)
}

// BufferValue encodes v and adds it to the stream as [Writer.BufferMessage] does. In
// other ways it is like [SendValue].
func BufferValue[M message.Declared](w *Writer, v M) error {
	route := v.WireRoute()
	dst := w.inPlace.afterHeader(route, w.buf.B)
	if dst == nil {
		return withEncoded(v, w.BufferMessage)
	}
	out, err := v.AppendBinary(dst)
	if err != nil {
		return err
	}
	m := message.Message{Class: route.Class, Flag: route.Flag, Content: out[len(dst):]}
	if !w.inPlace.fitted(route, dst, out) || len(m.Content) > w.limit {
		return w.BufferMessage(m)
	}
	putHeader(dst[len(dst)-headerLen:], m)
	w.buf.B = w.buf.B[:len(out)]
	return nil
}

// BroadcastValue encodes v once and sends it as [Broadcast] does. Its error, too, is
// about the value alone.
func BroadcastValue[M message.Declared](conns []*Conn, v M) error {
	return withEncoded(v, func(m message.Message) error { return Broadcast(conns, m) })
}

// inPlace decides whether to encode a value straight into an output buffer.
//
// For a small value, borrowing a scratch buffer and copying from it takes longer than
// the encoding. So the value is encoded in the buffer's spare capacity, after a gap for
// its header.
//
// A value's size is not known in advance, and AppendBinary allocates if it does not fit.
// When that happens, later values of the same route go through a scratch buffer.
type inPlace struct {
	largeRoutes uint64 // a set of routeBit values
}

const (
	// With less free space than minRoom, even a small value might not fit.
	minRoom = 128
	// maxRoom keeps large values from being encoded while a queue is locked.
	maxRoom = 4 << 10
)

// routeBit hashes a route to one bit. A collision only sends a small value the slower way.
func routeBit(route message.Route) uint64 { return 1 << ((11*route.Class + route.Flag) % 64) }

// afterHeader returns buf with a gap for a header, for a value to be appended to. It
// returns nil if the value should go through a scratch buffer.
func (p *inPlace) afterHeader(route message.Route, buf []byte) []byte {
	start := len(buf) + headerLen
	if cap(buf)-start < minRoom || p.largeRoutes&routeBit(route) != 0 {
		return nil
	}
	return buf[:start:min(cap(buf), start+maxRoom)]
}

// fitted reports whether out, the result of appending a value to dst, is still in
// dst's memory. If not, it marks the route as large.
func (p *inPlace) fitted(route message.Route, dst, out []byte) bool {
	if &out[0] != &dst[0] {
		p.largeRoutes |= routeBit(route)
		return false
	}
	return true
}

// withEncoded encodes v in a scratch buffer, and lends the message to send.
func withEncoded[M message.Declared](v M, send func(message.Message) error) error {
	scratch := pool.GetScratch()
	content, err := v.AppendBinary(*scratch)
	if err == nil {
		route := v.WireRoute()
		err = send(message.Message{Class: route.Class, Flag: route.Flag, Content: content})
	}
	pool.PutScratch(scratch, content)
	return err
}
