package socket

import (
	"io"
	"net"
)

// Relay is a connection whose socket may be replaced, as package resume's is. It notices a
// stalled socket by itself, so its writes need no deadline.
type Relay interface {
	FramedLayer
	// WriteSome writes at least one byte of p, and may block.
	WriteSome(p []byte) (int, error)
	// Unconfirmed returns how many written bytes the peer has not said that it has.
	Unconfirmed() int
	// Socket returns the present socket, or else the last.
	Socket() net.Conn
}

// ReaderOf returns the cheapest way to read conn.
func ReaderOf(conn net.Conn) io.Reader {
	if s := Of(conn); s != nil {
		return s
	}
	return conn
}

// TryWriteOf returns conn's write that never blocks, or nil if it has none.
func TryWriteOf(conn net.Conn) func([]byte) (int, error) {
	if layer, ok := conn.(FramedLayer); ok {
		return layer.TryWrite
	}
	if s := Of(conn); s != nil && s.CanTryWrite() {
		return s.TryWrite
	}
	return nil
}
