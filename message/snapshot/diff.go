package snapshot

import (
	"encoding/binary"
	"math/bits"
)

// An edit is one step of a patch. It copies keep bytes from the old blob, and adds the bytes of
// insert. Those take the place of as many old bytes, and seek more.
type edit struct {
	keep   int
	insert []byte
	seek   int
}

// differ finds the edits that turn one blob into another, in time that is linear in their
// lengths. Its choices only affect the size of the patch.
//
// Most changes overwrite a few bytes, so it walks the two blobs side by side. When they stop
// matching because bytes came or went, it finds its place again as LZ77 does, by a hash table.
type differ struct {
	before, after []byte
	// The two differ only between their common prefix and their common suffix.
	start, beforeEnd, afterEnd int

	places []int32 // by the hash of some bytes, where before has them; empty until it is needed
	edits  []edit
}

const (
	// leastKept is the shortest run that costs less to keep than to send.
	leastKept = 2
	// leastSought is the same for a run that takes a seek.
	leastSought = 4
	hashedBytes = 8
	maxHashBits = 18
	// lookAhead is how many bytes are compared to choose between two places.
	lookAhead = 24
)

// diff returns the edits, which are valid until the next call. All that follows the last is kept.
func (d *differ) diff(before, after []byte) []edit {
	d.before = before
	d.after = after
	d.start = commonPrefix(before, after)
	suffix := commonSuffix(before[d.start:], after[d.start:])
	d.beforeEnd = len(before) - suffix
	d.afterEnd = len(after) - suffix
	d.places = d.places[:0]
	d.edits = d.edits[:0]

	from := d.start
	to := d.start
	keep := d.start
	for to < d.afterEnd || suffix > 0 && from != d.beforeEnd {
		nextFrom, nextTo := d.nextMatch(from, to)
		insert := after[to:nextTo]
		d.edits = append(d.edits, edit{keep, insert, nextFrom - from - len(insert)})
		keep = commonPrefix(before[nextFrom:], after[nextTo:d.afterEnd])
		from = nextFrom + keep
		to = nextTo + keep
	}
	return d.edits
}

// nextMatch returns where the next run worth keeping starts in each blob, or else the common suffix.
func (d *differ) nextMatch(from, to int) (nextFrom, nextTo int) {
	// The longer nothing matches, the longer the steps, so that unrelated blobs take little time.
	for at := to; at < d.afterEnd; at += 1 + (at-to)/32 {
		inStep := from + at - to
		best := inStep
		if d.afterEnd-at >= leastSought {
			best = d.bestPlace(inStep, at)
		}
		if d.matches(best, at, leastKept) {
			return best, at
		}
	}
	return d.beforeEnd, d.afterEnd
}

// bestPlace returns the place in before that is most like after at to. It leaves inStep only
// for a clear gain. The places next to inStep are those of a varint that has grown or shrunk.
func (d *differ) bestPlace(inStep, to int) int {
	best := inStep
	for _, from := range [...]int{inStep - 1, inStep + 1, d.lookUp(to)} {
		if d.matches(from, to, leastSought) && d.likeness(from, to) >= d.likeness(best, to)+leastSought {
			best = from
		}
	}
	return best
}

// matches reports whether the blobs have the same n bytes at those places.
func (d *differ) matches(from, to, n int) bool {
	return from >= 0 && from+n <= len(d.before) && to+n <= len(d.after) && string(d.before[from:from+n]) == string(d.after[to:to+n])
}

// likeness counts the equal bytes among the next few.
func (d *differ) likeness(from, to int) (equal int) {
	for i := range min(lookAhead, len(d.before)-from, len(d.after)-to) {
		if d.before[from+i] == d.after[to+i] {
			equal++
		}
	}
	return equal
}

// lookUp returns a place in before that may have the bytes of after at to, or -1.
func (d *differ) lookUp(to int) int {
	if d.afterEnd-to < hashedBytes {
		return -1
	}
	if len(d.places) == 0 {
		d.index()
	}
	return int(*d.placeOf(d.after[to:]))
}

func (d *differ) index() {
	length := d.beforeEnd - d.start
	d.places = resized(d.places, 1<<min(bits.Len(uint(length)), maxHashBits))
	clear(d.places)
	for at := d.beforeEnd - hashedBytes; at >= d.start; at -= 1 + length>>maxHashBits {
		*d.placeOf(d.before[at:]) = int32(at)
	}
}

// placeOf returns the entry of d.places for the bytes at the start of b, by Fibonacci hashing.
func (d *differ) placeOf(b []byte) *int32 {
	index, _ := bits.Mul64(binary.LittleEndian.Uint64(b)*0x9e3779b97f4a7c15, uint64(len(d.places)))
	return &d.places[index]
}

func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
