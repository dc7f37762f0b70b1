package snapshot

import (
	"math/bits"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// listWriter chooses how to code one column's numbers, and writes them. The choices
// only affect the size: a replica follows whichever is made.
type listWriter struct {
	first, second []uint32 // the residuals of a column's two predictions
	words         []uint32
	indexes       []uint32
}

// residuals returns l.first and l.second, for the caller to fill with n numbers each.
func (l *listWriter) residuals(n int) (first, second []uint32) {
	l.first = resized(l.first, n)
	l.second = resized(l.second, n)
	return l.first, l.second
}

// wordsOf returns a column's words in the changed rows or the added ones.
func (l *listWriter) wordsOf(d *difference, c *wire.Column, added bool) []uint32 {
	l.words = l.words[:0]
	if added {
		for _, row := range d.added {
			l.words = append(l.words, d.now.Words[int(row)+c.At])
		}
	} else {
		for _, row := range d.changes {
			l.words = append(l.words, d.now.Words[int(row.now)+c.At])
		}
	}
	return l.words
}

// writeWords writes a column whose residuals are filled in, in its shortest form.
func (l *listWriter) writeWords(w *bitWriter, d *difference, c *wire.Column, added, useSecond bool) {
	residuals := l.first
	if useSecond {
		residuals = l.second
	}
	code := bestCode(residuals)
	if code.size > leastRawBits(c)*len(residuals) {
		if words := l.wordsOf(d, c, added); code.size > rawBits(c, words) {
			w.bits(0b11, 2)
			writeRaw(w, c, words)
			return
		}
	}
	w.bits(code.form()<<1|uint64(wire.Bit(useSecond)), code.formBits()+1)
	l.write(w, code, residuals)
}

// listCode is one way to write a list of numbers.
type listCode struct {
	sparse bool // only the numbers other than 0 are written, after their positions
	order  uint
	size   int // in bits, which for a sparse list is an estimate
}

// form returns the bits that start the list's column, which are 0 or 10, and formBits their number.
func (c listCode) form() uint64   { return uint64(wire.Bit(c.sparse)) << 1 }
func (c listCode) formBits() uint { return uint(wire.Bit(c.sparse)) + 1 }

// write writes a list's order and its values, which it may overwrite.
func (l *listWriter) write(w *bitWriter, code listCode, values []uint32) {
	w.number(uint32(code.order), 0)
	if code.sparse {
		l.indexes = l.indexes[:0]
		for i, u := range values {
			if u != 0 {
				values[len(l.indexes)] = u - 1
				l.indexes = append(l.indexes, uint32(i))
			}
		}
		values = values[:len(l.indexes)]
		w.positions(l.indexes)
	}
	w.numbers(values, code.order)
}

// lengthCounts says how many numbers have each number of bits.
type lengthCounts [34]int32

func bestCode(values []uint32) listCode {
	var counts lengthCounts
	var anyBit uint32
	for _, u := range values {
		counts[bitLength(u)]++
		anyBit |= u
	}
	n := len(values)
	longest := bits.Len32(anyBit)
	dense := counts.bestOrder(n, longest)
	others := n - int(counts[0])
	if 2*others >= n {
		return dense
	}
	counts[0] = 0
	sparse := counts.bestOrder(others, longest)
	// Estimate the positions as their count, and gaps that all have the mean length.
	sparse.size += 2 + 2*bits.Len(uint(others)) + others*max(1, 2*bits.Len(uint((n-others)/(others+1)))-2)
	sparse.sparse = true
	if sparse.size < dense.size {
		return sparse
	}
	return dense
}

// bestOrder returns the shortest code for n numbers of at most longest bits.
func (counts *lengthCounts) bestOrder(n, longest int) listCode {
	size := int(counts[0])
	for length := 1; length <= longest; length++ {
		size += 2 * length * int(counts[length])
	}
	best := listCode{size: size + 1}
	// Raising the order by one adds a bit to each number that was already under 2^order, and
	// removes one from each number that is still not under the new limit.
	fitting := int(counts[0])
	for order := 1; order <= min(longest, 31); order++ {
		size += fitting - (n - fitting - int(counts[order]))
		fitting += int(counts[order])
		if withOrder := size + 2*bits.Len(uint(order)); withOrder < best.size {
			best = listCode{order: uint(order), size: withOrder}
		}
	}
	return best
}

// leastRawBits returns the fewest bits that one value of a column takes in the raw form.
func leastRawBits(c *wire.Column) int {
	switch {
	case isBlob(c):
		return rawLengthOrder + 1
	case c.Kind == wire.FixedColumn:
		return int(c.Bits)
	}
	return 8
}

// rawVarint returns the number that a word is written as, in a column of varints.
func rawVarint(c *wire.Column, word uint32) uint32 {
	if c.Kind == wire.ZigzagColumn {
		return widthOf(c).residual(word, 0)
	}
	return word
}

func rawBits(c *wire.Column, words []uint32) (total int) {
	if c.Kind == wire.FixedColumn {
		return int(c.Bits) * len(words)
	}
	for _, word := range words {
		total += 8 * cursor.UvarintSize(uint64(rawVarint(c, word)))
	}
	return total
}

func writeRaw(w *bitWriter, c *wire.Column, words []uint32) {
	for _, word := range words {
		if c.Kind == wire.FixedColumn {
			w.bits(uint64(word), uint(c.Bits))
		} else {
			w.varint(rawVarint(c, word))
		}
	}
}
