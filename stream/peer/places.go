package peer

import (
	"net/netip"
	"sync"
)

const (
	defaultMaxCalls = 256
	// callMemory is what an unanswered call counts as, besides its request. It stands for the
	// goroutine that usually serves it.
	callMemory = 8 << 10
	// A server has room for the calls of this many players who each have MaxCalls, and one
	// address for an eighth of that.
	busyPlayers  = 64
	addressShare = 8
	// maxModestCall is the most that a modest call counts as.
	maxModestCall = 32 << 10
)

// standing says how full the places may be for a call to get one, in quarters.
//
// Players who connect, call and leave cannot always be told apart by address. If they could
// take every place, they would lock the others out. So the last places are kept for callers
// who do not act like that.
type standing int64

const (
	// standingAny is any call.
	standingAny standing = 2
	// standingFirst is a modest call of a player who has no other unanswered.
	standingFirst standing = 3
	// standingSettled is a modest call of a player who has stayed a while, and has few others.
	standingSettled standing = 4
)

// callPlaces bounds the unanswered calls of a whole server. A call's work goes on after its
// connection has closed, so a limit for each connection alone would bound nothing.
type callPlaces struct {
	limit int64

	mu        sync.Mutex
	used      int64
	byNetwork map[netip.Prefix]int64
}

func (c *callPlaces) init(maxCalls int) {
	c.limit = busyPlayers * callMemory * int64(max(maxCalls, defaultMaxCalls))
	c.byNetwork = map[netip.Prefix]int64{}
}

// place is one call's share of the callPlaces.
type place struct {
	network netip.Prefix // the zero Prefix if the address is exempt
	memory  int64        // zero once it is released
}

// take counts p, and reports whether there was room for it.
func (c *callPlaces) take(p *place, s standing) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.limit / 4 * int64(s)
	fits := func(used, room int64) bool { return used == 0 || used+p.memory <= room }
	if !fits(c.used, room) || p.network.IsValid() && !fits(c.byNetwork[p.network], room/addressShare) {
		return false
	}
	c.used += p.memory
	c.byNetwork[p.network] += p.memory
	return true
}

// release stops counting p. Only the first call has an effect.
func (c *callPlaces) release(p *place) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used -= p.memory
	c.byNetwork[p.network] -= p.memory
	if c.byNetwork[p.network] == 0 {
		delete(c.byNetwork, p.network)
	}
	p.memory = 0
}

func (c *callPlaces) inUse() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used > 0
}
