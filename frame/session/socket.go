package session

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/message"
)

const (
	// readBuffer is what a UDP socket's receive buffer is asked to hold. The usual
	// 208 KiB overflow at two small datagrams from each of 128 players.
	readBuffer = 4 << 20

	// writeBuffer is the least that its send buffer is asked to hold. macOS refuses a
	// datagram that is larger than that buffer, which has 9,216 bytes by default.
	writeBuffer = 128 << 10

	// writeTimeout bounds a write on conns that, unlike UDP, wait for the receiver.
	writeTimeout = 100 * time.Millisecond
)

// identity is an address in a form that can be compared.
type identity struct {
	udp   netip.AddrPort
	other string
}

// address is where a datagram came from or goes to. To save an allocation for each read
// of a UDP socket, addr is left nil until resolved fills it in.
type address struct {
	identity
	addr net.Addr
}

func udpIdentity(ap netip.AddrPort) identity {
	// A dual-stack socket reports IPv4 peers as IPv6.
	return identity{udp: netip.AddrPortFrom(ap.Addr().Unmap(), ap.Port())}
}

// zoneless returns id without an IPv6 zone. A user may give a zone by name or by
// number, while the system reports it by name, and only for a link-local address.
func (id identity) zoneless() identity {
	id.udp = netip.AddrPortFrom(id.udp.Addr().WithZone(""), id.udp.Port())
	return id
}

// addressOf returns the zero address for a sender that has none.
func addressOf(addr net.Addr) address {
	switch a := addr.(type) {
	case nil:
		return address{}
	case *net.UDPAddr:
		return address{udpIdentity(a.AddrPort()), a}
	default:
		return address{identity{other: a.String()}, a}
	}
}

func (a address) resolved() address {
	if a.addr == nil {
		a.addr = net.UDPAddrFromAddrPort(a.udp)
	}
	return a
}

// socket reads and writes a net.PacketConn, with no allocation if it is UDP.
type socket struct {
	conn net.PacketConn
	udp  *net.UDPConn // only if conn is exactly that: a wrapper's methods must be called

	// A connected socket has one peer, and refuses WriteTo.
	connected net.Conn

	writeErrors atomic.Uint64
}

func newSocket(conn net.PacketConn) *socket {
	s := &socket{conn: conn}
	if c, ok := conn.(net.Conn); ok && c.RemoteAddr() != nil {
		s.connected = c
	}
	s.udp, _ = conn.(*net.UDPConn)
	// Not every conn has deadlines, or a socket of the system's under it.
	_ = conn.SetDeadline(time.Time{})
	if c, ok := conn.(syscall.Conn); ok {
		if raw, err := c.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { growBuffers(fd, readBuffer, writeBuffer) })
		}
	}
	return s
}

func (s *socket) read(b []byte) (int, address, error) {
	if s.udp != nil {
		n, from, err := s.udp.ReadFromUDPAddrPort(b)
		return n, address{identity: udpIdentity(from)}, err
	}
	n, from, err := s.conn.ReadFrom(b)
	if err != nil {
		return 0, address{}, err
	}
	return n, addressOf(from), nil
}

// write sends one datagram. Most sockets do not report an unreachable peer, so when one
// does, that is not treated as an error either. The datagram counts as lost, and
// unanswered probes will end the session.
func (s *socket) write(b []byte, to *address) (err error) {
	if !to.udp.IsValid() {
		_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	}
	switch {
	case s.connected != nil:
		_, err = s.connected.Write(b)
	case s.udp != nil:
		_, err = s.udp.WriteToUDPAddrPort(b, to.udp)
	default:
		_, err = s.conn.WriteTo(b, to.addr)
	}
	if err != nil {
		s.writeErrors.Add(1)
	}
	if isUnreachable(err) {
		return nil
	}
	if isOversize(err) {
		return fmt.Errorf("%w: %w", unsendable(message.ErrTooLarge, fmt.Sprintf("size %d is over the system's limit", len(b))), err)
	}
	return err
}

// Windows reports Winsock's numbers, which syscall's portable names do not match.
const (
	wsaMessageSize        syscall.Errno = 10040
	wsaNetworkUnreachable syscall.Errno = 10051
	wsaNetworkReset       syscall.Errno = 10052
	wsaConnectionReset    syscall.Errno = 10054
	wsaHostUnreachable    syscall.Errno = 10065
)

// isUnreachable reports whether err is about one peer and not about the socket. Such an
// error often reports an ICMP reply to an earlier write.
func isUnreachable(err error) bool {
	return isAny(err, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EHOSTUNREACH, syscall.ENETUNREACH,
		wsaConnectionReset, wsaNetworkReset, wsaHostUnreachable, wsaNetworkUnreachable)
}

func isOversize(err error) bool { return isAny(err, syscall.EMSGSIZE, wsaMessageSize) }

func isAny(err error, codes ...syscall.Errno) bool {
	return err != nil && slices.ContainsFunc(codes, func(code syscall.Errno) bool { return errors.Is(err, code) })
}
