package wiretest

import (
	"net"
	"sync"
)

// PipeListener is a network in memory, which works on testing/synctest's clock.
type PipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// NewPipeListener returns a listener that waits for [PipeListener.Dial].
func NewPipeListener() *PipeListener {
	return &PipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

// Dial waits until the listener accepts a new connection, and returns the other end.
func (l *PipeListener) Dial() net.Conn {
	near, far := net.Pipe()
	l.Offer(far)
	return near
}

// Offer waits until the listener accepts conn.
func (l *PipeListener) Offer(conn net.Conn) { l.conns <- conn }

// Accept returns the next connection that is dialled.
func (l *PipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close makes Accept fail. It leaves the connections open.
func (l *PipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr returns a placeholder.
func (l *PipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }
