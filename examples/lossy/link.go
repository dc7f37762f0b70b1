package main

import (
	"bytes"
	"math/rand/v2"
	"net"
	"sync"
	"time"
)

// link delays what a server sends, and loses some of it.
//
// A program cannot make the system's TCP lose a packet. So on a stream, the link does what TCP
// would: the lost bytes arrive late, and all that was sent after them waits.
type link struct{ loss float64 }

const (
	delay = 50 * time.Millisecond
	// repairTime is about how long TCP takes to notice a loss and send again, at that distance.
	repairTime = 200 * time.Millisecond
)

func (l link) loses() bool { return rand.Float64() < l.loss }

// wire delivers packets in order, each no sooner than it is due.
type wire struct {
	mu   sync.Mutex
	last chan struct{} // is closed once the last packet has been delivered
}

func (w *wire) after(d time.Duration, deliver func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	previous, delivered := w.last, make(chan struct{})
	w.last = delivered
	time.AfterFunc(d, func() {
		if previous != nil {
			<-previous
		}
		deliver()
		close(delivered)
	})
}

func (l link) wrapSocket(socket net.PacketConn) net.PacketConn {
	return &badSocket{PacketConn: socket, link: l}
}

type badSocket struct {
	net.PacketConn
	link link
	wire wire
}

func (s *badSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if !s.link.loses() {
		packet := bytes.Clone(p)
		s.wire.after(delay, func() { s.PacketConn.WriteTo(packet, to) })
	}
	return len(p), nil
}

func (l link) wrapListener(listener net.Listener) net.Listener { return badListener{listener, l} }

type badListener struct {
	net.Listener
	link link
}

func (l badListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &badConn{Conn: conn, link: l.link}, nil
}

type badConn struct {
	net.Conn
	link link
	wire wire
}

func (c *badConn) Write(p []byte) (int, error) {
	took := delay
	if c.link.loses() {
		took += repairTime
	}
	packet := bytes.Clone(p)
	c.wire.after(took, func() { c.Conn.Write(packet) })
	return len(p), nil
}
