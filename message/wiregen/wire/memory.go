package wire

import (
	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/inline"
)

// allowance is what is left of a message's memory budget.
//
// Memory can exceed the input in two ways: a few bytes can stand for a large value, and a
// reused value can hold slices that are far longer than this message needs. The two are
// counted separately, so that whether a message decodes never depends on earlier ones.
type allowance struct {
	needed int64 // for the memory that a new value would take
	spare  int64 // for the unused capacity of reused slices
}

func newAllowance(size int, expansion int64) allowance {
	total := budget.Total(int64(size))
	return allowance{total, total - int64(size)*expansion}
}

// SetBudget replaces the memory budget of a Decoder that has read nothing yet.
func (d *Decoder) SetBudget(maxMemory int64) { d.memory.needed = maxMemory }

// Spent returns how much of the budget maxMemory has been charged, also after a failure.
func (d *Decoder) Spent(maxMemory int64) int64 {
	spent := maxMemory - d.memory.needed
	if d.lists == nil {
		return spent
	}
	// A list that failed has not given back the budget that it was lent.
	for i := range d.lists.of {
		if list := &d.lists.of[i]; list.count > 0 && list.instances > 0 {
			spent = max(spent, list.Spent(maxMemory))
		}
	}
	return spent
}

// take charges for the value at that offset, and reports whether it could.
func (d *Decoder) take(at int, bytes int64) bool {
	if bytes > d.memory.needed {
		return d.overBudget(at, bytes)
	}
	d.memory.needed -= bytes
	return true
}

func (d *Decoder) overBudget(at int, bytes int64) bool {
	d.c.Fail(at, cursor.Faultf(cursor.ErrTooLarge, "needs %d bytes of memory, past the budget of %s", bytes, budget.Description))
	return false
}

// AffordSlice charges the budget for a slice of n elements, whose count was read at that
// offset. It returns false if d has failed, or fails now for lack of budget.
func (d *Decoder) AffordSlice(at, n int, elemSize int64) bool {
	if n == 0 {
		return !d.Failed()
	}
	return d.take(at, budget.Slice(int64(n), elemSize))
}

// AffordMap is [Decoder.AffordSlice] for a map.
func (d *Decoder) AffordMap(at, n int, pairSize int64) bool {
	if n == 0 {
		return !d.Failed()
	}
	return d.take(at, budget.Map(int64(n), pairSize))
}

// Present reads a pointer's flag, and charges for the value if there is one. It
// returns false on failure.
func (d *Decoder) Present(cost int64) bool {
	return inline.Call(func() bool { return d.c.Byte() != 0 && d.take(d.c.Off-1, cost) })
}

// Afford charges the budget for a variant. If too little is left, it fails d and returns false.
func (d *Decoder) Afford(cost int64) bool { return d.take(d.c.Off, cost) }

// Keep reports whether a slice with that capacity can hold n elements, and is not
// far too large for them. If so, it charges for the unused capacity.
func (d *Decoder) Keep(capacity, n int, elemSize int64) bool {
	unused := int64(capacity-n) * elemSize
	if capacity < n || unused > max(d.memory.spare, 0) {
		return false
	}
	d.memory.spare -= unused
	return true
}

// KeepToClear is [Decoder.Keep] for elements that hold pointers. The caller zeroes the
// unused elements, which would keep an earlier message's memory alive. A short message
// must not take long because of that, so a slice with very many unused elements is not kept.
func (d *Decoder) KeepToClear(capacity, n int, elemSize int64) bool {
	const quickToClear = 16 << 10
	return (capacity>>2 <= n || int64(capacity)*elemSize <= quickToClear) && d.Keep(capacity, n, elemSize)
}

// Make makes *s a new slice of n elements.
func Make[S ~[]E, E any](s *S, n int) { *s = make(S, n) }

// SetBytes copies b to *s, in its own memory if [Decoder.Keep] allows.
func SetBytes[S ~[]byte](d *Decoder, s *S, b []byte) {
	if d.Keep(cap(*s), len(b), 1) {
		*s = append((*s)[:0], b...)
	} else {
		*s = append(S(nil), b...)
	}
}

// NewMap makes *m a new map for n entries, or nil if n is 0. An old map is never
// reused, since nothing tells how much memory it holds.
func NewMap[M ~map[K]V, K comparable, V any](m *M, n int) {
	*m = nil
	if n > 0 {
		*m = make(M, n)
	}
}

// NewPair returns a zero key and value for m. The call inlines, so they stay on the stack.
func NewPair[M ~map[K]V, K comparable, V any](M) *Pair[K, V] { return new(Pair[K, V]) }
