package peer

import (
	"crypto/rand"
	"encoding/binary"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
)

// WebDatagrams carries browsers' datagrams, with encryption of its own. A Listener of the module
// stream/webtransport is one.
type WebDatagrams interface {
	net.PacketConn
	// Endpoint returns the URL that browsers connect to. If the certificate is not one that they
	// trust, it also returns the SHA-256 of that.
	Endpoint() (url string, certificateHash []byte)
}

// sweepInterval is how often every player's datagram path is checked. One timer for all costs far
// less than one for each.
const sweepInterval = 100 * time.Millisecond

// endpoint is one of a server's sockets for datagrams, with the players who use it.
type endpoint struct {
	socket   *datagram.Socket
	port     uint16
	web      WebDatagrams // or nil for UDP
	dropped  *atomic.Int64
	readRate rate // of each player's messages

	mu    sync.RWMutex
	paths map[uint32]*path
}

// serveDatagrams starts the server's endpoints, and returns the function that closes them.
func (s *Server[P]) serveDatagrams() (stop func()) {
	if s.Datagrams != nil {
		address, _ := netip.ParseAddrPort(s.Datagrams.LocalAddr().String())
		s.udp = &endpoint{socket: datagram.NewSocket(s.Datagrams), port: address.Port()}
	}
	if s.WebDatagrams != nil {
		s.web = &endpoint{socket: datagram.NewSocket(s.WebDatagrams), web: s.WebDatagrams}
	}
	readRate := int64(limit(s.Config.ReadRate, 256<<10))
	stopped := make(chan struct{})
	var running sync.WaitGroup
	for _, e := range []*endpoint{s.udp, s.web} {
		if e != nil {
			e.dropped = &s.droppedDatagrams
			e.readRate = rate{perSecond: readRate, burst: readRate}
			e.paths = map[uint32]*path{}
			running.Go(func() { e.socket.Serve(e.receive) })
			running.Go(func() { e.sweepUntil(stopped) })
		}
	}
	return func() {
		close(stopped)
		running.Wait()
	}
}

// DroppedDatagrams returns how many datagrams the server has dropped because they were forged,
// altered, replayed, far too late, too large, or over their player's rate.
func (s *Server[P]) DroppedDatagrams() int64 { return s.droppedDatagrams.Load() }

// endpointFor returns the endpoint that suits a client with those features, or nil.
func (h *host) endpointFor(features uint32) *endpoint {
	if features&control.CanUDP != 0 && h.udp != nil {
		return h.udp
	}
	if features&control.CanWebTransport != 0 {
		return h.web
	}
	return nil
}

// add gives c a path with new keys, and returns the message that tells its client of them.
func (e *endpoint) add(c *Conn) (*path, control.Message) {
	keys := datagram.Keys{Plain: e.web != nil}
	rand.Read(keys.Up[:])
	rand.Read(keys.Down[:])
	p := &path{conn: c, endpoint: e}

	e.mu.Lock()
	for keys.ID == 0 || e.paths[keys.ID] != nil {
		var id [4]byte
		rand.Read(id[:])
		keys.ID = binary.LittleEndian.Uint32(id[:])
	}
	p.id = keys.ID
	p.sealer, p.opener = keys.ForServer()
	e.paths[p.id] = p
	e.mu.Unlock()

	offer := control.Message{Flag: control.Datagrams, ID: keys.ID, Port: uint32(e.port), Keys: string(keys.Up[:]) + string(keys.Down[:])}
	if e.web != nil {
		url, hash := e.web.Endpoint()
		offer.URL = url
		offer.CertificateHash = string(hash)
	}
	return p, offer
}

func (e *endpoint) remove(p *path) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.paths, p.id)
}

func (e *endpoint) receive(packet []byte, from datagram.Addr) {
	e.mu.RLock()
	p := e.paths[datagram.IDOf(packet)]
	e.mu.RUnlock()
	if p == nil || !p.receive(packet, from) {
		e.dropped.Add(1)
	}
}

// sweepUntil checks every path now and then. When stopped is closed, it closes the socket.
func (e *endpoint) sweepUntil(stopped <-chan struct{}) {
	defer e.socket.Close()
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	var paths []*path
	for {
		select {
		case <-stopped:
			return
		case <-ticker.C:
		}
		e.mu.RLock()
		for _, p := range e.paths {
			paths = append(paths, p)
		}
		e.mu.RUnlock()
		now := time.Now()
		for _, p := range paths {
			p.conn.outbox.repeatLost(now, p.check(now))
		}
		clear(paths)
		paths = paths[:0]
	}
}
