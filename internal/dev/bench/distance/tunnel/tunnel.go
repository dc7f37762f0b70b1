// Package tunnel passes real IP packets through a [netpath.Path], so that the system's own TCP
// or UDP meets delay, loss and a slow link. It needs Linux, but no privileges: it works in a
// network namespace of its own, and never sees the host's interfaces or routes.
//
// A system delivers a packet for one of its own addresses directly. So each end of a tunnel
// knows the other by an alias, whose route leads into a tun device:
//
//	         own address   alias
//	server   10.N.0.1      10.N.1.1
//	client   10.N.0.2      10.N.1.2
//
// The relay swaps the third bytes of a packet's two addresses. A packet from the client to the
// server's alias thus becomes one from the client's alias to the server. The swap changes no
// checksum, so the relay need not know what protocol a packet carries.
package tunnel

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
)

const (
	mtu            = 1500
	ipv4HeaderSize = 20
	// These are the offsets of the addresses' third bytes in an IPv4 header.
	sourceMark, destinationMark = 14, 18
	// maxInFlight is more packets than any game has under way.
	maxInFlight = 4096
)

// Tunnel is a path between one server and one client.
type Tunnel struct {
	// The server listens on Listen, and the client dials the same port of Dial.
	Listen, Dial netip.Addr

	serverEnd, clientEnd *os.File
	mu                   sync.Mutex
	down, up             *netpath.Lane
	carried              map[uint16]int // bytes, by the port that sent them
}

var (
	isolated atomic.Bool
	opened   atomic.Int32
)

// Open returns a tunnel with addresses of its own. [Isolate] must have been called.
func Open(path netpath.Path) (*Tunnel, error) {
	if !isolated.Load() {
		return nil, errors.New("tunnel: Isolate has not been called")
	}
	n := opened.Add(1)
	if n > 255 {
		return nil, errors.New("tunnel: a process has addresses for only 255 tunnels")
	}
	address := func(alias, host byte) netip.Addr { return netip.AddrFrom4([4]byte{10, byte(n), alias, host}) }
	t := &Tunnel{Listen: address(0, 1), Dial: address(1, 1), down: path.NewLane(0), up: path.NewLane(1), carried: map[uint16]int{}}
	var err error
	t.serverEnd, err = openDevice(t.Listen, address(1, 2))
	if err != nil {
		return nil, err
	}
	t.clientEnd, err = openDevice(address(0, 2), t.Dial)
	if err != nil {
		t.serverEnd.Close()
		return nil, err
	}
	go t.relay(t.clientEnd, t.serverEnd, t.down)
	go t.relay(t.serverEnd, t.clientEnd, t.up)
	return t, nil
}

// Close removes the tunnel's devices.
func (t *Tunnel) Close() error { return errors.Join(t.serverEnd.Close(), t.clientEnd.Close()) }

// Traffic returns the IP packets that were sent to the client and by it, lost ones included.
func (t *Tunnel) Traffic() (down, up netpath.Traffic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.down.Traffic, t.up.Traffic
}

// CarriedFrom returns the bytes of the TCP and UDP packets from that port that were not lost.
func (t *Tunnel) CarriedFrom(port uint16) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.carried[port]
}

type packet struct {
	data    []byte
	arrival time.Time
}

func (t *Tunnel) relay(to, from *os.File, lane *netpath.Lane) {
	packets := make(chan packet, maxInFlight)
	defer close(packets)
	go deliver(to, packets)
	buffer := make([]byte, mtu)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if n < ipv4HeaderSize || buffer[0]>>4 != 4 {
			continue // the system looks for IPv6 routers on every new device
		}
		buffer[sourceMark], buffer[destinationMark] = buffer[destinationMark], buffer[sourceMark]
		t.mu.Lock()
		arrival, ok := lane.Carry(n, time.Now())
		if ok {
			t.carried[binary.BigEndian.Uint16(buffer[ipv4HeaderSize:])] += n
		}
		t.mu.Unlock()
		if ok {
			packets <- packet{append([]byte(nil), buffer[:n]...), arrival}
		}
	}
}

func deliver(to *os.File, packets <-chan packet) {
	for p := range packets {
		time.Sleep(time.Until(p.arrival))
		to.Write(p.data) // it fails only once the tunnel is closed
	}
}
