package session

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestAnAddressThatOnlyLogsInGetsOneRoster(t *testing.T) {
	const others, roster = 40, 3 + 40*258
	victim := udp("203.0.113.1:1")
	for kind, forge := range map[string]func(w *world, i int) net.Addr{
		"silence":         func(*world, int) net.Addr { return victim },
		"repeated logins": func(w *world, _ int) net.Addr { w.inject(victim, frame.Login{Name: "x"}); return victim },
		"changing names":  func(w *world, i int) net.Addr { w.inject(victim, frame.Login{Name: fmt.Sprint(i)}); return victim },
		"data and pings":  func(w *world, _ int) net.Addr { w.inject(victim, frame.Data{}, ping(others)); return victim },
		"logouts": func(w *world, _ int) net.Addr {
			w.inject(victim, frame.Logout{ID: w.last()}, frame.Login{Name: "x"})
			return victim
		},
		"other ports": func(w *world, i int) net.Addr {
			port := udp("203.0.113.1:%d", 2+i)
			w.inject(port, frame.Login{Name: "x"})
			return port
		},
	} {
		t.Run(kind, func(t *testing.T) {
			simulate(t, Config{}, func(t *testing.T, w *world) {
				w.seat(others, 255)
				w.inject(victim, frame.Login{Name: "x"}, frame.Alive{}) // no probe asked for this answer
				wiretest.Equal(t, roster, w.sent(victim).Bytes)
				targets := []net.Addr{victim}
				for i := range 20 {
					targets = append(targets, forge(w, i))
					wiretest.NoError(t, w.server.Broadcast(frame.Data{Payload: make([]byte, 500)}))
					w.inject(udp("10.0.0.1:1"), frame.Text{From: 0, To: frame.Everyone, Body: strings.Repeat("x", 255)})
					time.Sleep(500 * time.Millisecond)
				}
				within(t, "bytes after the roster", w.sent(targets...).Bytes, 2048, 4096+200)
			})
		})
	}
}

func TestWhatIsHeldArrivesInOrderDespiteLostProbes(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		a, payload := w.listen("a"), make([]byte, 1000)
		a.say("\x0a\x01a")
		a.heard()
		p := w.server.Players()[0]
		var want []string
		for i := range 200 {
			payload[0] = byte(i)
			data := frame.Data{Payload: payload[:1000-900*min(i/4, 1)]} // the small ones would fit the allowance
			want = append(want, fmt.Sprintf("00%x", data.Payload))
			if i%2 == 0 {
				wiretest.NoError(t, w.server.Send(p, data))
			} else {
				wiretest.NoError(t, w.server.Broadcast(data))
			}
		}
		wiretest.Equal(t, []string{want[0], "1400", want[1], want[2]}, a.heard())
		for _, wait := range []time.Duration{250, 500, 1000} {
			time.Sleep(wait*time.Millisecond - 1)
			wiretest.Equal(t, nil, a.heard())
			time.Sleep(time.Nanosecond)
			wiretest.Equal(t, []string{"1400"}, a.heard())
		}
		a.say("\x14")
		wiretest.Equal(t, want[3:], a.heard())
		time.Sleep(interval - 1)
		wiretest.Equal(t, nil, a.heard())
	})
}

func TestHeldDatagramsAreBoundedAndCounted(t *testing.T) {
	// The shared half holds 256 of these frames, and each reserved part holds two.
	data := frame.Data{Payload: make([]byte, 1000-1-48)}
	simulate(t, Config{Allowance: 1, MaxHeld: 512_000}, func(t *testing.T, w *world) {
		send := func(name host, frames int) {
			w.inject(name, frame.Login{Name: "x"})
			for range frames {
				wiretest.NoError(t, w.server.Send(Player{w.last(), "x", uint64(w.last()) + 1}, data))
			}
		}
		send("a", 300)
		wiretest.Equal(t, 44, w.server.Stats().Withheld)
		send("b", 3)
		wiretest.Equal(t, 44+1+1, w.server.Stats().Withheld) // a's news of b too

		w.inject(host("a"), frame.Logout{ID: 0})
		wiretest.Equal(t, 46+256, w.server.Stats().Withheld)
		send("c", 200) // a's room is free again
		w.sent()
		w.inject(host("c"), frame.Alive{})
		wiretest.Equal(t, 200, w.sent().Datagrams)
	})
}

func TestAnAnswerGivesTheHostItsAllowanceBack(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		w.seat(20, 255)
		for port := range 3 {
			from := udp("203.0.113.1:%d", 1+port)
			w.inject(from, frame.Login{Name: "x"})
			wiretest.NoError(t, w.server.Broadcast(frame.Data{Payload: make([]byte, 3000)}))
			wiretest.Equal(t, 1+20+port+2, w.sent(from).Datagrams) // ID, roster, probe and data
			w.inject(from, frame.Alive{})
		}
	})
}

func TestOnlyOneRosterIsHeld(t *testing.T) {
	simulate(t, Config{Allowance: 1}, func(t *testing.T, w *world) {
		w.seat(5, 1)
		w.inject(host("a"), slices.Repeat([]frame.Frame{frame.Login{Name: "a"}}, 10)...)
		w.sent()
		w.inject(host("a"), frame.Alive{})
		wiretest.Equal(t, 5, w.sent().Datagrams)
	})
}

func TestALateAnswerReleasesNoFlood(t *testing.T) {
	simulate(t, Config{Allowance: 1}, func(t *testing.T, w *world) {
		w.inject(host("a"), frame.Login{Name: "a"})
		for range 5000 {
			wiretest.NoError(t, w.server.Broadcast(frame.Data{}))
		}
		w.sent()
		w.inject(host("a"), frame.Alive{})
		wiretest.Equal(t, []int{4096, 5000 - 4096}, []int{w.sent().Datagrams, int(w.server.Stats().Withheld)})
	})
}
