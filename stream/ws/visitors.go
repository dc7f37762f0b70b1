package ws

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/hosts"
)

const (
	// maxVisitors leaves players most of the 1,024 file descriptors that some systems allow.
	maxVisitors           = 256
	maxVisitorsPerNetwork = 128
	// A network with more visitors than this has more than a few browsers would open.
	crowdedNetwork = 16
	// In a rush, as after a restart, each newcomer would drop an earlier one before that
	// could finish, and nobody would get in. So a visitor is safe for this long, while
	// newcomers wait in the kernel's backlog.
	gracePeriod = 500 * time.Millisecond
)

// visitor is an HTTP connection that has not upgraded.
type visitor struct {
	conn    net.Conn
	network netip.Prefix // zero if it is exempt from that limit, or not known yet
	idle    bool         // between requests
	since   time.Time    // when it connected
}

// visitors limits the number of an http.Server's connections. If it refused the newest,
// whoever filled the places with unfinished requests would keep everyone out. So it
// drops an older one.
//
// It works from the ConnState hook and wraps no connection, so that a WebSocket gets
// the bare socket, which it can write to faster.
type visitors struct {
	drops   throttledLog
	changed chan struct{} // wakes a newcomer who waits for room

	mu         sync.Mutex
	open       []*visitor // the oldest first
	perNetwork map[netip.Prefix]int
}

func newVisitors() *visitors {
	return &visitors{changed: make(chan struct{}, 1), perNetwork: map[netip.Prefix]int{}}
}

// track is the ConnState hook. The server calls it with StateNew on its accept loop's
// goroutine, so waiting here holds back further connections.
func (vs *visitors) track(conn net.Conn, state http.ConnState) {
	if state != http.StateNew {
		vs.update(conn, state)
		return
	}
	for wait := vs.admit(conn); wait > 0; wait = vs.admit(conn) {
		select {
		case <-vs.changed:
		case <-time.After(wait):
		}
	}
	go vs.countAgainstNetwork(conn) // some wrappers block in RemoteAddr
}

// admit adds conn and returns 0, or returns how long it may take until there is room.
func (vs *visitors) admit(conn net.Conn) (wait time.Duration) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if len(vs.open) >= maxVisitors {
		victim := vs.oldest(func(v *visitor) bool { return v.idle })
		if victim == nil {
			victim = vs.oldest(func(v *visitor) bool { return vs.perNetwork[v.network] > crowdedNetwork })
		}
		if victim == nil {
			victim = vs.open[0]
			if left := gracePeriod - time.Since(victim.since); left > 0 {
				return left
			}
		}
		vs.drop(victim, "the server", maxVisitors)
	}
	vs.open = append(vs.open, &visitor{conn: conn, since: time.Now()})
	return 0
}

// countAgainstNetwork learns where conn is from, and keeps that network within its limit.
func (vs *visitors) countAgainstNetwork(conn net.Conn) {
	network := hosts.Of(conn.RemoteAddr())
	vs.mu.Lock()
	defer vs.mu.Unlock()
	newcomer := vs.find(conn)
	if newcomer == nil || !network.IsValid() {
		return
	}
	if vs.perNetwork[network] >= maxVisitorsPerNetwork {
		victim := vs.oldest(func(v *visitor) bool { return v.network == network && v.idle })
		if victim == nil {
			victim = vs.oldest(func(v *visitor) bool { return v.network == network })
		}
		vs.drop(victim, network.String(), maxVisitorsPerNetwork)
	}
	newcomer.network = network
	vs.perNetwork[network]++
	vs.wake()
}

func (vs *visitors) update(conn net.Conn, state http.ConnState) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v := vs.find(conn)
	if v == nil {
		return // it has been dropped
	}
	if state == http.StateHijacked || state == http.StateClosed {
		vs.remove(v)
	} else {
		v.idle = state == http.StateIdle
	}
	vs.wake()
}

func (vs *visitors) wake() {
	select {
	case vs.changed <- struct{}{}:
	default:
	}
}

// The methods below need mu to be locked.

func (vs *visitors) find(conn net.Conn) *visitor {
	return vs.oldest(func(v *visitor) bool { return v.conn == conn })
}

// oldest returns the oldest visitor that is wanted, or nil.
func (vs *visitors) oldest(wanted func(*visitor) bool) *visitor {
	if i := slices.IndexFunc(vs.open, wanted); i >= 0 {
		return vs.open[i]
	}
	return nil
}

func (vs *visitors) remove(v *visitor) {
	vs.open = slices.DeleteFunc(vs.open, func(other *visitor) bool { return other == v })
	if vs.perNetwork[v.network] > 1 {
		vs.perNetwork[v.network]--
	} else {
		delete(vs.perNetwork, v.network)
	}
}

// drop closes v, because what full names has reached its limit.
func (vs *visitors) drop(v *visitor, full string, limit int) {
	vs.remove(v)
	socket := v.conn
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn() // TLS would wait seconds to say goodbye to a peer that does not read
	}
	harmless := v.idle
	go func() { // a wrapper's Close, or the log, may block
		socket.Close()
		if !harmless {
			vs.drops.warn(full, "ws: dropping the oldest unfinished HTTP requests to make room", "full", full, "limit", limit)
		}
	}()
}
