package accept

import (
	"errors"
	"net"
	"sync"
)

// Merged is several listeners as one, so that one set of limits covers them all.
type Merged struct {
	listeners []net.Listener
	results   chan result
	closed    chan struct{}
	close     func() error
}

type result struct {
	conn net.Conn
	err  error
}

// Merge starts accepting from each of the listeners, of which there is at least one.
func Merge(listeners []net.Listener) *Merged {
	m := &Merged{listeners: listeners, results: make(chan result), closed: make(chan struct{})}
	m.close = sync.OnceValue(func() (err error) {
		close(m.closed)
		for _, listener := range listeners {
			err = errors.Join(err, listener.Close())
		}
		return err
	})
	for _, listener := range listeners {
		go m.forward(listener)
	}
	return m
}

// forward passes one listener's connections and errors to Accept. It waits for each
// result to be taken, so a caller that backs off after an error also slows this loop.
func (m *Merged) forward(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		select {
		case m.results <- result{conn, err}:
		case <-m.closed:
			if err == nil {
				conn.Close()
			}
			return
		}
	}
}

// Accept returns the next connection or error of any of the listeners.
func (m *Merged) Accept() (net.Conn, error) {
	select {
	case r := <-m.results:
		return r.conn, r.err
	case <-m.closed:
		return nil, net.ErrClosed
	}
}

// Close closes all the listeners.
func (m *Merged) Close() error { return m.close() }

// Closed returns a channel that is closed when Close is called.
func (m *Merged) Closed() <-chan struct{} { return m.closed }

// Addr returns the first listener's address.
func (m *Merged) Addr() net.Addr { return m.listeners[0].Addr() }
