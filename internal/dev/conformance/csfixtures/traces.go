package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamewire/gamewire/internal/dev/conformance/worlds"
	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message/snapshot"
)

// The C# replica has tests of what Go has not, such as its garbage and the identity of
// its objects. They have no encoder, so they read their snapshots from files written here.

// saveTrace writes a line for the snapshot of each tick, whose acknowledgement comes three ticks later.
func saveTrace[T any, P snapshot.Declared[T]](dir, name string, ticks int, fill func(world *T, tick int)) {
	states := make([]T, ticks)
	for tick := range states {
		fill(&states[tick], tick)
	}
	snapshots, err := traces.Snapshots[T, P](states, 3)
	check(err)
	var lines []byte
	for _, data := range snapshots {
		lines = append(base64.StdEncoding.AppendEncode(lines, data), '\n')
	}
	check(os.WriteFile(filepath.Join(dir, name), lines, 0o600))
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

func saveWaves(dir string) {
	const ticks = 700
	saveTrace(dir, "Simple", ticks, func(w *worlds.Simple, tick int) {
		for _, id := range present(150, tick) {
			w.Units = append(w.Units, worlds.Unit{ID: uint16(id), X: float32(id * tick), Name: fmt.Sprint("é", id)})
		}
	})
	saveTrace(dir, "Keys", ticks, func(w *worlds.Keys, tick int) {
		w.Map, w.WideMap, w.Optional, w.Names = map[int16]worlds.Vec{}, map[uint64]bool{}, map[uint8]*worlds.Vec{}, map[int]string{}
		for _, id := range present(60, tick) {
			at := worlds.Vec{X: float32(tick), Y: float32(id)}
			w.Wide = append(w.Wide, worlds.Keyed[int64]{ID: int64(id-9) << 40, Value: uint8(tick)})
			w.Pointers = append(w.Pointers, &worlds.Keyed[uint32]{ID: uint32(100*(tick/30) + id)})
			w.Embedded = append(w.Embedded, worlds.Monster{Base: worlds.Base{ID: uint32(id), Pos: at}})
			w.Map[int16(-id)], w.WideMap[uint64(id)<<58], w.Optional[uint8(id)], w.Names[id] = at, tick%2 == 0, &at, fmt.Sprint(id)
		}
	})
	saveTrace(dir, "Nested", ticks, func(w *worlds.Nested, tick int) {
		for _, id := range present(8, tick) {
			team := worlds.Team{ID: int64(id - 3), Flag: &worlds.Vec{X: float32(tick)}}
			for _, id := range present(6, tick) {
				player := worlds.Player{ID: int8(id - 2), Items: map[uint16]worlds.Item{}}
				for _, id := range present(3, tick) {
					player.Items[uint16(9-id)] = worlds.Item{Count: uint8(tick)}
				}
				team.Players = append(team.Players, player)
			}
			w.Teams = append(w.Teams, team)
		}
	})
	saveTrace(dir, "Blobs", ticks, func(w *worlds.Blobs, tick int) {
		for _, id := range present(20, tick) {
			step := (tick + id) / 2
			w.Rows = append(w.Rows, worlds.Texts{
				ID: uint8(id), Fixed: fmt.Sprint(id), Bytes: make([]byte, step%5), Hash: [65]byte{byte(step)},
				Path: make([]worlds.Vec, step%3), Scores: map[string]int16{"kills": int16(step)}, Action: worlds.Walk{To: worlds.Vec{X: float32(step)}},
			})
		}
	})
	saveTrace(dir, "ByUnion", 200, func(w *worlds.ByUnion, tick int) {
		for id := range uint32(4) {
			// The name is too long for the runtime to remember.
			c := worlds.Creature{Name: fmt.Sprintf("%0100d", id), At: worlds.Vec{X: float32(tick % 10)}}
			roles := [...]worlds.Role{worlds.Knight{Creature: c}, worlds.Beast{Creature: c}}
			w.Actors = append(w.Actors, worlds.UnionActor{ID: id, Role: roles[id%2]})
		}
	})
	saveTrace(dir, "Grown", ticks, func(w *worlds.Grown, tick int) {
		for _, id := range present(30, tick) {
			at := worlds.GrownPoint{X: int16(id), Y: int16(tick)}
			w.Shots = append(w.Shots, worlds.GrownShip{ID: uint16(id), Pos: at, Route: []worlds.GrownPoint{at, at}})
		}
	})
	d := rand.New(rand.NewPCG(1, 2))
	saveTrace(dir, "Lists", ticks, func(w *worlds.Lists, tick int) {
		for _, id := range present(150, tick) {
			stop := worlds.Stop{At: worlds.GrownPoint{X: int16(d.Uint32()), Y: int16(d.Uint32())}, Seen: []worlds.GrownPoint{{Y: int16(d.Uint32())}}}
			w.Rows = append(w.Rows, worlds.ListRow{ID: uint8(id), Route: []worlds.Stop{stop}})
		}
	})
}

func saveExtremes(dir string) {
	saveTrace(dir, "12 MiB of text", 1, func(w *worlds.Blobs, _ int) { w.Own.String = strings.Repeat("x", 12<<20) })
	saveTrace(dir, "large and then empty", 2, func(w *worlds.Keys, tick int) {
		for id := range 100_000 * (1 - tick) {
			w.Embedded = append(w.Embedded, worlds.Monster{Base: worlds.Base{ID: uint32(id)}})
		}
	})
	saveTrace(dir, "the last row leaves with a long text", 81, func(w *worlds.Blobs, tick int) {
		for id := range 80 - tick {
			w.Rows = append(w.Rows, worlds.Texts{ID: uint8(id)})
			if id == 79-tick {
				w.Rows[id].String = strings.Repeat("x", 128<<10)
			}
		}
	})
	saveTrace(dir, "250,000 teams", 1, func(w *worlds.Nested, _ int) {
		for id := range int64(250_000) {
			w.Teams = append(w.Teams, worlds.Team{ID: id})
		}
	})
}
