package pool_test

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/pool"
)

func TestScratchKeepsItsGrowthUnlessHuge(t *testing.T) {
	for size, kept := range map[int]int{100: 100, 1 << 20: 1 << 20, 1<<20 + 1: 0} {
		scratch := new([]byte)
		pool.PutScratch(scratch, make([]byte, size))
		wiretest.Equal(t, kept, cap(*scratch))
		wiretest.Equal(t, 0, len(*pool.GetScratch()))
	}
}
