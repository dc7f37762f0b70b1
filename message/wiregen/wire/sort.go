package wire

import (
	"cmp"
	"math"
	"slices"
)

// Pair is a copy of one of a map's entries.
type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

// sorter is a [sorted] of any type.
type sorter interface{ reset() }

// sorted holds the entries of all the maps of one type in a message. Iterating over a map
// is slow, so the measuring pass copies the entries and the writing pass reuses them.
// Values can be large, so their indexes are sorted instead.
type sorted[K comparable, V any] struct {
	pairs []Pair[K, V]
	order []uint64 // for each map, the indexes of its own pairs by ascending key
	taken int      // by the writing pass
}

func (s *sorted[K, V]) reset() {
	clear(s.pairs)
	s.pairs, s.order, s.taken = s.pairs[:0], s.order[:0], 0
}

func sortedOf[K comparable, V any](e *Encoder) *sorted[K, V] {
	for _, s := range e.sorters {
		if s, ok := s.(*sorted[K, V]); ok {
			return s
		}
	}
	s := new(sorted[K, V])
	e.sorters = append(e.sorters, s)
	return s
}

// add copies m's entries. It returns them, and a slice for their order that has spare
// more elements of capacity.
func (s *sorted[K, V]) add(m map[K]V, spare int) ([]Pair[K, V], []uint64) {
	start, end := len(s.pairs), len(s.pairs)+len(m)
	s.pairs, s.order = slices.Grow(s.pairs, len(m))[:end], slices.Grow(s.order, len(m)+spare)[:end]
	pairs, i := s.pairs[start:], 0
	for pairs[i].Key, pairs[i].Value = range m {
		i++
	}
	return pairs, s.order[start:]
}

// SortStrings returns m's entries, and their indexes by ascending key.
func SortStrings[M ~map[K]V, K ~string, V any](e *Encoder, m M) ([]Pair[K, V], []uint64) {
	if len(m) == 0 {
		return nil, nil
	}
	pairs, order := sortedOf[K, V](e).add(m, 0)
	sortByComparing(pairs, order)
	return pairs, order
}

func sortByComparing[K cmp.Ordered, V any](pairs []Pair[K, V], order []uint64) {
	for i := range order {
		order[i] = uint64(i)
	}
	slices.SortFunc(order, func(a, b uint64) int { return cmp.Compare(pairs[a].Key, pairs[b].Key) })
}

// SortBy is [SortStrings] for keys that are byte arrays, which compare puts in order.
func SortBy[M ~map[K]V, K comparable, V any](e *Encoder, m M, compare func(a, b K) int) ([]Pair[K, V], []uint64) {
	if len(m) == 0 {
		return nil, nil
	}
	pairs, order := sortedOf[K, V](e).add(m, 0)
	for i := range order {
		order[i] = uint64(i)
	}
	slices.SortFunc(order, func(a, b uint64) int { return compare(pairs[a].Key, pairs[b].Key) })
	return pairs, order
}

// SortIntegers is [SortStrings] for integer keys.
func SortIntegers[M ~map[K]V, K Integer, V any](e *Encoder, m M) ([]Pair[K, V], []uint64) {
	if len(m) == 0 {
		return nil, nil
	}
	dense := 4*len(m) + 32
	pairs, order := sortedOf[K, V](e).add(m, dense)
	least, most := pairs[0].Key, pairs[0].Key
	for i := range pairs {
		least, most = min(least, pairs[i].Key), max(most, pairs[i].Key)
	}
	switch span := uint64(most) - uint64(least); {
	case span < uint64(dense):
		// Keys such as slot numbers lie close together, and need no comparing. Each
		// index goes to its key's place in a table, and then the gaps are closed.
		table := order[:span+1]
		clear(table)
		for i := range pairs {
			table[uint64(pairs[i].Key)-uint64(least)] = uint64(i) + 1
		}
		n := 0
		for _, place := range table {
			table[n] = place - 1
			n += int(Bit(place != 0))
		}
	case span <= math.MaxUint32:
		// A key and its index fit one number, which sorts with no call to compare.
		for i := range pairs {
			order[i] = (uint64(pairs[i].Key)-uint64(least))<<32 | uint64(i)
		}
		slices.Sort(order)
		for i := range order {
			order[i] &= math.MaxUint32
		}
	default:
		sortByComparing(pairs, order)
	}
	return pairs, order
}

// Sorted returns, in the writing pass, what the measuring pass got for m.
func Sorted[M ~map[K]V, K comparable, V any](e *Encoder, m M) ([]Pair[K, V], []uint64) {
	if len(m) == 0 {
		return nil, nil
	}
	s := sortedOf[K, V](e)
	start := s.taken
	s.taken += len(m)
	return s.pairs[start:s.taken], s.order[start:s.taken]
}
