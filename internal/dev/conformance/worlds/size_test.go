package worlds

import (
	"math/rand/v2"
	"testing"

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
