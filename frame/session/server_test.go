package session

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

const closedLine = "session: use of closed network connection"

func TestASilentPlayerOnTheWire(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		time.Sleep(time.Second)
		a, start := w.listen("a"), time.Now()
		a.say("\x14", "\x00data", "\x0a\x00", "\x0a\x01a")
		wiretest.Equal(t, []string{"15ff00", "150000"}, a.heard())
		for _, want := range [][]string{{"1400"}, {"1401"}, {"1402"}, nil} {
			time.Sleep(interval - time.Nanosecond)
			wiretest.Equal(t, nil, a.heard())
			time.Sleep(time.Nanosecond)
			wiretest.Equal(t, want, a.heard())
		}
		joined, left := must(w.server.Receive(t.Context())), must(w.server.Receive(t.Context()))
		wiretest.Equal(t, `player 0 "a" at a left: timed out`, describe(left))
		wiretest.Equal(t, []time.Time{start, start.Add(4 * interval)}, []time.Time{joined.Time, left.Time})
		wiretest.Equal(t, Stats{Read: 4, Ignored: 2, Refused: 1}, w.server.Stats())
	})
}

func TestBadDatagramsAreDroppedAndCounted(t *testing.T) {
	simulate(t, Config{MaxDatagram: 300}, func(t *testing.T, w *world) {
		a := w.listen("a")
		a.say("\x0a\x01a", strings.Repeat("\x00", 301), strings.Repeat("\x00", 70_000), "", "\xff", "\x01\x00")
		w.conn.inbox <- packet{err: &net.OpError{Op: "read", Err: wsaMessageSize}, b: []byte("\x00cut")}
		w.conn.inbox <- packet{b: []byte("\x0a\x07unnamed")}
		a.say(strings.Repeat("\x00", 300))
		wiretest.Equal(t, []string{`player 0 "a" at a joined`, `player 0 "a" at a: data of 299 bytes`}, drained(w.server.Drain()))
		wiretest.Equal(t, Stats{Read: 9, Oversize: 3, Malformed: 3, Ignored: 1}, w.server.Stats())
	})
}

func TestASlowApplicationLosesOnlyFrames(t *testing.T) {
	simulate(t, Config{MaxQueue: 2 * 257, FairShare: -1}, func(t *testing.T, w *world) {
		a := w.join("a")
		for range 5 {
			wiretest.NoError(t, a.Send(frame.Data{Payload: []byte{1}}))
		}
		b := w.join("b")
		time.Sleep(10 * time.Minute)
		wiretest.NoError(t, b.Send(frame.Text{From: 1, To: 0, Body: "still relayed"}))
		wiretest.NoError(t, b.Close())
		wiretest.Equal(t, []string{
			`player 0 "a" at a joined`,
			`player 0 "a" at a: data of 1 bytes`,
			`player 0 "a" at a: data of 1 bytes`,
			`player 1 "b" at b joined`,
			`player 1 "b" at b left: logged out`,
		}, drained(w.server.Drain()))
		wiretest.Equal(t, 4, w.server.Stats().Overflow)
		wiretest.Equal(t, []string{
			`player 1 "b" at server joined`,
			`player 1 "b" at server: text from 1 to 0: "still relayed"`,
			`player 1 "b" at server left: logged out`,
		}, drained(a.Drain()))
	})
}

func TestABacklogHoldsBackLogins(t *testing.T) {
	simulate(t, withoutLimits(Config{}), func(t *testing.T, w *world) {
		a := w.listen("a")
		for i := range maxBacklog / 2 {
			a.say("\x0a\x01a", string([]byte{11, byte(i % idCount)}))
			wiretest.Equal(t, []string{fmt.Sprintf("15%02x00", i%idCount)}, a.heard())
		}
		a.say("\x0a\x01a")
		must(w.server.Receive(t.Context()))
		a.say("\x0a\x01a")
		wiretest.Equal(t, []string{"15ff00", "150000"}, a.heard())
		wiretest.Equal(t, maxBacklog, len(drained(w.server.Drain())))
	})
}

func TestAnIDsNewHolderIsAnotherPlayer(t *testing.T) {
	simulate(t, Config{Allowance: -1}, func(t *testing.T, w *world) {
		var conns []*memConn
		for i := range idCount + 1 {
			conns = append(conns, w.listen(host(fmt.Sprint(i))))
			conns[i].say("\x0a\x01x")
		}
		first, last := conns[0], conns[idCount]
		wiretest.Equal(t, []string{"15ff00"}, last.heard())
		drained(w.server.Drain())

		first.say("\x00old", "\x0b\x00")
		last.say("\x0a\x01x")
		first.say("\x00late", "\x0b\x00")
		wiretest.Equal(t, "150000", last.heard()[0])
		old, now := must(w.server.Receive(t.Context())).Player, w.server.Players()[0]
		wiretest.Equal(t, []string{`player 0 "x" at 0 left: logged out`, `player 0 "x" at 128 joined`}, drained(w.server.Drain()))

		for _, gone := range []Player{old, {}, {ID: -1}} {
			wiretest.ErrorIs(t, w.server.Send(gone, frame.Data{}), ErrGone)
			wiretest.ErrorIs(t, w.server.Kick(gone), ErrGone)
		}
		wiretest.NoError(t, w.server.Send(now, frame.Raw{Code: 2}))
		wiretest.Equal(t, []string{"02"}, last.heard())
	})
}

func TestWhatCannotBeSent(t *testing.T) {
	simulate(t, Config{MaxDatagram: 300}, func(t *testing.T, w *world) {
		c := w.join("a")
		p := w.server.Players()[0]
		for _, bad := range []struct {
			frame frame.Frame
			want  error
		}{
			{frame.Data{Payload: make([]byte, 300)}, message.ErrTooLarge},
			{frame.Text{From: -1, To: -1, Body: strings.Repeat("x", 256)}, message.ErrTooLarge},
			{frame.Text{From: 0, To: -1}, message.ErrMalformed},
			{frame.Text{From: -1, To: 1}, message.ErrMalformed},
			{departure(p, Kicked), message.ErrMalformed},
			{frame.Raw{Code: frame.TypeUser}, message.ErrMalformed},
			{frame.User{ID: 5}, message.ErrMalformed},
			{nil, message.ErrMalformed},
		} {
			wiretest.Fails(t, w.server.Send(p, bad.frame), bad.want)
			wiretest.Fails(t, w.server.Broadcast(bad.frame), bad.want)
		}
		wiretest.Fails(t, c.Send(frame.Text{From: 1}), message.ErrMalformed)
		wiretest.Fails(t, c.Send(frame.Logout{}), message.ErrMalformed)

		wiretest.NoError(t, w.server.Send(p, frame.Text{From: -1, To: 0, Body: "a"}))
		wiretest.NoError(t, w.server.Send(p, frame.Text{From: -1, To: -1, Body: "b"}))
		wiretest.NoError(t, w.server.Broadcast(frame.Data{Payload: make([]byte, 299)}))
		wiretest.Equal(t, []string{
			`player -1 "" at server: text from system to 0: "a"`,
			`player -1 "" at server: text from system to everyone: "b"`,
			`player -1 "" at server: data of 299 bytes`,
		}, drained(c.Drain()))
	})
}

func TestOneFailedWriteDoesNotStopABroadcast(t *testing.T) {
	for _, test := range []struct{ write, send, broadcast error }{
		{syscall.ECONNREFUSED, nil, nil},
		{syscall.EINVAL, syscall.EINVAL, nil},
		{syscall.EMSGSIZE, syscall.EMSGSIZE, syscall.EMSGSIZE},
	} {
		simulate(t, Config{}, func(t *testing.T, w *world) {
			w.join("a")
			b := w.join("b")
			drained(b.Drain())
			w.conn.failWrites(func(to net.Addr) error { return map[net.Addr]error{host("a"): test.write}[to] })
			wiretest.ErrorIs(t, w.server.Send(w.server.Players()[0], frame.Data{}), test.send)
			wiretest.ErrorIs(t, w.server.Broadcast(frame.Data{}), test.broadcast)
			wiretest.Equal(t, 1, len(drained(b.Drain())))
			wiretest.Equal(t, 2, w.server.Stats().WriteErrors)
		})
	}
}

func TestKickAndClose(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		a, b := w.join("a"), w.join("b")
		w.join("c")
		players := w.server.Players()
		for _, drain := range []func(func(Event, error) bool){a.Drain(), b.Drain(), w.server.Drain()} {
			drained(drain)
		}
		wiretest.NoError(t, w.server.Kick(players[0]))
		wiretest.NoError(t, w.server.Close())
		wiretest.NoError(t, w.server.Close())

		wiretest.Equal(t, "session: the server ended the session (kicked)", drained(a.Drain())[2])
		wiretest.Equal(t, []string{
			`player 0 "a" at server left: kicked`,
			`player 2 "c" at server left: closed`,
			"session: the server ended the session (closed)",
		}, drained(b.Drain()))
		wiretest.ErrorIs(t, b.Send(frame.Data{}), ErrDropped)
		wiretest.Equal(t, []string{
			`player 0 "a" at a left: kicked`, `player 1 "b" at b left: closed`, `player 2 "c" at c left: closed`, closedLine,
		}, drained(w.server.Drain()))

		_, err := w.server.Receive(t.Context())
		for _, err := range []error{err, w.server.Send(players[1], frame.Data{}), w.server.Broadcast(frame.Data{}), w.server.Kick(players[1])} {
			wiretest.ErrorIs(t, err, net.ErrClosed)
		}
		wiretest.Equal(t, 0, len(w.server.Players())+len(b.Players()))
	})
}

func TestConfigLimits(t *testing.T) {
	wiretest.Equal(t, Config{5 * time.Second, 3, 128, 65507, 4 << 20, 8 << 10, 1000, 4000, 16, 4 << 10, 32 << 20, nil}, must(Config{}.complete()))
	_ = map[Config]bool{} // programs may compare Configs, so no field can be a function
	for _, cfg := range []Config{{time.Millisecond, 1, 1, 259, 1, 1, 1, 1, 1, 1, 1, nil}, {24 * time.Hour, 255, 128, 65507, 1 << 30, 2, 3, 4, 5, 6, 7, nil}} {
		wiretest.Equal(t, cfg, must(cfg.complete()))
	}
	for want, cfg := range map[string]Config{
		"ProbeInterval of 5ns is outside 1ms to 24h0m0s": {ProbeInterval: 5},
		"MaxMissed of 256 is outside 1 to 255":           {MaxMissed: 256},
		"MaxPlayers of 129 is outside 1 to 128":          {MaxPlayers: 129},
		"MaxDatagram of 258 is outside 259 to 65507":     {MaxDatagram: 258},
		"MaxQueue of -1 is outside 1 to":                 {MaxQueue: -1},
	} {
		server, client := new(network).listen("server"), new(network).listen("a")
		_, serverErr := NewServer(server, cfg)
		_, clientErr := Join(t.Context(), client, host("server"), "a", cfg)
		if strings.Count(fmt.Sprint(serverErr, clientErr), want) != 2 || !server.isClosed() || !client.isClosed() {
			t.Errorf("got %v and %v, want %s and closed conns", serverErr, clientErr, want)
		}
	}
}

func TestNames(t *testing.T) {
	wiretest.Equal(t, "0 received left 4 replaced unlisted 7", fmt.Sprint(Kind(0), Received, Left, Left+1, Replaced, Unlisted, Unlisted+1))
}
