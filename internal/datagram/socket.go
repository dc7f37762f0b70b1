package datagram

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// Addr is where a datagram came from. Two are equal if they are the same place.
type Addr struct {
	ip    netip.AddrPort
	other net.Addr // for a socket that is not UDP
}

// Socket is a server's net.PacketConn, with a queue that keeps system calls off the game loop.
type Socket struct {
	conn    net.PacketConn
	carrier carrier
	closed  atomic.Bool // not every connection says so with net.ErrClosed

	mu      sync.Mutex
	filling outgoing
	spare   outgoing
	writing bool
}

// carrier makes a Socket's system calls. One goroutine may read while another writes.
type carrier interface {
	// read waits for at least one datagram, and lends each to handle.
	read(handle func(datagram []byte, from Addr)) error
	// write ignores errors, since a datagram may be lost anyway.
	write(outgoing)
}

// outgoing is datagrams that wait to be written.
type outgoing struct {
	bytes     []byte
	datagrams []addressed
}

type addressed struct {
	start, end int // in bytes
	to         Addr
}

// maxQueued bounds a Socket's queue. Past it, datagrams are dropped, as a network would.
const maxQueued = 8 << 20

// receiveBufferSize has room for one input from each of about ten thousand players. Linux counts
// most of a kilobyte for even a small datagram, so its default holds only a few hundred.
const receiveBufferSize = 4 << 20

// NewSocket returns a Socket that takes over conn.
func NewSocket(conn net.PacketConn) *Socket {
	if udp, ok := conn.(*net.UDPConn); ok {
		udp.SetReadBuffer(receiveBufferSize) // the system may allow less
	}
	return &Socket{conn: conn, carrier: newCarrier(conn)}
}

// Close closes the connection, which ends [Socket.Serve].
func (s *Socket) Close() error {
	s.closed.Store(true)
	return s.conn.Close()
}

// Serve lends each datagram to handle, until the connection is closed. Of one that is too large,
// handle gets MaxSize+1 bytes. handle must not call Close.
func (s *Socket) Serve(handle func(datagram []byte, from Addr)) {
	for failures := 0; ; {
		err := s.carrier.read(handle)
		switch {
		case s.closed.Load(), errors.Is(err, net.ErrClosed):
			return
		case err == nil:
			failures = 0
		default:
			// Most errors are about one datagram, such as an earlier one that found its port
			// closed. Only a lasting one must not spin.
			failures++
			if failures > 100 {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
}

// Send queues a copy of a datagram.
func (s *Socket) Send(datagram []byte, to Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := &s.filling
	if len(q.bytes) >= maxQueued {
		return
	}
	start := len(q.bytes)
	q.bytes = append(q.bytes, datagram...)
	q.datagrams = append(q.datagrams, addressed{start, len(q.bytes), to})
	if !s.writing {
		s.writing = true
		go s.drain()
	}
}

// drain writes until the queue is empty. Senders fill one half of it while it writes the other.
func (s *Socket) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.filling.datagrams) > 0 {
		full := s.filling
		s.filling = s.spare
		s.mu.Unlock()
		s.carrier.write(full)
		clear(full.datagrams)
		s.mu.Lock()
		s.spare = outgoing{full.bytes[:0], full.datagrams[:0]}
	}
	s.writing = false
}
