package accept

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/hosts"
)

// A connection that is over a limit has rescueTime to show that it needs no place of its own. At
// most maxRescues may be trying at once, and one host cannot take all their room.
const (
	rescueTime        = 2 * time.Second
	maxRescues        = 1024
	maxRescuesPerHost = 128
)

// rescues counts the connections that are in [Rescue].
type rescues struct {
	mu      sync.Mutex
	total   int
	perHost map[netip.Prefix]int
}

// add changes the counts, and reports whether they are within the limits.
func (r *rescues) add(host netip.Prefix, n int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total += n
	r.perHost[host] += n
	ofHost := r.perHost[host]
	if ofHost == 0 {
		delete(r.perHost, host)
	}
	return r.total <= maxRescues && (!host.IsValid() || ofHost <= maxRescuesPerHost)
}

// Rescue offers a connection for which there is no room to its listener's [Farewells.Claim], if
// there is one. Unless it reports true, the caller must go on to [Refuse].
func Rescue(ctx context.Context, listener net.Listener, conn net.Conn) bool {
	f, ok := listener.(*Farewells)
	if !ok || f.Claim == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, rescueTime)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() }) // not every conn obeys deadlines
	defer keepOpen()

	host := hosts.Of(conn.RemoteAddr())
	hasRoom := f.rescues.add(host, 1)
	defer f.rescues.add(host, -1)
	if !hasRoom {
		return false
	}
	take := f.Claim(conn)
	if take == nil || !keepOpen() {
		return false
	}
	take()
	return true
}
