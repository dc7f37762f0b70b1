package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestMain(m *testing.M) {
	serveIfChild()
	os.Exit(m.Run())
}

func small() config {
	return config{honest: 3, hostile: 2, server: serverConfig{Entities: 200, Addresses: 1}, duration: 300 * time.Millisecond, patience: time.Minute}
}

// The share of ticks depends on the machine's speed, so only the command judges it.
func TestSmallSoak(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			r, err := soak(small(), k)
			wiretest.NoError(t, err)
			wiretest.NoError(t, errors.Join(r.disconnections...))
			wiretest.NoError(t, r.newcomerErr)
			wiretest.Equal(t, r.calls, r.answered)
			measuredMemory := r.server.PeakMemory >= 1<<20 && r.server.PeakInUse > 0 && r.server.PeakInUse <= r.server.PeakMemory
			if r.calls < 6 || !measuredMemory || r.server.PeakPlayers < 3 || (r.attacks > 0) != (k.play != nil) {
				t.Errorf("something was not measured: %+v", r)
			}
		})
	}
}

func TestMemoryOverTheBoundFailsTheSoak(t *testing.T) {
	var report strings.Builder
	if soakEach(small(), kinds[:1], 1<<10, &report) || !strings.Contains(report.String(), "FAIL: none: the server took") {
		t.Fatal(report.String())
	}
}

func TestEachBrokenPromiseIsAFault(t *testing.T) {
	good := result{worstShare: 0.95, calls: 4, answered: 4, server: serverUsage{PeakMemory: 8 << 20}}
	wiretest.Equal(t, nil, good.faults(8<<20))
	good.ignoreGarbage = true
	good.server.PeakInUse = 4 << 20
	wiretest.Equal(t, nil, good.faults(4<<20))
	wiretest.Equal(t, []string{"the server took 4 MiB"}, good.faults(4<<20-1))

	bad := result{worstShare: 0.94, calls: 4, answered: 3, disconnections: []error{io.EOF}, newcomerErr: io.EOF, server: serverUsage{PeakMemory: 9 << 20}}
	wiretest.Equal(t, []string{
		"an honest player got 94.0% of the ticks",
		"1 honest players were disconnected, one with: EOF",
		"3 of 4 honest calls were answered",
		"a newcomer could not play: EOF",
		"the server took 9 MiB",
	}, bad.faults(8<<20))
}

func TestTicksAreCountedByTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := match{players: []*honestPlayer{{}, {}}}
		m.players[1].snapshots.Add(1000) // these came before, and do not count
		time.AfterFunc(tick, func() {
			m.players[0].snapshots.Add(15)
			m.players[1].snapshots.Add(5)
		})
		ctx, cancel := context.WithTimeout(t.Context(), 20*tick)
		defer cancel()
		mean, worst := m.shareOfTicks(ctx)
		wiretest.Equal(t, [2]float64{0.5, 0.25}, [2]float64{mean, worst})
	})
}

// A malformed attack would be refused cheaply, and the soak would pass for no reason.
func TestAttacksAreWellFormed(t *testing.T) {
	var inventory Inventory
	wiretest.NoError(t, inventory.UnmarshalBinary(encodeBareInventory(3500)[message.HeaderLen:]))
	wiretest.Equal(t, 3500, len(inventory.Items))

	outline := message.NewReader(largeFingerprint[message.HeaderLen:]).ReadString()
	wiretest.ErrorIs(t, Protocol.Check(outline), message.ErrIncompatible)
}
