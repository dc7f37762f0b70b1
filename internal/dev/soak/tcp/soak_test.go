package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

func small() config {
	return config{conns: len(roles), duration: 100 * time.Millisecond, tick: 10 * time.Millisecond, grace: 20 * time.Second,
		send: (*stream.Conn).Send, echo: peer.Send[Numbered], run: runPairs}
}

func TestSmallSoak(t *testing.T) {
	r, err := soak(small())
	var report strings.Builder
	r.print(&report)
	t.Log(report.String())
	wiretest.NoError(t, err)
	wiretest.Equal(t, [3]int64{44, 2, 4}, [3]int64{r.healthy.Load(), r.dropped.Load(), r.broken.Load()})
	wiretest.Equal(t, true, r.messages.Load() > 44*19*burst && r.splits.Load() > 0 && r.timeoutsInside.Load() > 0)
}

// Sequence 99 is what the server sends on the last connection, a plain one.
func TestSoakCatchesSabotage(t *testing.T) {
	for _, c := range []struct {
		name, want string
		number     uint8
		instead    func(*stream.Conn, message.Message) error
	}{
		{"lost", "in place of 4", 4, func(*stream.Conn, message.Message) error { return nil }},
		{"last lost", "5 of 6 messages", 5, func(*stream.Conn, message.Message) error { return nil }},
		{"repeated", "in place of 5", 4, func(c *stream.Conn, m message.Message) error { return errors.Join(c.Send(m), c.Send(m)) }},
		{"corrupted", "message 4 is corrupt", 4, func(c *stream.Conn, m message.Message) error {
			m.Content[len(m.Content)-1] ^= 1
			return c.Send(m)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := small()
			config.duration = 2 * config.tick
			config.send = func(conn *stream.Conn, m message.Message) error {
				if len(m.Content) > 0 && m.Content[4] == 99 && m.Flag == c.number {
					return c.instead(conn, m)
				}
				return conn.Send(m)
			}
			r := new(result)
			if err := runPairs(config, r); !strings.Contains(fmt.Sprint(err), c.want) || r.failed.Load() != 1 {
				t.Fatalf("%d failed, with %v; want one with %q", r.failed.Load(), err, c.want)
			}
		})
	}
}

func TestSmallSoakOfPlayers(t *testing.T) {
	c := small()
	c.conns, c.run = 48, runPlayers
	r, err := soak(c)
	wiretest.NoError(t, err)
	wiretest.Equal(t, [3]int64{36, 12, 2 * 48 * 10 * burst}, [3]int64{r.healthy.Load(), r.broken.Load(), r.messages.Load()})
}

func TestSoakOfPlayersCatchesALostEcho(t *testing.T) {
	c := small()
	c.conns, c.echo = 2, func(to peer.Link, n Numbered) error {
		if n.Flag == burst-1 {
			return nil
		}
		return peer.Send(to, n)
	}
	if err := runPlayers(c, new(result)); !strings.Contains(fmt.Sprint(err), "came back") {
		t.Fatal(err)
	}
}

// How long the players take depends on the machine's speed, so only the command judges it.
func TestSmallSoakOfAnOutage(t *testing.T) {
	c := small()
	c.conns, c.window, c.run = 48, time.Minute, runOutage
	r, err := soak(c)
	wiretest.NoError(t, err)
	wiretest.Equal(t, [2]int64{48, 2 * 48 * 10 * burst}, [2]int64{r.healthy.Load(), r.messages.Load()})
	wiretest.Equal(t, true, r.redials >= 48)
}

func TestSoakOfAnOutageCatchesPlayersWhoLeave(t *testing.T) {
	c := small() // it has no window
	c.conns = 2
	if err := runOutage(c, new(result)); !errors.Is(err, peer.ErrLost) {
		t.Fatal(err)
	}
}

func TestLeaksAreNoticed(t *testing.T) {
	start := measure()
	start.heap += 256 << 10
	kept := make([]byte, 8<<20)
	wiretest.Equal(t, true, measure().heap > start.heap)
	runtime.KeepAlive(kept)
	wiretest.Equal(t, true, settle(start, 5*time.Second).within(start))

	for range start.goroutines + 1 {
		go func() { <-t.Context().Done() }()
	}
	wiretest.Equal(t, false, settle(start, 0).within(start))
}
