package pool_test

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/pool"
)

func TestSizeClasses(t *testing.T) {
	below := 0
	for class := 4 << 10; class <= 4<<20; class *= 4 {
		capacity := class + 64
		wiretest.Equal(t, capacity, cap(pool.Get(below+1).B))
		wiretest.Equal(t, capacity, cap(pool.Get(capacity).B))
		wiretest.Equal(t, below, pool.RoundDown(capacity-1))
		wiretest.Equal(t, capacity, pool.RoundDown(capacity))
		below = capacity
	}
	// Past the largest class, sizes are exact.
	wiretest.Equal(t, below+1, cap(pool.Get(below+1).B))
	wiretest.Equal(t, below+1, pool.RoundDown(below+1))
}
