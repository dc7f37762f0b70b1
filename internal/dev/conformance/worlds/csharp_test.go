//go:build interop

package worlds

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// The C# replica has tests of what Go has not, such as its garbage and the identity of
// its objects. They have no encoder, so they read their snapshots from files written here.
func TestCSharpReplica(t *testing.T) {
	const root, tests = "../../../../", "../../../../internal/clients/csharp/test/"
	dir := t.TempDir()
	saveWaves(t, dir)
	saveExtremes(t, dir)
	for _, runtime := range []string{"dotnet", "mono"} {
		t.Run(runtime, func(t *testing.T) {
			program := filepath.Join(dir, runtime)
			for _, cmd := range []*exec.Cmd{
				exec.Command("bash", root+".ci/csc", runtime, program, "generated/*.cs", tests+"Unit/Harness.cs", tests+"Replica/*.cs"),
				exec.Command(program),
			} {
				cmd.Env = append(os.Environ(), "TRACES="+dir)
				if said, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, said)
				}
			}
		})
	}
}

// saveTrace writes a line for the snapshot of each tick, whose acknowledgement comes three ticks later.
func saveTrace[T any, P snapshot.Declared[T]](t *testing.T, dir, name string, ticks int, fill func(world *T, tick int)) {
	states := make([]T, ticks)
	for tick := range states {
		fill(&states[tick], tick)
	}
	snapshots, err := traces.Snapshots[T, P](states, 3)
	wiretest.NoError(t, err)
	var lines []byte
	for _, data := range snapshots {
		lines = append(base64.StdEncoding.AppendEncode(lines, data), '\n')
	}
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, name), lines, 0o600))
}

// present returns which of n entities are there at a tick. The first two always are. Each
// of the others leaves now and then, and the upper half arrive and leave as a wave.
func present(n, tick int) (ids []int) {
	for id := range n {
		if id < 2 || (id+tick)%10 > 1 && (id < n/2 || tick%50 < 20) {
			ids = append(ids, id)
		}
	}
	return ids
}

func saveWaves(t *testing.T, dir string) {
	const ticks = 700
	saveTrace(t, dir, "Simple", ticks, func(w *Simple, tick int) {
		for _, id := range present(150, tick) {
			w.Units = append(w.Units, Unit{ID: uint16(id), X: float32(id * tick), Name: fmt.Sprint("é", id)})
		}
	})
	saveTrace(t, dir, "Keys", ticks, func(w *Keys, tick int) {
		w.Map, w.WideMap, w.Optional, w.Names = map[int16]Vec{}, map[uint64]bool{}, map[uint8]*Vec{}, map[int]string{}
		for _, id := range present(60, tick) {
			at := Vec{X: float32(tick), Y: float32(id)}
			w.Wide = append(w.Wide, Keyed[int64]{ID: int64(id-9) << 40, Value: uint8(tick)})
			w.Pointers = append(w.Pointers, &Keyed[uint32]{ID: uint32(100*(tick/30) + id)})
			w.Embedded = append(w.Embedded, Monster{Base: Base{ID: uint32(id), Pos: at}})
			w.Map[int16(-id)], w.WideMap[uint64(id)<<58], w.Optional[uint8(id)], w.Names[id] = at, tick%2 == 0, &at, fmt.Sprint(id)
		}
	})
	saveTrace(t, dir, "Nested", ticks, func(w *Nested, tick int) {
		for _, id := range present(8, tick) {
			team := Team{ID: int64(id - 3), Flag: &Vec{X: float32(tick)}}
			for _, id := range present(6, tick) {
				player := Player{ID: int8(id - 2), Items: map[uint16]Item{}}
				for _, id := range present(3, tick) {
					player.Items[uint16(9-id)] = Item{Count: uint8(tick)}
				}
				team.Players = append(team.Players, player)
			}
			w.Teams = append(w.Teams, team)
		}
	})
	saveTrace(t, dir, "Blobs", ticks, func(w *Blobs, tick int) {
		for _, id := range present(20, tick) {
			step := (tick + id) / 2
			w.Rows = append(w.Rows, Texts{
				ID: uint8(id), Fixed: fmt.Sprint(id), Bytes: make([]byte, step%5), Hash: [65]byte{byte(step)},
				Path: make([]Vec, step%3), Scores: map[string]int16{"kills": int16(step)}, Action: Walk{To: Vec{X: float32(step)}},
			})
		}
	})
	saveTrace(t, dir, "Grown", ticks, func(w *Grown, tick int) {
		for _, id := range present(30, tick) {
			at := GrownPoint{X: int16(id), Y: int16(tick)}
			w.Shots = append(w.Shots, GrownShip{ID: uint16(id), Pos: at, Route: []GrownPoint{at, at}})
		}
	})
	d := dice{rand.New(rand.NewPCG(1, 2))}
	saveTrace(t, dir, "Lists", ticks, func(w *Lists, tick int) {
		for _, id := range present(150, tick) {
			stop := Stop{At: GrownPoint{int16(d.Uint32()), int16(d.Uint32())}, Seen: []GrownPoint{{Y: int16(d.Uint32())}}}
			w.Rows = append(w.Rows, ListRow{ID: uint8(id), Route: []Stop{stop}})
		}
	})
}

func saveExtremes(t *testing.T, dir string) {
	saveTrace(t, dir, "12 MiB of text", 1, func(w *Blobs, _ int) { w.Own.String = strings.Repeat("x", 12<<20) })
	saveTrace(t, dir, "large and then empty", 2, func(w *Keys, tick int) {
		for id := range 100_000 * (1 - tick) {
			w.Embedded = append(w.Embedded, Monster{Base: Base{ID: uint32(id)}})
		}
	})
	saveTrace(t, dir, "the last row leaves with a long text", 81, func(w *Blobs, tick int) {
		for id := range 80 - tick {
			if w.Rows = append(w.Rows, Texts{ID: uint8(id)}); id == 79-tick {
				w.Rows[id].String = strings.Repeat("x", 128<<10)
			}
		}
	})
	saveTrace(t, dir, "250,000 teams", 1, func(w *Nested, _ int) {
		for id := range int64(250_000) {
			w.Teams = append(w.Teams, Team{ID: id})
		}
	})
}
