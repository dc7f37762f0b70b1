package wire

import (
	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/inline"
)

// allowance is what is left of a message's memory budget.
//
// A few bytes of input can stand for a large value, and a reused value can hold
// slices that are far longer than this message needs. The two are counted apart,
// so that whether a message decodes never depends on what was decoded before it.
type allowance struct {
	needed int64 // for the memory that a new value would take
	spare  int64 // for the unused capacity of reused slices
}

func newAllowance(size int, expansion int64) allowance {
	total := budget.Total(int64(size))
	return allowance{total, total - int64(size)*expansion}
}

// take charges for the value at that offset, and reports whether it could.
func (d *Decoder) take(at int, bytes int64) bool {
	if d.memory.needed -= bytes; d.memory.needed >= 0 {
		return true
	}
	return d.overBudget(at, bytes)
}

func (d *Decoder) overBudget(at int, bytes int64) bool {
	d.c.Fail(at, cursor.Faultf(cursor.ErrTooLarge, "needs %d bytes of memory, past the budget of %s", bytes, budget.Description))
	return false
}

// Count reads the count of a slice whose elements take at least minSize bytes of
// input and elemSize bytes of memory. It returns 0 on failure.
func (d *Decoder) Count(form Form, limit, minSize int, elemSize int64) int {
	at := d.c.Off
	if n := d.c.Count(form, limit, minSize); n > 0 && d.take(at, budget.Slice(int64(n), elemSize)) {
		return n
	}
	return 0
}

// MapCount is [Decoder.Count] for a map.
func (d *Decoder) MapCount(form Form, limit, minSize int, pairSize int64) int {
	at := d.c.Off
	if n := d.c.Count(form, limit, minSize); n > 0 && d.take(at, budget.Map(int64(n), pairSize)) {
		return n
	}
	return 0
}

// Present reads a pointer's flag, and charges for the value if there is one. It
// returns false on failure.
func (d *Decoder) Present(cost int64) bool {
	return inline.Call(func() bool { return d.c.Byte() != 0 && d.take(d.c.Off-1, cost) })
}

// Afford charges for a variant, and reports whether it could.
func (d *Decoder) Afford(cost int64) bool { return d.take(d.c.Off, cost) }

// keep charges for unused capacity, and reports whether it may stay.
func (d *Decoder) keep(bytes int64) bool {
	if bytes != 0 && bytes > d.memory.spare {
		return false
	}
	d.memory.spare -= bytes
	return true
}

// Resize gives *s a length of n, in its own memory if that has room and is not far
// too large. Its elements hold no pointers.
func Resize[S ~[]E, E any](d *Decoder, s *S, n int, elemSize int64) {
	if spare := cap(*s) - n; spare >= 0 && d.keep(int64(spare)*elemSize) {
		*s = (*s)[:n]
	} else {
		*s = make(S, n)
	}
}

// ResizeAndClear is [Resize] for elements that hold pointers. Those past the end
// would keep an earlier message's memory alive, so they are zeroed. That must not
// take long for a short message, so a slice with very many of them is replaced.
func ResizeAndClear[S ~[]E, E any](d *Decoder, s *S, n int, elemSize int64) {
	const quickToClear = 16 << 10
	spare := int64(cap(*s) - n)
	if spare >= 0 && (spare <= 4*int64(n) || spare*elemSize <= quickToClear) && d.keep(spare*elemSize) {
		*s = (*s)[:n]
		clear((*s)[n:cap(*s)])
	} else {
		*s = make(S, n)
	}
}

// SetBytes copies b to *s, in its own memory if [Resize] would keep that.
func SetBytes[S ~[]byte](d *Decoder, s *S, b []byte) {
	if spare := cap(*s) - len(b); spare >= 0 && d.keep(int64(spare)) {
		*s = append((*s)[:0], b...)
	} else {
		*s = append(S(nil), b...)
	}
}

// NewMap makes *m a new map for n entries, or nil if n is 0. An old map is never
// reused, since nothing tells how much memory it holds.
func NewMap[M ~map[K]V, K comparable, V any](m *M, n int) {
	if *m = nil; n > 0 {
		*m = make(M, n)
	}
}

// NewPair returns a zero key and value for m.
func NewPair[M ~map[K]V, K comparable, V any](M) (key K, value V) { return key, value }
