package worlds

import (
	"fmt"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/message/wiregen/internal/model"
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

// The model favours the edges of each type, so these values are as uneven as they are random.
func TestRandomValuesOfEveryShape(t *testing.T) {
	for _, w := range worlds {
		source := w.newSource()
		var viewer snapshot.Viewer
		var plain, ours int
		const ticks = 40
		for tick := range uint64(ticks) {
			state := publishable(w.Type, model.Seeded(tick).Value(w.Type))
			wiretest.NoError(t, source.publish(state))
			plain, ours = plain+len(wiretest.Encode(t, w.New(state))), ours+len(source.append(nil, &viewer))
			viewer.Ack(uint32(tick) + 1)
		}
		report := fmt.Sprintf("%s takes %d bytes a tick, and its plain message %d", w.Name, ours/ticks, plain/ticks)
		if t.Log(report); ours > max(plain*105/100, plain+4*ticks) {
			t.Error(report)
		}
	}
}
