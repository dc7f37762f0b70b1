package stream

import (
	"sync"

	"github.com/gamewire/gamewire/message"
)

// SendValue encodes v and sends it as [Conn.Send] does, under the Class and Flag of
// its type's directive. It allocates nothing. If v cannot be encoded, the error is
// a [*message.Error] that names the field, and the connection is unharmed.
func SendValue[M message.Declared](c *Conn, v M) error {
	scratch := scratches.Get().(*scratch)
	defer scratches.Put(scratch)
	m, err := encodeValue(scratch, v)
	if err != nil {
		return err
	}
	return c.Send(m)
}

// BroadcastValue encodes v once and sends it as [Broadcast] does. Its error, too, is
// about the value alone.
func BroadcastValue[M message.Declared](conns []*Conn, v M) error {
	scratch := scratches.Get().(*scratch)
	defer scratches.Put(scratch)
	m, err := encodeValue(scratch, v)
	if err != nil {
		return err
	}
	return Broadcast(conns, m)
}

// scratch is memory to encode in. Encoding straight into a queue would hold its lock
// meanwhile, and would serve only one connection.
type scratch struct{ content []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// encodeValue returns a message whose content is valid until s is used again.
func encodeValue[M message.Declared](s *scratch, v M) (message.Message, error) {
	content, err := v.AppendBinary(s.content[:0])
	if len(content) <= message.DefaultMaxSize { // a rare huge value must not stay in the pool
		s.content = content
	}
	route := v.WireRoute()
	return message.Message{Class: route.Class, Flag: route.Flag, Content: content}, err
}
