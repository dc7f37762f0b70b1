package message

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/owned"
)

// Extensions is a set of typed fields, each under an ID, that follows a
// message's fixed part. Read and change it through a [Key]. Fields of unknown
// IDs and kinds are kept, so a relay can forward them.
//
// The zero value is empty. Extensions is a value: changing a copy leaves the
// original as it was.
type Extensions struct {
	wire []byte // valid fields in ascending ID order; replaced, never changed
	at   int    // where the fields began in the content that they were read from
}

// ReadExtensions reads all the remaining bytes as extension fields.
func (r *Reader) ReadExtensions() Extensions {
	start, canonical := r.off, true
	var seen [256 / 64]uint64
	for lastID := uint8(0); r.Len() > 0; {
		at := r.off
		f := r.viewField()
		word, bit := &seen[f.ID/64], uint64(1)<<(f.ID%64)
		if *word&bit != 0 {
			r.fail(fieldError(at, f.ID, ErrMalformed, "the ID comes twice"))
		}
		*word |= bit
		canonical = canonical && f.ID >= lastID && r.off-at == fieldSize(len(f.Value))
		lastID = f.ID
	}
	switch {
	case r.need != 0 || r.off == start:
		return Extensions{at: start}
	case canonical:
		return Extensions{owned.Clone(r.buf[start:]), start}
	}
	return Extensions{sortFields(r.buf[start:]), start}
}

// sortFields rewrites valid fields in ascending ID order, with unpadded lengths.
func sortFields(wire []byte) []byte {
	fields := slices.SortedFunc(Extensions{wire: wire}.All(), func(a, b Field) int { return cmp.Compare(a.ID, b.ID) })
	sorted := make([]byte, 0, len(wire))
	for _, f := range fields {
		sorted = append(appendHeader(sorted, f.ID, f.Kind, len(f.Value)), f.Value...)
	}
	return sorted
}

// All returns the fields in ascending ID order. Each value is a copy.
func (e Extensions) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := e.wire; len(rest) > 0; {
			f, size := firstField(rest)
			f.Value, rest = owned.Clone(f.Value), rest[size:]
			if !yield(f) {
				return
			}
		}
	}
}

// firstField returns the first field of wire, which is valid, and its size.
func firstField(wire []byte) (Field, int) {
	size, n := binary.Uvarint(wire[2:])
	end := 2 + n + int(size)
	return Field{wire[0], Kind(wire[1]), wire[2+n : end]}, end
}
