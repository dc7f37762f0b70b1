package peer

import (
	"context"
	"net"
	"sync"
)

// MemoryListener is a listener with no sockets, for testing a game's handlers through a real
// [Client]. It also works on the clock of testing/synctest.
type MemoryListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// NewMemoryListener returns a listener to give to [Server.Serve] or [Server.Start].
func NewMemoryListener() *MemoryListener {
	return &MemoryListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

// Dial returns a new connection once the listener has accepted it. It suits [Client.Redial] too.
func (l *MemoryListener) Dial(ctx context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Accept implements [net.Listener].
func (l *MemoryListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements [net.Listener]. It leaves the connections open.
func (l *MemoryListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr implements [net.Listener].
func (l *MemoryListener) Addr() net.Addr { return &net.UnixAddr{Net: "memory", Name: "memory"} }
