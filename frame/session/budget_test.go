package session

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// flood calls send 100 times every 100 ms, for the given number of seconds.
func flood(seconds int, send func(i int)) {
	for i := range seconds * 1000 {
		if send(i); i%100 == 99 {
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// last returns the ID of the player who joined last, if IDs have not wrapped.
func (w *world) last() frame.ID {
	players := w.server.Players()
	return players[len(players)-1].ID
}

func TestAFloodMakesTheServerSendLittle(t *testing.T) {
	const others, seconds = 19, 2
	// The burst and two seconds come to 10,000 datagrams for an address, and to
	// 40,000 for all logins together.
	flooder := udp("203.0.113.1:1")
	for kind, test := range map[string]struct {
		send        func(w *world, i int)
		least, most int
	}{
		"texts to everyone": {func(w *world, _ int) { w.inject(flooder, frame.Text{From: others, To: frame.Everyone}) }, 9000, 10_000},
		"texts to one":      {func(w *world, _ int) { w.inject(flooder, frame.Text{From: others, To: 0}) }, 560, 625},
		"pings":             {func(w *world, _ int) { w.inject(flooder, slices.Repeat([]frame.Frame{ping(others)}, 6)...) }, 9000, 10_000},
		"repeated logins":   {func(w *world, _ int) { w.inject(flooder, frame.Login{Name: "x"}) }, 9000, 10_000},
		"changing names":    {func(w *world, i int) { w.inject(flooder, frame.Login{Name: fmt.Sprint(i)}) }, 3000, 10_000},
		"empty names":       {func(w *world, _ int) { w.inject(flooder, frame.Login{}) }, 560, 625},
		"refusals to many":  {func(w *world, i int) { w.inject(udp("10.1.0.1:%d", 1+i), frame.Login{}, frame.Login{}) }, 2250, 2500},
		"churn from the ports of one host": {func(w *world, i int) {
			from := udp("203.0.113.2:%d", 1+i)
			w.inject(from, frame.Login{Name: "x"})
			for _, p := range w.server.Players()[others+1:] {
				w.inject(from, frame.Logout{ID: p.ID})
			}
		}, 3000, 10_000},
		"churn from many hosts": {func(w *world, i int) {
			from := udp("[2001:db8:%x::1]:1", i)
			w.inject(from, frame.Login{Name: "x"})
			for _, p := range w.server.Players()[others+1:] {
				w.inject(from, frame.Logout{ID: p.ID})
			}
		}, 30_000, 40_000},
	} {
		t.Run(kind, func(t *testing.T) {
			simulate(t, Config{}, func(t *testing.T, w *world) {
				w.seat(others, 1)
				w.inject(flooder, frame.Login{Name: "x"})
				time.Sleep(interval + time.Millisecond)
				w.inject(flooder, frame.Alive{})
				w.sent()
				flood(seconds, func(i int) {
					test.send(w, i)
					drained(w.server.Drain())
				})
				within(t, "datagrams sent", w.sent().Datagrams, test.least, test.most)
				within(t, "throttled", int(w.server.Stats().Throttled), 1000, 3000)

				// Another player's budget is whole.
				w.inject(udp("10.0.0.1:1"), slices.Repeat([]frame.Frame{frame.Text{From: 0, To: 1}}, 400)...)
				wiretest.Equal(t, 400, w.sent(udp("10.0.0.1:2")).Datagrams)
			})
		})
	}
}

func TestOneHostCannotTakeEverySeat(t *testing.T) {
	for _, test := range []struct {
		cfg     Config
		address string // with a place for a number
		seats   int
	}{
		{Config{}, "203.0.113.1:%d", 16},
		{Config{}, "[::ffff:203.0.113.1]:%d", 16},
		{Config{}, "[2001:db8::%d]:1", 16},
		{Config{MaxPlayers: 12}, "203.0.113.1:%d", 6},
		{Config{MaxPlayers: 4}, "203.0.113.1:%d", 4},
		{Config{}, "203.0.113.%d:1", 20},
		{Config{}, "[2001:db8:0:%d::1]:1", 20},
		{Config{}, "127.0.0.1:%d", 20},
		{Config{}, "192.168.0.1:%d", 20},
		{Config{}, "[fd00::1]:%d", 20},
		{Config{}, "[fe80::1%%eth0]:%d", 20},
	} {
		simulate(t, test.cfg, func(t *testing.T, w *world) {
			for i := range 20 {
				w.inject(udp(test.address, 1+i), frame.Login{Name: "x"})
			}
			within(t, test.address, len(w.server.Players()), test.seats, test.seats)
			wiretest.Equal(t, 20-test.seats, int(w.server.Stats().Refused))

			// At the limit, a player can change its name, or make room by leaving.
			w.inject(udp(test.address, 1), frame.Login{Name: "renamed"})
			w.inject(udp(test.address, 2), frame.Logout{ID: 1})
			w.inject(udp(test.address, 21), frame.Login{Name: "next"})
			players := w.server.Players()
			wiretest.Equal(t, []string{"renamed", "next"}, []string{players[test.seats-2].Name, players[test.seats-1].Name})
		})
	}
}

func TestLoggingInAgainDoesNotRefillABudget(t *testing.T) {
	simulate(t, Config{Allowance: -1}, func(t *testing.T, w *world) {
		w.seat(1, 1)
		relayed := func(port int) int {
			from := udp("127.0.0.1:%d", port)
			w.inject(from, frame.Login{Name: "x"})
			w.sent()
			w.inject(from, slices.Repeat([]frame.Frame{frame.Text{From: w.last(), To: 0}}, 600)...)
			defer w.inject(from, frame.Logout{ID: w.last()})
			return w.sent().Datagrams
		}
		wiretest.Equal(t, []int{500, 62, 62}, []int{relayed(1), relayed(1), relayed(2)})
		time.Sleep(burst)
		wiretest.Equal(t, 500, relayed(1))
	})
}

func TestASpentTextBudgetLeavesProbesAndRosters(t *testing.T) {
	simulate(t, Config{SendRate: 1}, func(t *testing.T, w *world) {
		a := w.listen("a")
		a.say("\x0a\x01a", "\x01\x00\xff\x01a", "\x01\x00\xff\x01b", "\x01\x00\x00\x00", "\x0a\x01a")
		wiretest.Equal(t, []string{"150000", "0100ff0161", "01000000", "150000"}, a.heard())
		wiretest.Equal(t, 2, len(drained(w.server.Drain())))
	})
}

func TestEveryLimitCanBeRaisedOrTurnedOff(t *testing.T) {
	for _, cfg := range []Config{withoutLimits(Config{}), {MaxPerHost: -1, SendRate: 1 << 30}, {MaxPerHost: 128}} {
		simulate(t, cfg, func(t *testing.T, w *world) {
			for i := range idCount {
				w.inject(udp("203.0.113.1:%d", 1+i), frame.Login{Name: "x"})
			}
			wiretest.Equal(t, idCount, len(w.server.Players()))
			w.inject(udp("203.0.113.1:1"), slices.Repeat([]frame.Frame{frame.Text{From: 0, To: frame.Everyone}}, 70)...)
			wiretest.Equal(t, cfg.SendRate == 0, w.server.Stats().Throttled > 0)
		})
	}
}

func TestHostsAreForgotten(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		records := func() int {
			w.server.node.mu.Lock()
			defer w.server.node.mu.Unlock()
			return len(w.server.rules.origins.records)
		}
		w.join("stays")
		w.inject(host("leaves"), frame.Login{Name: "x"}, frame.Logout{ID: 1})
		for i := range 3000 {
			w.inject(host(fmt.Sprint(i)), frame.Login{})
		}
		wiretest.Equal(t, 2+2000, records()) // only those that were answered
		time.Sleep(hostMemory - time.Second)
		wiretest.Equal(t, 2, records())
		time.Sleep(2 * burst)
		wiretest.Equal(t, 1, records())
	})
}

func TestAHostInDebtIsNotForgotten(t *testing.T) {
	simulate(t, Config{SendRate: 16}, func(t *testing.T, w *world) {
		for range 40 {
			w.inject(host("a"), slices.Repeat([]frame.Frame{frame.Login{}}, 10)...)
			time.Sleep(time.Second)
		}
		wiretest.Equal(t, 8+39, w.server.Stats().Refused) // the burst, and one a second
	})
}

func TestBehindAProxyEachPortHasItsOwnBudget(t *testing.T) {
	simulate(t, Config{MaxPerHost: -1, LoginRate: -1}, func(t *testing.T, w *world) {
		w.inject(udp("203.0.113.1:1"), slices.Repeat([]frame.Frame{frame.Login{}}, 5000)...)
		w.inject(udp("203.0.113.1:2"), frame.Login{Name: "x"})
		wiretest.Equal(t, 1, len(w.server.Players()))
	})
}
