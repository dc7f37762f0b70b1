package wire_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Generated code reports a message that ends within a run of fields like this.
func ExampleShort() {
	data := []byte{7, 0, 0, 0, 1}
	r := message.NewReader(data)
	if b := r.View(6); len(b) < 6 {
		fmt.Println(wire.Short(r, data, "ID:4 Health:2", "Snapshot.Entities[]", 3))
	}
	// Output: message: Snapshot.Entities[3].Health at byte 4: needs 2 bytes but only 1 are left
}

func TestEveryShortString(t *testing.T) {
	for n := range 40 {
		s := string(wiretest.Noise(1, n))
		w := message.NewWriter([]byte("ab"))
		w.WriteString(s)
		want, _ := w.Bytes()
		for spare := range 48 {
			buf := append(make([]byte, 0, 2+spare), "ab"...)
			wiretest.Equal(t, want, wire.AppendString(buf, s))
			if rest := buf[min(len(want), cap(buf)):cap(buf)]; strings.Trim(string(rest), "\x00") != "" {
				t.Fatalf("a string of %d bytes wrote past its end", n)
			}
		}
	}
}

func TestCountSize(t *testing.T) {
	for _, n := range []int{0, 127, 128, 1<<14 - 1, 1 << 14, 1<<21 - 1, 1 << 21, 1<<28 - 1, 1 << 28, math.MaxInt32} {
		wiretest.Equal(t, int64(len(wire.AppendCount(nil, 0, n))), wire.CountSize(n))
	}
}

func TestStringsShareAllocations(t *testing.T) {
	for length, want := range map[int]float64{11: 2, 16: 3, 128: 22, 129: 64} {
		var w message.Writer
		got := make([]string, 64)
		for range got {
			w.WriteString(strings.Repeat("x", length))
		}
		data, _ := w.Bytes()
		wiretest.Allocs(t, want, func() { readAll(data, got) })
	}
}

func readAll(data []byte, into []string) error {
	var texts wire.Strings
	r := message.NewReader(data)
	for i := range into {
		if !texts.Read(r, data, &into[i]) {
			return r.Err()
		}
	}
	texts.Flush()
	return nil
}

var properties = wiretest.Properties{
	"Strings reads as a Reader does": func(t *rapid.T) {
		longest := rapid.SampledFrom([]int{2, 17, 40, 140}).Draw(t, "longest")
		want := make([]string, rapid.SampledFrom([]int{1, 2, 32, 33, 100}).Draw(t, "count"))
		var w message.Writer
		for i := range want {
			n := longest - rapid.IntRange(0, longest).Draw(t, "shorter")
			want[i] = string(wiretest.Noise(uint64(i), n))
			w.WriteString(want[i])
		}
		data, _ := w.Bytes()
		got := make([]string, len(want))
		cut := rapid.IntRange(1, len(data)).Draw(t, "cut")
		wiretest.Fails(t, readAll(data[:len(data)-cut], got), message.ErrTruncated)
		wiretest.NoError(t, readAll(data, got))
		wiretest.Scribble(data)
		wiretest.Equal(t, want, got)
	},
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

// A message.Writer takes no more either.
func TestRoom(t *testing.T) {
	wiretest.Equal(t, math.MaxInt32-1, wire.Room(nil))
	wiretest.Equal(t, min(math.MaxInt32-1, math.MaxInt-9), wire.Room(make([]byte, 9)))
}
