package datagram

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// Addr is where a datagram came from. Two are equal if they are the same place.
type Addr struct {
	ip    netip.AddrPort
	other net.Addr // for a socket that is not UDP
}

// Socket is a server's net.PacketConn, with a queue that keeps system calls off the game loop.
type Socket struct {
	conn net.PacketConn

	mu      sync.Mutex
	filling outgoing
	spare   outgoing
	writing bool
}

// outgoing is datagrams that wait to be written.
type outgoing struct {
	bytes     []byte
	datagrams []addressed
}

type addressed struct {
	end int // in bytes
	to  Addr
}

// maxQueued bounds a Socket's queue. Past it, datagrams are dropped, as a network would.
const maxQueued = 8 << 20

// NewSocket returns a Socket that takes over conn.
func NewSocket(conn net.PacketConn) *Socket { return &Socket{conn: conn} }

// Close closes the connection, which ends [Socket.Serve].
func (s *Socket) Close() error { return s.conn.Close() }

// Serve lends each datagram to handle, until the connection is closed. Of one that is too large,
// handle gets MaxSize+1 bytes.
func (s *Socket) Serve(handle func(datagram []byte, from Addr)) {
	buffer := make([]byte, MaxSize+1)
	for failures := 0; ; {
		n, from, err := s.read(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err == nil || n > 0: // Windows gives an error with a datagram that it has cut short
			failures = 0
			handle(buffer[:n], from)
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

func (s *Socket) read(buffer []byte) (int, Addr, error) {
	if udp, ok := s.conn.(*net.UDPConn); ok { // this allocates no address
		n, from, err := udp.ReadFromUDPAddrPort(buffer)
		return n, Addr{ip: from}, err
	}
	n, from, err := s.conn.ReadFrom(buffer)
	if udp, ok := from.(*net.UDPAddr); ok {
		return n, Addr{ip: udp.AddrPort()}, err
	}
	return n, Addr{other: from}, err
}

// Send queues a copy of a datagram.
func (s *Socket) Send(datagram []byte, to Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := &s.filling
	if len(q.bytes) >= maxQueued {
		return
	}
	q.bytes = append(q.bytes, datagram...)
	q.datagrams = append(q.datagrams, addressed{len(q.bytes), to})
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
		s.write(full)
		clear(full.datagrams)
		s.mu.Lock()
		s.spare = outgoing{full.bytes[:0], full.datagrams[:0]}
	}
	s.writing = false
}

// write ignores errors, since a datagram may be lost anyway.
func (s *Socket) write(q outgoing) {
	udp, isUDP := s.conn.(*net.UDPConn)
	start := 0
	for _, d := range q.datagrams {
		datagram := q.bytes[start:d.end]
		start = d.end
		switch {
		case isUDP:
			udp.WriteToUDPAddrPort(datagram, d.to.ip)
		case d.to.other != nil:
			s.conn.WriteTo(datagram, d.to.other)
		default:
			s.conn.WriteTo(datagram, net.UDPAddrFromAddrPort(d.to.ip))
		}
	}
}
