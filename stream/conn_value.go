package stream

import (
	"github.com/gamewire/gamewire/internal/marshal"
	"github.com/gamewire/gamewire/message"
)

// SendValue encodes v and sends it as [Conn.Send] does, under the Class and Flag of
// its type's directive. Once its buffers have grown, it allocates nothing, though on
// systems other than Linux each write to the socket allocates a timer. If v cannot
// be encoded, the error is a [*message.Error] that names the field, and the connection
// is unharmed.
func SendValue[M message.Declared](c *Conn, v M) error { return marshal.Lend(v, c.Send) }

// BufferValue encodes v and adds it to the stream as [Writer.BufferMessage] does. In
// other ways it is like [SendValue].
func BufferValue[M message.Declared](w *Writer, v M) error { return marshal.Lend(v, w.BufferMessage) }

// BroadcastValue encodes v once and sends it as [Broadcast] does. Its error, too, is
// about the value alone.
func BroadcastValue[M message.Declared](conns []*Conn, v M) error {
	return marshal.Lend(v, func(m message.Message) error { return Broadcast(conns, m) })
}
