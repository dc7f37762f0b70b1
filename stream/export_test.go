package stream

import (
	"net"

	"github.com/gamewire/gamewire/internal/socket"
)

// NewConnOnSystem is NewConn on another operating system, whose answers about the
// socket come from status. They are given those of this one.
func NewConnOnSystem(conn net.Conn, status func(socket.Status) socket.Status) *Conn {
	t := newTransport(conn)
	if layer, ok := t.(*layeredTransport); ok {
		layer.lower = fakeSystem{layer.lower, status}
		return newConn(conn, layer)
	}
	return newConn(conn, fakeSystem{t, status})
}

type fakeSystem struct {
	transport
	fake func(socket.Status) socket.Status
}

func (f fakeSystem) status() socket.Status { return f.fake(f.transport.status()) }
