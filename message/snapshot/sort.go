package snapshot

import (
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// sorter puts a table's rows in the order of their keys.
type sorter struct {
	order, spareOrder []uint64 // one word of a row's key, above the row's index
	words             []uint32
	blobs             []wire.Span
}

// sort fails if two rows have the same key.
func (s *sorter) sort(t *wire.Table, rows *wire.PackedRows) error {
	if firstUnordered(t, rows.Words) < 0 {
		return nil
	}
	s.order = resized(s.order, rowCount(t, rows.Words))
	for i := range s.order {
		s.order[i] = uint64(i)
	}
	for word := len(t.Keys) - 1; word >= 0; word-- {
		s.sortByWord(t, rows.Words, word)
	}
	s.words = append(s.words[:0], rows.Words...)
	s.blobs = append(s.blobs[:0], rows.Blobs...)
	for to, entry := range s.order {
		from := int(uint32(entry))
		copy(rows.Words[to*t.Words:][:t.Words], s.words[from*t.Words:])
		copy(rows.Blobs[to*t.Blobs:][:t.Blobs], s.blobs[from*t.Blobs:])
	}
	if row := firstUnordered(t, rows.Words); row >= 0 {
		return newError(cursor.Faultf(message.ErrMalformed, "elements %d and %d have the same key", uint32(s.order[row-1]), uint32(s.order[row])), t.Path, 0)
	}
	return nil
}

// sortByWord sorts s.order by one word of the keys, and keeps the order of ties. It is a
// radix sort, so that a world in any order takes time in line with its size.
func (s *sorter) sortByWord(t *wire.Table, words []uint32, word int) {
	flip := signBit(&t.Keys[word])
	var differing uint32
	for i, entry := range s.order {
		row := uint32(entry)
		key := words[int(row)*t.Words+word]
		s.order[i] = uint64(key^flip)<<32 | uint64(row)
		differing |= key ^ words[word]
	}
	s.spareOrder = slices.Grow(s.spareOrder[:0], len(s.order))[:len(s.order)]
	for shift := 32; shift < 64; shift += 8 {
		if uint8(differing>>(shift-32)) == 0 {
			continue
		}
		var next [256]int32
		for _, entry := range s.order {
			next[uint8(entry>>shift)]++
		}
		var total int32
		for digit, count := range &next {
			next[digit] = total
			total += count
		}
		for _, entry := range s.order {
			digit := uint8(entry >> shift)
			s.spareOrder[next[digit]] = entry
			next[digit]++
		}
		s.order, s.spareOrder = s.spareOrder, s.order
	}
}

// firstUnordered returns the first row whose key is not above the one before, or -1.
func firstUnordered(t *wire.Table, words []uint32) int {
	flip := signBit(&t.Keys[0])
	stride := t.Words
	for at := stride; at < len(words); at += stride {
		if words[at-stride]^flip >= words[at]^flip && compareKeys(t.Keys, words[at-stride:], words[at:]) >= 0 {
			return at / stride
		}
	}
	return -1
}
