package shapes

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	msg "github.com/gamewire/gamewire/message"
)

// budget is the most that a decoder may allocate, or a reused value keep, for an input.
func budget(content []byte) int { return 4<<20 + 32*len(content) }

var hungryFields = []string{"Cached", "Padded", "Pointers", "Table", "Meals", "Lists", "Tables", "Shelves"}

func count(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

// hungryWith returns a Hungry in which only that field has elements, given their bytes.
func hungryWith(field string, n int, elements []byte) []byte {
	before := slices.Index(hungryFields, field)
	return slices.Concat(make([]byte, before), count(n), elements, make([]byte, len(hungryFields)-before-1))
}

// hungry returns a valid Hungry whose field has n elements, each as costly as its bytes allow.
func hungry(field string, n int) []byte {
	element := map[string][]byte{
		"Cached": {7}, "Padded": {7}, "Pointers": {1, 7}, "Meals": {1, 1, 7},
		"Lists": {1, 1, 7}, "Tables": {1, 7, 7}, "Shelves": {0, 0},
	}[field]
	elements := slices.Repeat(element, n)
	for key := 0; field == "Table" && key < n; key++ {
		elements = append(binary.LittleEndian.AppendUint32(elements, uint32(key)), 7)
	}
	return hungryWith(field, n, elements)
}

func TestDecodingKeepsToTheBudget(t *testing.T) {
	for _, field := range hungryFields {
		t.Run(field, func(t *testing.T) {
			var err error
			for _, n := range []int{1000, 3000, 3700, 4100, 4600, 30_000, 300_000} {
				content, v := hungry(field, n), new(Hungry)
				if used := wiretest.AllocatedBytes(func() { err = v.UnmarshalBinary(content) }); used > budget(content) {
					t.Errorf("%d elements in %d bytes allocated %d, past the budget of %d", n, len(content), used, budget(content))
				}
				if n == 1000 {
					wiretest.NoError(t, err)
				} else if err != nil {
					wiretest.Fails(t, err, msg.ErrTooLarge)
				}
			}
			if slices.Index(hungryFields, field) <= slices.Index(hungryFields, "Meals") {
				wiretest.Fails(t, err, msg.ErrTooLarge)
			}
		})
	}
}

// Each of these values fits the budget, but they must share it.
func TestExtensionsShareTheBudget(t *testing.T) {
	const shelves, spares = 20, 3000
	list := slices.Concat(count(shelves), slices.Repeat(slices.Concat(count(spares), make([]byte, spares)), shelves))
	content := slices.Concat(hungry("Shelves", shelves), []byte{3, byte(msg.KindList)}, count(len(list)), list)
	var err error
	if used := wiretest.AllocatedBytes(func() { err = new(Hungry).UnmarshalBinary(content) }); used > budget(content) {
		t.Errorf("%d bytes of input allocated %d", len(content), used)
	}
	wiretest.Fails(t, err, msg.ErrTooLarge)
}

func TestDecodingWithinABudgetReportsItsMemory(t *testing.T) {
	const shelves, spares = 20, 3000
	list := slices.Concat(count(shelves), slices.Repeat(slices.Concat(count(spares), make([]byte, spares)), shelves))
	inExtension := slices.Concat(hungry("Shelves", shelves), []byte{3, byte(msg.KindList)}, count(len(list)), list)
	for name, c := range map[string]struct {
		content   []byte
		maxMemory int64
		fits      bool
	}{
		"past the default budget":   {hungry("Cached", 30_000), 1 << 30, true},
		"past a smaller budget":     {hungry("Cached", 1000), 1 << 16, false},
		"failing in a list":         {inExtension, 4 << 20, false},
		"failing after it has read": {append(hungry("Cached", 1000), 9), 4 << 20, false},
	} {
		t.Run(name, func(t *testing.T) {
			var memory int64
			var err error
			used := wiretest.AllocatedBytes(func() { _, memory, err = Hungry{}.WireDecodeWithin(c.content, c.maxMemory) })
			wiretest.Equal(t, c.fits, err == nil)
			const slack = 16 << 10
			if int64(used) > memory+slack || memory > 2*int64(used)+slack {
				t.Errorf("it allocated %d bytes, and reported %d", used, memory)
			}
			if memory > c.maxMemory+slack {
				t.Errorf("it took %d bytes of a budget of %d", memory, c.maxMemory)
			}
		})
	}
}

func TestCountsAreNotTrusted(t *testing.T) {
	const size = 1 << 18
	// Each of these lists claims all the bytes that are left.
	nested := slices.Concat(make([]byte, 9), count(size/2))
	for len(nested) < size {
		nested = append(nested, count(max(size-len(nested)-3, 0))...)
	}
	var err error
	if used := wiretest.AllocatedBytes(func() { err = new(Lists).UnmarshalBinary(nested) }); used > budget(nested) {
		t.Errorf("%d bytes of input allocated %d", size, used)
	}
	wiretest.Cause(t, err)

	bare := slices.Concat(make([]byte, 8), count(1<<30))
	if used := wiretest.AllocatedBytes(func() { err = new(Snapshot).UnmarshalBinary(bare) }); used > 1<<16 {
		t.Errorf("a bare count allocated %d bytes", used)
	}
	wiretest.Fails(t, err, msg.ErrTruncated)
}

// Each message fills another element. A value that kept every element's memory for
// the next decode would grow without end.
func TestReusedValuesKeepToTheBudget(t *testing.T) {
	const rounds, size = 40, 1 << 15
	full := slices.Concat(count(size), make([]byte, size))
	shelves := func(n, filled int, shelf []byte) []byte {
		return hungryWith("Shelves", n, slices.Concat(make([]byte, 2*filled), shelf, make([]byte, 2*(n-filled-1))))
	}
	items := slices.Concat(full, []byte{0})
	notes := func(i int) []byte {
		list := slices.Concat(count(rounds), make([]byte, i), full, make([]byte, rounds-i-1))
		return slices.Concat(shelves(rounds, 0, []byte{0, 0}), []byte{2, byte(msg.KindList)}, count(len(list)), list)
	}
	for name, c := range map[string]struct {
		content func(round int) []byte
		fails   bool
	}{
		"others are empty": {content: func(i int) []byte { return shelves(rounds, i, items) }},
		"the list shrinks": {content: func(i int) []byte { return shelves(rounds-i, rounds-i-1, items) }},
		"bytes": {content: func(i int) []byte {
			return shelves(rounds, i, slices.Concat([]byte{0}, count(16*size), make([]byte, 16*size)))
		}},
		"an extension": {content: notes},
		"lists of lists": {content: func(i int) []byte {
			return hungryWith("Lists", rounds-i, slices.Concat(make([]byte, rounds-i-1), full))
		}},
		"a fault at the end":  {content: func(i int) []byte { return append(shelves(rounds, i, items), 9) }, fails: true},
		"a fault right after": {content: func(i int) []byte { return shelves(rounds, rounds-i-1, slices.Concat(full, count(1<<30))) }, fails: true},
		"a fault in the items": {content: func(i int) []byte {
			return shelves(rounds, rounds-i-1, slices.Concat(full[:len(full)-1], count(1<<30)))
		}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			v, before, allowed := new(Hungry), wiretest.LiveHeap(), 0
			for i := range rounds {
				content := c.content(i)
				wiretest.Equal(t, c.fails, v.UnmarshalBinary(content) != nil)
				allowed = budget(content)
			}
			if kept := wiretest.LiveHeap() - before; kept > allowed {
				t.Errorf("the value keeps %d bytes, past the budget of %d", kept, allowed)
			}
			runtime.KeepAlive(v)
		})
	}
}

func TestASmallMessageReleasesALargeOne(t *testing.T) {
	const shelves = 40
	withBytes := func(n int) []byte {
		return hungryWith("Shelves", shelves, slices.Repeat(slices.Concat([]byte{0}, count(n), make([]byte, n)), shelves))
	}
	for _, large := range [][]byte{hungry("Shelves", 50_000), withBytes(1 << 19)} {
		for name, small := range map[string][]byte{"shorter": hungry("Shelves", 1), "thinner": withBytes(1), "blank": hungry("Shelves", 0), "bad": {9}} {
			v, before := new(Hungry), wiretest.LiveHeap()
			wiretest.NoError(t, v.UnmarshalBinary(large))
			wiretest.Equal(t, name == "bad", v.UnmarshalBinary(small) != nil)
			if kept := wiretest.LiveHeap() - before; kept > budget(small) {
				t.Errorf("after a %s message the value keeps %d bytes", name, kept)
			}
			runtime.KeepAlive(v)
			runtime.KeepAlive(large)
		}
	}
}

func TestEncodingAllocatesOnceAtMost(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each processor has a pool of its own
	for _, m := range messages {
		t.Run(m.Name, func(t *testing.T) {
			v := m.New(m.Sample())
			exact, err := v.MarshalBinary()
			wiretest.NoError(t, err)
			wiretest.Clipped(t, exact)
			// Pooled buffers change roles between calls, so it takes some to grow them all.
			for range 200 {
				v.AppendBinary(exact[:0])
			}
			wiretest.Allocs(t, 0, func() { v.AppendBinary(exact[:0]) })
			wiretest.Allocs(t, 1, func() { v.MarshalBinary() })
		})
	}
}

func TestEncodingALargeMapDoesNotAllocate(t *testing.T) {
	v := Maps{Ints: map[int]uint{}, Words: map[string]int32{}}
	for i := range 2000 {
		v.Ints[i*7919%2003-1000], v.Words[string(wiretest.Noise(uint64(i), 5))] = uint(i), int32(i)
	}
	m, buffer := modelOf(&v), wiretest.Encode(t, &v)
	wiretest.NoError(t, m.CheckEncoding(m.ValueOf(&v)))
	wiretest.Allocs(t, 0, func() { v.AppendBinary(buffer[:0]) })
}
