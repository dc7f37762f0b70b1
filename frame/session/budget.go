package session

import (
	"maps"
	"net/netip"
	"time"
)

// One small datagram can make the server send one to every player, and while it
// sends it reads nothing. So whatever makes it send is charged to a budget first.
// Costs are in datagrams.
const (
	// burst is how much unused budget can be saved up, in time.
	burst = 8 * time.Second

	// minCost is the least that a text, a roster or a refusal costs. Without it, a
	// whole budget could be aimed at one player, whose socket would overflow.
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

// price returns how long a budget with the given rate takes to regain cost.
func price(cost, rate int) time.Duration {
	if rate == unlimited {
		return 0
	}
	return time.Duration(cost) * time.Second / time.Duration(rate)
}

// spend takes price out of the budget, and reports whether there was enough. A
// full budget can pay any price, so that a low rate never forbids a frame for good.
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

// inherit takes on the debts of a player who is leaving. A new player starts
// with these, or else logging in again would refill every budget. As the new
// player may be somebody else, a second's worth is always left.
func (b *budgets) inherit(now time.Time, from *budgets) {
	for i := range b {
		debt := min(from[i].fullAt.Sub(now), burst-time.Second)
		if fullAt := now.Add(debt); fullAt.After(b[i].fullAt) {
			b[i].fullAt = fullAt
		}
	}
}

// origin is the server's record of a host, which outlasts its sessions.
type origin struct {
	seats    int
	logins   budget
	forgetAt time.Time

	// What the host has been sent for players that have not answered a probe.
	gotRoster bool
	spent     int // of Config.Allowance
}

// origins holds the hosts that have been heard from lately. A host gets a record
// only by spending the budget that all logins share, which bounds their number.
type origins struct {
	cfg     *Config
	records map[identity]*origin
	sweepAt time.Time
}

// key returns the same value for all addresses of one host.
func (o *origins) key(from identity) identity {
	ip := from.udp.Addr()
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || o.cfg.MaxPerHost == unlimited {
		return from
	}
	if ip.Is6() {
		// A subscriber gets at least a /64, and can use any address in it.
		ip = netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return identity{udp: netip.AddrPortFrom(ip, 0)}
}

// find returns the record of from's host, which is blank if none is kept.
func (o *origins) find(from identity) *origin {
	if record := o.records[o.key(from)]; record != nil {
		return record
	}
	return new(origin)
}

// keep is like find, but keeps a blank record too.
func (o *origins) keep(from identity) *origin {
	record := o.find(from)
	o.records[o.key(from)] = record
	return record
}

// spend charges cost both to from's host and to the shared budget, or to neither.
func (o *origins) spend(now time.Time, from identity, cost int, shared *budget) bool {
	hostPrice := price(cost, o.cfg.SendRate)
	if o.key(from) != from && o.cfg.MaxPerHost > householdSize {
		// A host that may seat more players must be able to log them all in.
		hostPrice = hostPrice * householdSize / time.Duration(min(o.cfg.MaxPerHost, idCount))
	}
	logins := o.find(from).logins
	if !logins.spend(now, hostPrice) || !shared.spend(now, price(cost, o.cfg.LoginRate)) {
		return false
	}
	o.keep(from).logins = logins
	return true
}

// sweep now and then forgets the hosts that there is no more reason to remember.
func (o *origins) sweep(now time.Time) {
	if now.Before(o.sweepAt) {
		return
	}
	o.sweepAt = now.Add(burst)
	maps.DeleteFunc(o.records, func(_ identity, record *origin) bool {
		return record.seats == 0 && now.After(record.forgetAt) && now.After(record.logins.fullAt)
	})
}
