package worlds

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

func TestEveryWorldAtRestIsUnder8Bytes(t *testing.T) {
	for _, w := range worlds {
		for _, lag := range []int{1, 6, 62} {
			source, state := w.newSource(), publishable(w.Type, model.Seeded(3).Value(w.Type))
			var viewer snapshot.Viewer
			for tick := 1; tick < 70; tick++ {
				wiretest.NoError(t, source.publish(state))
				viewer.Ack(uint32(tick - lag))
				if size := len(source.append(nil, &viewer)); tick > lag && size >= 8 {
					t.Fatalf("%s at lag %d takes %d bytes", w.Name, lag, size)
				}
			}
		}
	}
}

// checkBound sends each state, and checks that no snapshot passes its ordinary message by
// more than the header. It returns how many were plain snapshots.
func checkBound(t *testing.T, w world, next func() model.Value) (plain int) {
	t.Helper()
	source, replica := w.newSource(), w.newReplica()
	var viewer snapshot.Viewer
	for tick := range 8 {
		state := publishable(w.Type, next())
		wiretest.NoError(t, source.publish(state))
		data := source.append(nil, &viewer)
		// asPlain adds 3 bytes to the message at the first tick, and 2 after that.
		if limit := w.asPlain(t, data, state); len(data) > len(limit) {
			t.Fatalf("tick %d takes %d bytes, and its message with a header %d", tick, len(data), len(limit))
		} else if data[0] >= 0x80 || data[2] == 0xc0 {
			wiretest.Equal(t, limit, data)
			plain++
		}
		seq, err := replica.apply(data)
		wiretest.NoError(t, err)
		if got, want := w.ValueOf(replica.value), (pairing{w, w}).expected(t, state); !got.Equal(want) {
			t.Fatalf("after %x\n got %s\nwant %s", data, w.Format(got), w.Format(want))
		}
		viewer.Ack(seq)
	}
	return plain
}

// The model favours the edges of each type, so these values are as uneven as they are random.
func TestNoWorldCostsMoreThanItsMessage(t *testing.T) {
	for _, w := range worlds {
		t.Run(w.Name, func(t *testing.T) {
			d := model.Seeded(1)
			for range 4 {
				checkBound(t, w, func() model.Value { return d.Value(w.Type) })
			}
		})
	}
}

func TestSmallRandomValuesCostNoMoreThanTheirMessage(t *testing.T) {
	for name, build := range map[string]func(dice, int) model.Codec{"Unions": dice.unions, "Sparse": dice.sparse, "Lists": dice.lists} {
		for _, entities := range []int{0, 1, 3, 20, 200} {
			t.Run(fmt.Sprint(name, " of ", entities), func(t *testing.T) {
				w, d := worldNamed(name), dice{rand.New(rand.NewPCG(1, 2))}
				if plain := checkBound(t, w, func() model.Value { return w.ValueOf(build(d, entities)) }); plain == 0 && entities >= 20 {
					t.Error("no snapshot was plain, so these values no longer test that")
				}
			})
		}
	}
}

// dice makes worlds of small random values.
type dice struct{ *rand.Rand }

func (d dice) byte() uint8 { return uint8(d.Uint32()) }

func maybe[T any](d dice, v T) *T { return []*T{nil, &v}[d.IntN(2)] }

func several[T any](n int, one func() T) (all []T) {
	for range n {
		all = append(all, one())
	}
	return all
}

func (d dice) unions(n int) model.Codec {
	effect := func() Effect { return []Effect{nil, Stun{}, Heal{d.byte()}, Heal{d.byte()}}[d.IntN(4)] }
	return &Unions{several(n, func() UnionRow {
		return UnionRow{uint16(d.Uint32()), [8]Effect(several(8, effect)), []int8{int8(d.byte())}}
	})}
}

func (d dice) sparse(n int) model.Codec {
	key := func() KeyOnly { return KeyOnly{d.byte()} }
	row := func() SparseRow {
		row := SparseRow{
			Items: map[uint8]uint8{d.byte(): d.byte()}, ID: d.Uint64(), Outer: maybe(d, Outer{d.IntN(2) == 0, maybe(d, [12]byte(several(12, d.byte)))}),
			Score: d.Int64N(128) - 64, Debt: d.Int64N(128) - 4, Seen: time.UnixMicro(d.Int64N(128)),
		}
		for i := range row.Grid {
			row.Grid[i] = [2]uint8{d.byte(), d.byte()}
		}
		return row
	}
	own := worldNamed("Numbers")
	numbers := own.New(model.Seeded(d.Uint64()).Value(own.Type)).(*Numbers)
	return &Sparse{several(n, row), several(n, key), numbers.Own, []*KeyOnly{{d.byte()}}}
}

func (d dice) lists(n int) model.Codec {
	point := func() GrownPoint { return GrownPoint{int16(d.Uint32()), int16(d.Uint32())} }
	stop := func() Stop { return Stop{point(), maybe(d, d.byte()), maybe(d, point()), several(d.IntN(2), point)} }
	row := func() ListRow {
		return ListRow{d.byte(), several(d.IntN(3), stop), stop(), map[string][2]*GrownPoint{"a": {maybe(d, point())}}, several(d.IntN(3), d.Uint32)}
	}
	return &Lists{
		Rows: several(n, row), Flag: d.IntN(2) == 0, Count: maybe(d, d.Int64N(2)), Title: maybe(d, "ab"[d.IntN(3):]), Data: several(d.IntN(3), d.byte),
		Color: [3]byte(several(3, d.byte)), Hash: [65]byte{d.byte() & 1}, Start: stop(), Notes: make([]string, d.IntN(3)),
	}
}
