package webtransport

import (
	"net"
	"net/netip"
	"sync"

	"github.com/gamewire/gamewire/internal/hosts"
)

// places counts sessions against their limits. A negative limit is never reached.
type places struct {
	max, maxPerNetwork int

	mu         sync.Mutex
	taken      int
	perNetwork map[netip.Prefix]int
}

// take reserves a place for a session from that address, and returns the function that frees it.
func (p *places) take(from net.Addr) (free func(), ok bool) {
	network := hosts.Of(from) // or zero, if it is exempt
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken == p.max || network.IsValid() && p.perNetwork[network] == p.maxPerNetwork {
		return nil, false
	}
	p.taken++
	p.perNetwork[network]++
	return func() { p.free(network) }, true
}

func (p *places) free(network netip.Prefix) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken--
	p.perNetwork[network]--
	if p.perNetwork[network] == 0 {
		delete(p.perNetwork, network)
	}
}
