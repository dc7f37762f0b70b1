package main

import (
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/tunnel"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// A system that allows no network namespace fails these tests, so that CI cannot skip them unseen.
func TestMain(m *testing.M) {
	check(tunnel.Isolate())
	m.Run()
}

// Only the least ages are checked, since a busy machine can add any amount.
func TestRealTCPGoesThroughThePath(t *testing.T) {
	g := calmShooter().cutTo(2 * time.Second)
	all := []scenario{{game: g, path: clearPath(160)}, {game: g, path: narrowPath(100, 0.05)}}
	wiretest.NoError(t, playAll(all))
	for _, s := range all {
		for _, r := range []result{s.ours, s.byHand} {
			between(t, "median age", r.age.median, s.path.RoundTrip/2, patience)
			for _, c := range []cost{r.down, r.up} {
				between(t, "stream bytes", c.stream, 10, 500)
				between(t, "other bytes in a packet", (c.ip-c.stream)/c.packets, netpath.HeaderSize-1, 500)
			}
		}
		virtual := mustPlay(t, g, byHand, s.path)
		wiretest.Equal(t, virtual.down.stream, s.byHand.down.stream)
	}
	var tables strings.Builder
	printTables(&tables, all)
	wiretest.Equal(t, 2, strings.Count(tables.String(), "| shooter | 100ms, 256 kbit/s, 5% loss |"))
}
