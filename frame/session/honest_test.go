package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// Under the default limits a whole room joins at once, from eight households. Each
// player is sent a large state, one pastes many lines, and all stay for a while.
func TestHonestPlayLosesNothing(t *testing.T) {
	const stateFrames, lines = 40, 60
	simulate(t, Config{}, func(t *testing.T, w *world) {
		go func() {
			for e, err := w.server.Receive(t.Context()); err == nil; e, err = w.server.Receive(t.Context()) {
				for i := 0; e.Kind == Joined && i < stateFrames; i++ {
					w.server.Send(e.Player, frame.Data{Payload: make([]byte, 1200)})
				}
			}
		}()
		var joining sync.WaitGroup
		clients, start := make([]*Client, idCount), time.Now()
		for i := range clients {
			joining.Go(func() {
				conn := w.listenAt(udp("203.0.113.%d:%d", i%8, 1+i))
				clients[i] = must(Join(t.Context(), conn, host("server"), fmt.Sprint(i), Config{}))
				t.Cleanup(func() { clients[i].Close() })
			})
		}
		joining.Wait()
		wiretest.Equal(t, 0, time.Since(start))
		say(t, clients[0], frame.Everyone, slices.Repeat([]string{"line"}, lines)...)
		time.Sleep(8 * interval)

		for _, c := range clients {
			counts := map[Kind]int{}
			for e := range c.Drain() {
				counts[e.Kind]++
			}
			wiretest.Equal(t, map[Kind]int{Joined: idCount - 1, Received: stateFrames + lines}, counts)
		}
		stats := w.server.Stats()
		wiretest.Equal(t, Stats{Read: stats.Read}, stats)
	})
}

// oldClient writes bytes by hand, as clients that cannot be changed do. In the
// original format it only logs in, answers probes, sends text and data, and logs
// out. In release 0.1.0 it also probes the server and repeats its login.
type oldClient struct {
	*memConn
	got []string // all but probes, in hex
}

func (c *oldClient) read() {
	for heard := c.heard(); len(heard) > 0; heard = c.heard() {
		for _, datagram := range heard {
			if strings.HasPrefix(datagram, "14") {
				c.say("\x14")
			} else {
				c.got = append(c.got, datagram)
			}
		}
	}
}

func TestOldClientsGoOnWorking(t *testing.T) {
	state := frame.Data{Payload: make([]byte, 1500)}
	for kind, extra := range map[string]struct{ sends, gets []string }{
		"original format": {},
		"release 0.1.0":   {[]string{"\x01\x01\x01\x00", "\x0a\x03old"}, []string{"01010100", "150100", "15000161"}},
	} {
		t.Run(kind, func(t *testing.T) {
			simulate(t, Config{Hooks: slowHooks}, func(t *testing.T, w *world) {
				a, old := w.join("a"), &oldClient{memConn: w.listen("old")}
				old.say("\x0a\x03old\x00\x00") // padded
				want := []string{"150100", "15000161"}
				for range 30 {
					// It is never silent, so the server must probe it unprompted.
					old.say("\x00move", "\x01\x01\xff\x02hi")
					old.say(extra.sends...)
					wiretest.NoError(t, w.server.Broadcast(state))
					wiretest.NoError(t, w.server.Broadcast(state))
					wiretest.NoError(t, w.server.Broadcast(state))
					old.read()
					want = slices.Concat(want, []string{"0101ff026869"}, extra.gets, slices.Repeat([]string{strings.Repeat("00", 1501)}, 3))
					time.Sleep(time.Second)
				}
				for range 60 { // now it lives on probes alone
					old.read()
					time.Sleep(time.Second)
				}
				old.say("\x0b\x01")
				wiretest.Equal(t, want, old.got)
				events := drained(w.server.Drain())
				wiretest.Equal(t, []string{`player 1 "old" at old left: logged out`}, events[2+2*30:])
				wiretest.Equal(t, 2+4*30, len(drained(a.Drain())))
			})
		})
	}
}

// A client that restarts on the same port under the same name continues its
// session. So a client asks for its state, and does not wait to be sent it.
func TestARestartedClientCanAskForItsState(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		w.inject(host("a"), frame.Login{Name: "a"}) // and then it crashes
		first := must(w.server.Receive(t.Context())).Player
		restarted := w.join("a")
		wiretest.NoError(t, restarted.Send(frame.Raw{Code: 2}))
		request := must(w.server.Receive(t.Context()))
		wiretest.Equal(t, true, request.Kind == Received && request.Player == first)
		wiretest.NoError(t, w.server.Send(request.Player, frame.Data{Payload: make([]byte, 9000)}))
		wiretest.Equal(t, []string{`player -1 "" at server: data of 9000 bytes`}, drained(restarted.Drain()))
	})
}
