package snapshot_test

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

func meanSize[T any, P snapshot.Declared[T]](t *testing.T, states []T, lag int) float64 {
	sent, err := traces.Snapshots[T, P](states, lag)
	wiretest.NoError(t, err)
	return traces.MeanSize(sent)
}

// The ceilings are 3% over what the encoder reaches, since processors may differ in the
// last bits of a trace's floats.
func TestSizesOfTheTraces(t *testing.T) {
	walk, roll, fight := traces.Walk(200, 400), traces.Roll(1000, 400), traces.Fight(200, 400)
	for lag, ceilings := range map[int][3]float64{1: {176, 697, 193}, 6: {395, 1647, 500}} {
		for i, size := range []float64{meanSize(t, walk, lag), meanSize(t, roll, lag), meanSize(t, fight, lag)} {
			if size > ceilings[i] {
				t.Errorf("%s at lag %d takes %.1f bytes a tick, want at most %v", []string{"walk", "roll", "fight"}[i], lag, size, ceilings[i])
			}
		}
	}
}

func TestWorldAtRestWithAClockIsUnder8Bytes(t *testing.T) {
	states := make([]traces.Battle, 30)
	fighters := traces.Fight(3000, 1)[0].Fighters
	for tick := range states {
		states[tick] = traces.Battle{Tick: 1e9 + uint32(tick), Fighters: fighters}
	}
	for _, lag := range []int{1, 6} {
		sent, err := traces.Snapshots(states, lag)
		wiretest.NoError(t, err)
		for _, data := range sent[lag:] {
			if len(data) >= 8 {
				t.Fatalf("%x at lag %d", data, lag)
			}
		}
	}
}
