package wire_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Generated code relies on Fits alone to keep its counts and its size in range.
func TestTheLargestContentThatFitsCanBeReadBack(t *testing.T) {
	largest := func(dst []byte) (size int64) {
		for bit := int64(1) << 40; bit > 0; bit >>= 1 {
			if wire.Fits(dst, size+bit) {
				size += bit
			}
		}
		return size
	}
	dst := make([]byte, 9)
	if size := largest(dst); size > int64(math.MaxInt-len(dst)) {
		t.Fatalf("%d bytes after dst overflow its length", size)
	}

	// A Reader accepts that size as a count, and only then finds the bytes missing.
	// It refuses a count just above, so Fits refuses nothing without need.
	for count, want := range map[int64]error{largest(nil): message.ErrTruncated, largest(nil) + 2: message.ErrMalformed} {
		r := message.NewReader(binary.AppendUvarint(nil, uint64(count)))
		r.ReadString()
		wiretest.Fails(t, r.Err(), want)
	}
}
