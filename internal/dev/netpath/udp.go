package netpath

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// UDP is a network for datagrams between one server and its clients, which works on
// testing/synctest's clock. All clients share one Path.
type UDP struct {
	// Server is the server's socket.
	Server net.PacketConn

	mu       sync.Mutex
	down, up *Lane
	sockets  map[netip.AddrPort]*socket
	lastPort uint16
	filter   func(Datagram) bool
}

// Datagram is one that is on its way.
type Datagram struct {
	From, To netip.AddrPort
	Data     []byte
}

// ServerAddress is where a UDP's server is.
var ServerAddress = netip.MustParseAddrPort("192.0.2.1:7777")

// NewUDP returns a network with no clients yet.
func NewUDP(p Path) *UDP {
	u := &UDP{down: p.NewLane(2), up: p.NewLane(3), sockets: map[netip.AddrPort]*socket{}}
	u.Server = u.newSocket(ServerAddress)
	return u
}

// SetFilter shows filter each datagram that is sent from now on, and drops it if that reports false.
func (u *UDP) SetFilter(filter func(Datagram) bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.filter = filter
}

// Dial returns a socket at a new address, which sends to the server.
func (u *UDP) Dial() net.Conn {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.lastPort++
	return u.newSocket(netip.AddrPortFrom(netip.MustParseAddr("198.51.100.1"), u.lastPort))
}

func (u *UDP) newSocket(address netip.AddrPort) *socket {
	s := &socket{network: u, address: address, arrived: make(chan Datagram, 256), closed: make(chan struct{})}
	u.sockets[address] = s
	return s
}

// Inject sends a datagram past the filter, from any address.
func (u *UDP) Inject(d Datagram) {
	u.mu.Lock()
	defer u.mu.Unlock()
	lane := u.up
	if d.From == ServerAddress {
		lane = u.down
	}
	const headerSize = 28
	arrival, ok := lane.Carry(headerSize+len(d.Data), time.Now())
	if to := u.sockets[d.To]; ok && to != nil {
		to.expect(d, arrival)
	}
}

func (u *UDP) send(d Datagram) {
	u.mu.Lock()
	filter := u.filter
	u.mu.Unlock()
	if filter == nil || filter(d) {
		u.Inject(d)
	}
}

// socket is both a net.PacketConn and a net.Conn to the server. It has no deadlines.
type socket struct {
	network *UDP
	address netip.AddrPort
	coming  []expected // in order of arrival; the network's lock guards it
	arrived chan Datagram
	closed  chan struct{}
	once    sync.Once
}

type expected struct {
	Datagram
	arrival time.Time
}

// expect delivers d at that time. Timers that are due together may run in any order, so each
// delivers the first that is due.
func (s *socket) expect(d Datagram, arrival time.Time) {
	place := len(s.coming)
	for place > 0 && s.coming[place-1].arrival.After(arrival) {
		place--
	}
	s.coming = slices.Insert(s.coming, place, expected{d, arrival})
	time.AfterFunc(time.Until(arrival), func() {
		s.network.mu.Lock()
		defer s.network.mu.Unlock()
		if len(s.arrived) < cap(s.arrived) {
			s.arrived <- s.coming[0].Datagram
		}
		s.coming = s.coming[1:]
	})
}

func (s *socket) ReadFrom(p []byte) (int, net.Addr, error) {
	select {
	case d := <-s.arrived:
		return copy(p, d.Data), net.UDPAddrFromAddrPort(d.From), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *socket) WriteTo(p []byte, to net.Addr) (int, error) {
	s.network.send(Datagram{From: s.address, To: to.(*net.UDPAddr).AddrPort(), Data: bytes.Clone(p)})
	return len(p), nil
}

func (s *socket) Read(p []byte) (int, error) {
	n, _, err := s.ReadFrom(p)
	return n, err
}

func (s *socket) Write(p []byte) (int, error) { return s.WriteTo(p, s.RemoteAddr()) }

func (s *socket) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}

func (s *socket) LocalAddr() net.Addr            { return net.UDPAddrFromAddrPort(s.address) }
func (s *socket) RemoteAddr() net.Addr           { return net.UDPAddrFromAddrPort(ServerAddress) }
func (*socket) SetDeadline(time.Time) error      { return nil }
func (*socket) SetReadDeadline(time.Time) error  { return nil }
func (*socket) SetWriteDeadline(time.Time) error { return nil }

// WithServerAddress returns a client's stream whose remote address is [ServerAddress], so that the
// client asks for datagrams.
func WithServerAddress(conn net.Conn) net.Conn { return addressedConn{conn} }

type addressedConn struct{ net.Conn }

func (addressedConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(ServerAddress) }
