package accept

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/hosts"
)

const (
	maxHandshakes = 256
	// A handshake may take handshakeTime, or only crowdedTime while others wait for its place.
	handshakeTime = 10 * time.Second
	crowdedTime   = 3 * time.Second
	crowdedPoll   = 100 * time.Millisecond
)

// Handshakes limits how many TLS handshakes are under way, since a hostile one can hold nearly
// 1 MiB. The others are not refused, which would drop a rush of honest players. They wait
// their turn, and their bytes stay in the kernel.
type Handshakes struct {
	places     chan struct{}
	waiting    atomic.Int64 // for one of those
	perNetwork int

	mu       sync.Mutex
	networks map[netip.Prefix]*network
}

// network is one address's share of the places, so that it cannot keep everyone else waiting.
type network struct {
	places chan struct{}
	users  int // who hold a place or wait for one
}

// NewHandshakes returns a limit under which one address may have perAddress handshakes under way.
func NewHandshakes(perAddress int) *Handshakes {
	return &Handshakes{places: make(chan struct{}, maxHandshakes), perNetwork: min(perAddress, maxHandshakes), networks: map[netip.Prefix]*network{}}
}

// Finish waits for conn's turn and runs its handshake, if it is TLS or runs over TLS. If that
// fails, so do conn's reads and writes. Finish reports whether it gave up, because the handshake
// took longer than limit or than any may take, or because ctx ended.
func (h *Handshakes) Finish(ctx context.Context, conn net.Conn, limit time.Duration) (gaveUp bool) {
	secure := tlsOf(conn)
	if secure == nil {
		return false
	}
	// Each holder of a place gives it up soon after its own ctx ends, so these waits end too.
	if prefix := hosts.Of(conn.RemoteAddr()); prefix.IsValid() {
		n := h.join(prefix)
		defer h.leave(prefix, n)
		n.places <- struct{}{}
	}
	h.waiting.Add(1)
	h.places <- struct{}{}
	h.waiting.Add(-1)
	defer func() { <-h.places }()

	ctx, cancel := context.WithTimeout(ctx, min(limit, handshakeTime))
	defer cancel()
	go func() {
		h.awaitCrowd(ctx)
		cancel()
	}()
	err := secure.HandshakeContext(ctx) // it keeps its error, and closes the connection if ctx ends
	return err != nil && ctx.Err() != nil
}

// awaitCrowd returns when a handshake that starts now must make way for others, or ctx ends.
func (h *Handshakes) awaitCrowd(ctx context.Context) {
	for pause := crowdedTime; ; pause = crowdedPoll {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if h.waiting.Load() > 0 {
			return
		}
	}
}

func (h *Handshakes) join(prefix netip.Prefix) *network {
	h.mu.Lock()
	defer h.mu.Unlock()
	n := h.networks[prefix]
	if n == nil {
		n = &network{places: make(chan struct{}, h.perNetwork)}
		h.networks[prefix] = n
	}
	n.users++
	return n
}

func (h *Handshakes) leave(prefix netip.Prefix, n *network) {
	<-n.places
	h.mu.Lock()
	defer h.mu.Unlock()
	n.users--
	if n.users == 0 {
		delete(h.networks, prefix)
	}
}

// handshaker is a *tls.Conn. Naming that type would link crypto/tls into every server.
type handshaker interface{ HandshakeContext(context.Context) error }

// tlsOf returns the layer of conn that is TLS, or nil.
func tlsOf(conn net.Conn) handshaker {
	switch layer := conn.(type) {
	case handshaker:
		return layer
	case interface{ NetConn() net.Conn }:
		return tlsOf(layer.NetConn())
	}
	return nil
}
