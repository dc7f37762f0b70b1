package worlds

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message/wiregen/internal/model"
)

// properties has the law over a lossy link, for each pairing. Rapid favours small
// choices, which would leave most worlds nearly empty, so it picks only a seed and a length.
var properties = func() wiretest.Properties {
	all := wiretest.Properties{}
	for _, p := range pairings() {
		all[p.String()] = func(t *rapid.T) {
			d := model.Seeded(rapid.Uint64().Draw(t, "seed") ^ rapid.Uint64().Draw(t, "more seed")<<20)
			newGame(t, p, d).play(rapid.IntRange(1, 20).Draw(t, "ticks"), 3)
		}
	}
	return all
}()

func TestLaw(t *testing.T) { properties.Check(t) }
func FuzzLaw(f *testing.F) { properties.Fuzz(f) }
