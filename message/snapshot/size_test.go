package snapshot_test

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// Each tick's values have nothing to do with the last's. Package worlds tries many more shapes.
func TestRandomValuesCostOnlyAHeaderMoreThanAMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, number := range map[string]func() float32{
		"in a narrow range": func() float32 { return random.Float32() - 0.5 },
		"in a wide range":   func() float32 { return (random.Float32() - 0.5) * 2e6 },
		"of any magnitude":  func() float32 { return float32(math.Ldexp(random.Float64()-0.5, random.IntN(30)-6)) },
	} {
		for _, n := range []int{1, 2, 3, 5, 20, 1000} {
			for _, randomKeys := range []bool{false, true} {
				t.Run(fmt.Sprint(n, " ", name, ", random keys ", randomKeys), func(t *testing.T) {
					states, plain := make([]traces.Battle, 20), make([][]byte, 20)
					for tick := range states {
						states[tick].Tick = random.Uint32()
						for i := range uint32(n) {
							if randomKeys {
								i = random.Uint32()&^1023 | i
							}
							states[tick].Fighters = append(states[tick].Fighters, traces.Fighter{
								ID: i, X: number(), Y: number(), Heading: uint8(random.Uint32()), Health: uint16(random.Uint32()),
								Team: uint8(random.Uint32()), Attacking: random.IntN(2) == 0, Name: string(wiretest.Noise(random.Uint64(), random.IntN(12))),
							})
						}
						plain[tick] = wiretest.Encode(t, &states[tick])
					}
					sent, err := traces.Snapshots(states, 1)
					wiretest.NoError(t, err)
					for tick, header := 0, 3; tick < len(sent); tick, header = tick+1, 2 {
						if len(sent[tick]) > len(plain[tick])+header {
							t.Fatalf("tick %d takes %d bytes, and %d as a message", tick, len(sent[tick]), len(plain[tick]))
						}
					}
				})
			}
		}
	}
}
