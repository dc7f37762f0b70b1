//go:build race

package batch_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestKeptViewsAreSpoilt(t *testing.T) {
	sizes := []int{1, 200, 30_000}
	var wire []byte
	for _, size := range slices.Concat([]int{5}, sizes) {
		wire = append(wire, wiretest.Encode(t, sized(size))...)
	}
	r := batch.NewReader(bytes.NewReader(wire))
	owned, err := r.ReadBatch()
	wiretest.NoError(t, err)
	var kept [][]byte
	for v, err := range r.Views() {
		wiretest.NoError(t, err)
		wiretest.Equal(t, sized(sizes[len(kept)]), v.Clone())
		kept = append(kept, v.At(0).Content)
	}
	for i, size := range sizes {
		wiretest.Equal(t, bytes.Repeat([]byte{0xdb}, size), kept[i])
	}
	wiretest.Equal(t, sized(5), owned)
}
