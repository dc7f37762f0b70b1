package shapes_test

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// fill points each field at its own index, in memory from one Block.
func fill(fields []*int64) {
	block := wire.BlockFor(fields[0])
	for i := range fields {
		*wire.NewIn(&block, 2, &fields[i]) += int64(i)
	}
}

func TestABlockGivesEachFieldItsOwnZeroValue(t *testing.T) {
	fields := make([]*int64, 1000)
	fill(fields)
	for i, p := range fields {
		wiretest.Equal(t, int64(i), *p)
	}
	wiretest.Allocs(t, 20, func() { fill(fields) })
}

func TestABlockTakesNoMoreThanTheBudgetCharges(t *testing.T) {
	const runs = 1000 // so that other allocations do not count
	for _, n := range []int{1, 3, 7, 15, 63, 127} {
		fields := make([]*int64, n)
		taken := wiretest.AllocatedBytes(func() {
			for range runs {
				fill(fields)
			}
		}) / runs
		if charged := int64(n) * budget.Allocation(8); int64(taken) > charged {
			t.Errorf("%d fields take %d bytes, but are charged %d", n, taken, charged)
		}
	}
}

func TestAMapIsWholeWhenOnlyItsStartIsEncodedEarly(t *testing.T) {
	sent := shapes.Maps{Signed: map[int16]string{}, Names: map[shapes.Name][]byte{"next": {1}}}
	for key := range int16(100) {
		sent.Signed[key] = strings.Repeat("x", 1000+int(key))
	}
	got := roundTrip(t, sent)
	wiretest.Equal(t, sent.Signed, got.Signed)
	wiretest.Equal(t, sent.Names, got.Names)
}

func TestAHugeMapIsRefusedInLittleMemory(t *testing.T) {
	huge, value := shapes.Maps{Signed: map[int16]string{}}, strings.Repeat("x", 1<<20)
	for key := range int16(2048) {
		huge.Signed[key] = value
	}
	taken := wiretest.AllocatedBytes(func() {
		_, err := huge.MarshalBinary()
		wiretest.ErrorIs(t, err, message.ErrTooLarge)
	})
	if taken > 1<<20 {
		t.Errorf("the refusal took %d bytes", taken)
	}
}
