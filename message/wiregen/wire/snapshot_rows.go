package wire

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
)

// ErrUnfit is how Pack fails for a value that AppendBinary refuses too. The caller
// asks AppendBinary for the details, which keeps them out of Pack's loops.
var ErrUnfit = errors.New("the value cannot be sent")

// Packer gathers the rows of one value.
type Packer struct {
	Tables []PackedRows
	// Bytes holds the blobs.
	Bytes []byte

	maps *Encoder
}

// Maps returns the Encoder that sorts the maps that are tables.
func (p *Packer) Maps() *Encoder {
	if p.maps == nil {
		p.maps = NewEncoder()
	}
	return p.maps
}

// Release lets go of all that p has of the value, apart from its rows.
func (p *Packer) Release() {
	if p.maps != nil {
		p.maps.Release()
		p.maps = nil
	}
}

// PackedRows is the rows of one table, one after another.
type PackedRows struct {
	Words []uint32
	Blobs []Span
}

// Span is a part of [Packer.Bytes].
type Span struct{ Start, End uint32 }

// AddWords adds n zero words to a table, and returns them.
func (p *Packer) AddWords(table, n int) []uint32 { return addZeros(&p.Tables[table].Words, n) }

// AddBlobs adds n empty blobs to a table, and returns them.
func (p *Packer) AddBlobs(table, n int) []Span { return addZeros(&p.Tables[table].Blobs, n) }

func addZeros[E any](s *[]E, n int) []E {
	start := len(*s)
	*s = slices.Grow(*s, n)[:start+n]
	clear((*s)[start:])
	return (*s)[start:]
}

// Blob takes back p.Bytes with one more blob at its end, and returns that blob.
func (p *Packer) Blob(bytes []byte) Span {
	start := len(p.Bytes)
	p.Bytes = bytes
	return Span{uint32(start), uint32(len(bytes))}
}

// PutSteps stores a result of [Steps], and reports whether it can be sent.
func PutSteps(word *uint32, steps float64) bool {
	*word = uint32(int32(steps))
	return cursor.StepsFit(steps)
}

// Split returns the high and the low word of n.
func Split(n uint64) (high, low uint32) { return uint32(n >> 32), uint32(n) }

// Join undoes [Split].
func Join(high, low uint32) uint64 { return uint64(high)<<32 | uint64(low) }

// microsBefore1970 is what a row adds to a message's time. A row counts from the start of
// the year 1, so that zero words are the zero Time, as they are the zero of every other number.
const microsBefore1970 = 62_135_596_800_000_000

// SplitTime returns the words of a time that has passed [CheckTime].
func SplitTime(t time.Time) (high, low uint32) {
	return Split(uint64(t.UnixMicro() + microsBefore1970))
}

// JoinTime undoes [SplitTime].
func JoinTime(high, low uint32) time.Time {
	return time.UnixMicro(int64(Join(high, low)) - microsBefore1970).UTC()
}

// NilElement returns the error of a nil pointer in a keyed list.
func NilElement(path string, indexes ...int) error {
	return At(cursor.Faultf(cursor.ErrMalformed, "a keyed list cannot hold nil, which has no key"), 0, path, indexes...)
}

// RefusePlain is [Snapshot.Read] for a type with a table in a retired field. A value cannot
// hold that table's rows, and without them the snapshots that follow would be misread.
func RefusePlain[T any](*Decoder, *T) error {
	const reason = "a plain snapshot cannot be read by a type that has retired a keyed list, a map or a long array; convert the recording with the version that made it"
	return At(cursor.Faultf(cursor.ErrMalformed, reason), 0, "snapshot")
}

// SortByKey sorts a keyed list within a content, and reports whether its keys all differ.
func SortByKey[S ~[]E, E any, K cmp.Ordered](list S, key func(i int) K) bool {
	pairs := make([]Pair[K, E], len(list))
	for i := range list {
		pairs[i] = Pair[K, E]{key(i), list[i]}
	}
	slices.SortFunc(pairs, func(a, b Pair[K, E]) int { return cmp.Compare(a.Key, b.Key) })
	for i := range pairs {
		list[i] = pairs[i].Value
		if i > 0 && pairs[i-1].Key == pairs[i].Key {
			return false
		}
	}
	return true
}

// SameKey returns the error of a keyed list that [SortByKey] has refused.
func SameKey(path string, indexes ...int) error {
	return At(cursor.Faultf(cursor.ErrMalformed, "two elements have the same key"), 0, path, indexes...)
}

// Rows is the rows of one table as a replica holds them, in the order of their keys.
type Rows struct {
	Words []uint32
	Blobs []Blob
	// Starts has, for each row of the parent, the first row here that belongs to it. It
	// ends with the number of rows.
	Starts []int
}

// Of returns the first row that belongs to a row of the parent, and how many do.
func (r *Rows) Of(parent int) (first, n int) {
	return r.Starts[parent], r.Starts[parent+1] - r.Starts[parent]
}

// Blob is a text or a content. Snapshots in which it has not changed share its memory.
type Blob struct {
	Text    string
	Content []byte
}

// Resize gives *s n elements, in its own memory unless that is too small or far too
// large. It zeroes the elements that it drops, which could keep other memory alive.
func Resize[S ~[]E, E any](s *S, n int) {
	switch {
	case n > cap(*s) || cap(*s) > 4*n+64:
		*s = make(S, n, n+n/8)
	case n < len(*s):
		clear((*s)[n:])
	}
	*s = (*s)[:n]
}

// CopyText copies text to *s, as [Resize] would.
func CopyText[S ~[]byte](s *S, text string) {
	Resize(s, len(text))
	copy(*s, text)
}

// The next three return a new variable of a type that generated code cannot spell.

// NewElement returns a new element for the slice.
func NewElement[S ~[]E, E any](S) *E { return new(E) }

// NewValue returns a new value for the map.
func NewValue[M ~map[K]V, K comparable, V any](M) *V { return new(V) }

// NewPointee returns a new value for the pointer.
func NewPointee[P ~*T, T any](P) *T { return new(T) }
