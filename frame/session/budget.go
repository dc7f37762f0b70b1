package session

import (
	"maps"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/internal/hosts"
)

// One small datagram can make the server send a datagram to every player, so one player
// could keep it busy sending. To prevent that, every frame that makes the server send is
// first charged to a budget. Costs are counted in datagrams sent.
const (
	// burst is the size of a budget: this many seconds' worth of its rate.
	burst = 8 * time.Second

	// minCost is the least that a text, a roster or a refusal costs. If a text to one
	// player cost only 1, a sender could aim its whole budget at that player and overflow
	// its socket.
	minCost = 16

	// householdSize is how many players can log in at once on one host's budget.
	householdSize = 16

	// A host is remembered for this long after its last player has left, so that
	// logging in again does not renew its allowance.
	hostMemory = time.Minute
)

// budget is a token bucket, stored as the time when it will be full again. The
// zero value is full.
type budget struct{ fullAt time.Time }

// price converts a cost in datagrams to time: how long a budget that refills at rate
// datagrams a second takes to regain it.
func price(cost, rate int) time.Duration {
	if rate == unlimited {
		return 0
	}
	return time.Duration(cost) * time.Second / time.Duration(rate)
}

// spend takes price out of the budget, and reports whether there was enough. A full
// budget can pay any price. Otherwise, with a low rate, some frames could never be sent.
func (b *budget) spend(now time.Time, price time.Duration) bool {
	debt := max(b.fullAt.Sub(now), 0)
	if debt > 0 && debt+price > burst {
		return false
	}
	b.fullAt = now.Add(debt + price)
	return true
}

// activity is something that a player does to make the server send. Each has a
// budget of its own, so that a talkative player can still probe the server and
// repair its roster.
type activity int

const (
	texting activity = iota
	relisting
	pinging
	activities
)

type budgets [activities]budget

// inherit raises b's debts to those of a player who is leaving.
//
// A player could refill its budgets by logging in again, perhaps from another port. So
// every new player starts with the debts of those who left. Since the new player may be
// somebody else, it always gets at least one second's worth.
func (b *budgets) inherit(now time.Time, from *budgets) {
	for i := range b {
		debt := min(from[i].fullAt.Sub(now), burst-time.Second)
		if fullAt := now.Add(debt); fullAt.After(b[i].fullAt) {
			b[i].fullAt = fullAt
		}
	}
}

// origin is the server's record of a host. It is kept for a while after the host's last
// session ends.
type origin struct {
	seats    int
	logins   budget
	forgetAt time.Time

	// What the host has been sent for players that have not answered a probe.
	gotRoster bool
	spent     int // of Config.Allowance
}

// origins holds the records of recent hosts. Forged addresses cannot make it grow
// without bound, because a host gets a record only after a charge to a budget that all
// hosts share.
type origins struct {
	cfg     *Config
	records map[identity]*origin
	sweepAt time.Time
}

// key returns the same value for all addresses of one host.
func (o *origins) key(from identity) identity {
	network := hosts.Network(from.udp.Addr())
	if !network.IsValid() || o.cfg.MaxPerHost == unlimited {
		return from
	}
	return identity{udp: netip.AddrPortFrom(network.Addr(), 0)}
}

// find returns the record of from's host, which is blank if none is kept.
func (o *origins) find(from identity) *origin {
	if record := o.records[o.key(from)]; record != nil {
		return record
	}
	return new(origin)
}

// keep is like find, but stores the record if it is new.
func (o *origins) keep(from identity) *origin {
	record := o.find(from)
	o.records[o.key(from)] = record
	return record
}

// spend charges cost both to from's host and to the shared budget, or to neither.
func (o *origins) spend(now time.Time, from identity, cost int, shared *budget) bool {
	hostPrice := price(cost, o.cfg.SendRate)
	if o.key(from) != from && o.cfg.MaxPerHost > householdSize {
		// MaxPerHost has been raised, so lower the price until that many can log in at once.
		hostPrice = hostPrice * householdSize / time.Duration(min(o.cfg.MaxPerHost, idCount))
	}
	logins := o.find(from).logins
	if !logins.spend(now, hostPrice) || !shared.spend(now, price(cost, o.cfg.LoginRate)) {
		return false
	}
	o.keep(from).logins = logins
	return true
}

// sweep deletes the records of hosts that have no players, no debt and no recent
// session. It does the work at most once in each burst period.
func (o *origins) sweep(now time.Time) {
	if now.Before(o.sweepAt) {
		return
	}
	o.sweepAt = now.Add(burst)
	maps.DeleteFunc(o.records, func(_ identity, record *origin) bool {
		return record.seats == 0 && now.After(record.forgetAt) && now.After(record.logins.fullAt)
	})
}
