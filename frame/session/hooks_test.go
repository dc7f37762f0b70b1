package session

import (
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func say(t *testing.T, c *Client, to frame.ID, bodies ...string) {
	t.Helper()
	for _, body := range bodies {
		wiretest.NoError(t, c.Send(frame.Text{From: c.Self().ID, To: to, Body: body}))
	}
}

// slowHooks take a second over any name or text that starts with "slow".
var slowHooks = &Hooks{
	AllowLogin: func(_ *Server, name string, _ net.Addr) bool { return dawdle(name) },
	AllowText:  func(_ *Server, _ Player, text frame.Text) bool { return dawdle(text.Body) },
}

func dawdle(s string) bool {
	if strings.HasPrefix(s, "slow") {
		time.Sleep(time.Second)
	}
	return true
}

func TestNobodyHearsOfWhatAHookRefuses(t *testing.T) {
	hooks := &Hooks{
		AllowLogin: func(_ *Server, name string, addr net.Addr) bool { return name != "banned" && addr != host("bad") },
		AllowText:  func(_ *Server, from Player, _ frame.Text) bool { return from.Name != "muted" },
	}
	simulate(t, Config{Hooks: hooks}, func(t *testing.T, w *world) {
		a, muted := w.join("a"), w.join("muted")
		drained(a.Drain())
		drained(w.server.Drain())
		for addr, name := range map[host]string{"good": "banned", "bad": "fine"} {
			_, err := Join(t.Context(), w.listen(addr), host("server"), name, Config{})
			wiretest.ErrorIs(t, err, ErrRefused)
		}
		say(t, muted, frame.Everyone, "x")
		say(t, muted, 0, "x")
		say(t, a, frame.Everyone, "y")
		time.Sleep(time.Minute) // a muted player's probes still come back
		wiretest.Equal(t, []string{`player 0 "a" at server: text from 0 to everyone: "y"`}, drained(a.Drain()))
		wiretest.Equal(t, []string{`player 0 "a" at a: text from 0 to everyone: "y"`}, drained(w.server.Drain()))
		wiretest.Equal(t, []uint64{2, 2}, []uint64{w.server.Stats().Refused, w.server.Stats().Vetoed})

		// A refused change of name leaves the session as it is.
		w.inject(host("a"), frame.Login{Name: "banned"})
		wiretest.Equal(t, nil, drained(w.server.Drain()))
	})
}

func TestAHookMayCallTheServer(t *testing.T) {
	hooks := &Hooks{AllowText: func(s *Server, from Player, text frame.Text) bool {
		s.Send(from, frame.Raw{Code: 2, Payload: make([]byte, len(s.Players())+int(s.Stats().Vetoed))})
		if text.Body == "kick" {
			s.Kick(from)
		} else {
			s.Close()
		}
		return true
	}}
	simulate(t, Config{Hooks: hooks}, func(t *testing.T, w *world) {
		a, b := w.join("a"), w.join("b")
		say(t, a, frame.Everyone, "kick")
		wiretest.Equal(t, `player -1 "" at server: raw type 2 of 2 bytes`, drained(a.Drain())[1])
		say(t, b, frame.Everyone, "close")
		wiretest.Equal(t, []string{`player 0 "a" at a left: kicked`, `player 1 "b" at b left: closed`, closedLine}, drained(w.server.Drain())[2:])
		wiretest.Equal(t, 2, w.server.Stats().Vetoed)
	})
}

func TestASlowHookDelaysOnlyItsPlayer(t *testing.T) {
	simulate(t, Config{Hooks: slowHooks}, func(t *testing.T, w *world) {
		w.inject(host("s"), frame.Login{Name: "slow"}, frame.Login{Name: "slow"}, frame.Login{Name: "other"})
		a, b := w.join("a"), w.join("b")
		time.Sleep(time.Millisecond)
		say(t, a, 1, "slow", "last words")
		wiretest.NoError(t, a.Close())
		w.inject(host("a"), frame.Data{}) // too late
		say(t, b, 0, "quick")
		wiretest.Equal(t, []string{`player 0 "a" at a joined`, `player 1 "b" at b joined`, `player 1 "b" at b: text from 1 to 0: "quick"`}, drained(w.server.Drain()))
		time.Sleep(time.Second)
		wiretest.Equal(t, []string{
			`player 2 "slow" at s joined`,
			`player 0 "a" at a: text from 0 to 1: "slow"`,
			`player 0 "a" at a: text from 0 to 1: "last words"`,
			`player 0 "a" at a left: logged out`,
		}, drained(w.server.Drain()))
		wiretest.Equal(t, Stats{Read: 10, Ignored: 1, Overflow: 1}, w.server.Stats())
	})
}

func TestALateAnswerMeetsTheRoomAsItIsThen(t *testing.T) {
	simulate(t, Config{Hooks: slowHooks, MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server.rules.free = w.server.rules.free[:2] // so that an ID is used again at once
		a := w.join("a")
		w.inject(host("s"), frame.Login{Name: "slow"})
		b := w.join("b")
		say(t, a, 1, "slow secret")
		drained(b.Drain())
		b.Close()
		c := w.join("c")
		time.Sleep(time.Second)
		wiretest.Equal(t, []string{`player 0 "a" at server joined`}, drained(c.Drain()))
		wiretest.Equal(t, `[player 0 "a" player 1 "c"] 1`, fmt.Sprint(w.server.Players(), w.server.Stats().Refused))
	})
}

func TestWorkForAStuckHookIsBounded(t *testing.T) {
	simulate(t, Config{Hooks: slowHooks, MaxHeld: 128 << 10}, func(t *testing.T, w *world) {
		a := w.join("a")
		for i := range 10 {
			say(t, a, 0, "slow")                                     // 1 KiB holds three
			w.inject(host(fmt.Sprint(i)), frame.Login{Name: "slow"}) // 128 KiB hold four
		}
		wiretest.Equal(t, 7+6, w.server.Stats().Overflow)

		time.Sleep(3500 * time.Millisecond) // the hook catches up, and there is room again
		say(t, a, 0, "slow", "slow", "slow")
		w.inject(host("next"), frame.Login{Name: "slow"})
		wiretest.Equal(t, 7+6, w.server.Stats().Overflow)

		start := time.Now()
		w.server.Close()
		wiretest.Equal(t, 0, time.Since(start))
		time.Sleep(time.Second)
		wiretest.Equal(t, nil, w.server.Players())
	})
}

func TestAHookThatPanicsSaysNo(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged) // where slog writes by default
	defer log.SetOutput(os.Stderr)
	hooks := &Hooks{AllowLogin: func(_ *Server, name string, _ net.Addr) bool {
		switch name {
		case "panic":
			panic("no database")
		case "exit":
			runtime.Goexit()
		}
		return true
	}}
	simulate(t, Config{Hooks: hooks}, func(t *testing.T, w *world) {
		for _, name := range []string{"panic", "exit"} {
			_, err := Join(t.Context(), w.listen("b"), host("server"), name, Config{})
			wiretest.ErrorIs(t, err, ErrRefused)
		}
		w.join("a")
	})
	if got := logged.String(); !strings.Contains(got, "no database") || !strings.Contains(got, "hooks_test.go") {
		t.Fatalf("the log has no panic with its stack: %q", got)
	}
}
