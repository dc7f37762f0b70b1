package session

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// party is rules at an address of a simulated network.
type party struct {
	rules
	out  recorder
	next time.Time
}

func rostersConverge(t *rapid.T) {
	// Low limits make the server hold and drop frames, as loss does.
	limits := rapid.SampledFrom([]Config{{}, {Allowance: 100}, {Allowance: 1, MaxHeld: 1}, {SendRate: 2, LoginRate: 10}}).Draw(t, "limits")
	limits.ProbeInterval, limits.MaxPlayers = 10*time.Second, 3
	completed := must(limits.complete())
	cfg := &completed
	var (
		now     time.Time
		air     []flight
		parties = map[host]*party{}
		clients = []host{"a", "b", "c", "d"}
	)
	add := func(name host) *party {
		p := &party{}
		p.out.forward = func(to address, f frame.Frame) { air = append(air, flight{name, to.addr.(host), f}) }
		parties[name] = p
		return p
	}
	stop := func(name host) {
		parties[name].stop(now)
		checkPairs(t, parties[name].out.events)
		delete(parties, name)
	}
	var server *serverRules
	startServer := func(*rapid.T) {
		p := add("server")
		server = newServerRules(cfg, &p.out)
		server.free = server.free[:3] // so that IDs are soon used again
		p.rules = server
	}
	deliver := func(f flight) {
		if p := parties[f.to]; p != nil {
			if _, err := p.receive(now, addressOf(f.from), f.frame); err != nil {
				stop(f.to)
			}
		}
	}
	second := func() {
		now = now.Add(time.Second)
		for _, name := range append(clients, "server") {
			if p := parties[name]; p != nil && !now.Before(p.next) {
				var err error
				if p.next, err = p.tick(now); err != nil {
					stop(name)
				}
			}
		}
	}
	flush := func(*rapid.T) {
		for ; len(air) > 0; air = air[1:] {
			deliver(air[0])
		}
	}

	startServer(t)
	actions := unreliable(&air, deliver)
	actions["deliver all"] = flush
	actions["restart the server"] = func(t *rapid.T) {
		if rapid.IntRange(0, 4).Draw(t, "chance") == 4 {
			startServer(t)
		}
	}
	actions["join"] = func(t *rapid.T) {
		name := rapid.SampledFrom(clients).Draw(t, "address")
		p := add(name) // any client that was there has crashed
		p.rules = newClientRules(cfg, &p.out, addressOf(host("server")), rapid.SampledFrom([]string{"ann", "bob"}).Draw(t, "name"), func() {})
		second()
	}
	actions["leave"] = func(t *rapid.T) {
		if name := rapid.SampledFrom(clients).Draw(t, "address"); parties[name] != nil {
			stop(name)
		}
	}
	actions["kick"] = func(t *rapid.T) {
		if s := server.byID[rapid.IntRange(0, 2).Draw(t, "id")]; s != nil {
			server.leave(now, s, Kicked)
		}
	}
	actions["wait"] = func(t *rapid.T) {
		for range rapid.IntRange(1, 15).Draw(t, "seconds") {
			second()
		}
	}
	t.Repeat(actions)

	settle := func(seconds int) {
		for range seconds {
			flush(t)
			second()
		}
		flush(t)
	}
	settle(300)
	var want []string
	for s := range present(&server.byID) {
		want = append(want, s.Player.String())
	}
	wiretest.Equal(t, len(want), len(parties)-1)
	for s := range present(&server.byID) {
		c := parties[s.addr.addr.(host)].rules.(*clientRules)
		got := []string{c.self.String()}
		for n := range present(&c.others) {
			got = append(got, n.Player.String())
		}
		wiretest.Equal(t, s.Player.String(), got[0])
		slices.Sort(got)
		wiretest.Equal(t, want, got)
	}
	settle(70)
	wiretest.Equal(t, len(want), len(server.byAddr))
}
