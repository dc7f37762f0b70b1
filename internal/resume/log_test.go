package resume

import (
	"bytes"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var properties = wiretest.Properties{
	"the log holds what is unconfirmed, also when its count wraps": func(t *rapid.T) {
		log := sendLog{start: math.MaxUint32 - rapid.Uint32Range(0, 100_000).Draw(t, "before the wrap")}
		var want []byte
		for step := range uint64(20) {
			added := wiretest.Noise(step, rapid.IntRange(0, 100_000).Draw(t, "added"))
			log.add(added)
			want = append(want, added...)

			wiretest.Equal(t, false, log.confirm(log.start-1) || log.confirm(log.end()+1))
			confirmed := rapid.IntRange(0, len(want)).Draw(t, "confirmed")
			wiretest.Equal(t, true, log.confirm(log.start+uint32(confirmed)))
			want = want[confirmed:]

			from := rapid.IntRange(0, len(want)).Draw(t, "from")
			got := make([]byte, log.len-from)
			log.read(got, log.start+uint32(from))
			wiretest.Equal(t, true, bytes.Equal(want[from:], got))
		}
		log.confirm(log.end())
		wiretest.Equal(t, 0, log.memory)
	},
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }
