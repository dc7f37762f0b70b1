package message

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/owned"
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
	c := &r.c
	start, canonical := c.Off, true
	var seen cursor.IDSet
	for lastID := uint8(0); c.Len() > 0; {
		at := c.Off
		id, _, value := c.Field(&seen)
		canonical = canonical && id >= lastID && c.Off-at == cursor.FieldSize(len(value))
		lastID = id
	}
	switch {
	case c.Failed() || c.Off == start:
		return Extensions{at: start}
	case canonical:
		return Extensions{owned.Clone(c.Buf[start:]), start}
	}
	return Extensions{sortFields(c.Buf[start:]), start}
}

// sortFields rewrites valid fields in ascending ID order, with unpadded lengths.
func sortFields(wire []byte) []byte {
	fields := slices.SortedFunc(Extensions{wire: wire}.All(), func(a, b Field) int { return cmp.Compare(a.ID, b.ID) })
	sorted := make([]byte, 0, len(wire))
	for _, f := range fields {
		sorted = append(cursor.AppendFieldHeader(sorted, f.ID, uint8(f.Kind), len(f.Value)), f.Value...)
	}
	return sorted
}

// WriteExtensions writes e, which must be the last thing in the content.
func (w *Writer) WriteExtensions(e Extensions) { w.WriteBytes(e.wire) }

// All returns the fields in ascending ID order. Each value is a copy.
func (e Extensions) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := e.wire; len(rest) > 0; {
			id, kind, value, size := cursor.FirstField(rest)
			if rest = rest[size:]; !yield(Field{id, Kind(kind), owned.Clone(value)}) {
				return
			}
		}
	}
}

// Equal reports whether e and other hold the same fields.
func (e Extensions) Equal(other Extensions) bool { return bytes.Equal(e.wire, other.wire) }

// Require checks that each key's field is there and of the key's kind. It fails
// as [Key.Get] would for the first one that is not.
func (e Extensions) Require(keys ...AnyKey) error {
	for _, key := range keys {
		if _, err := e.value(key.ID(), key.Kind()); err != nil {
			return err
		}
	}
	return nil
}

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (e Extensions) AppendBinary(dst []byte) ([]byte, error) { return append(dst, e.wire...), nil }

// MarshalBinary implements [encoding.BinaryMarshaler]. It never fails.
func (e Extensions) MarshalBinary() ([]byte, error) { return owned.Clone(e.wire), nil }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. On failure e is
// unchanged.
func (e *Extensions) UnmarshalBinary(b []byte) error {
	r := NewReader(b)
	read := r.ReadExtensions()
	if err := r.Err(); err != nil {
		return err
	}
	*e = read
	return nil
}

// find returns the field with that ID and its span in e.wire. If there is none,
// the span is empty and lies where the field would go.
func (e Extensions) find(id uint8) (f Field, start, end int) {
	for start < len(e.wire) && e.wire[start] <= id {
		found, kind, value, size := cursor.FirstField(e.wire[start:])
		if found == id {
			return Field{id, Kind(kind), value}, start, start + size
		}
		start += size
	}
	return Field{}, start, start
}

func (e Extensions) value(id uint8, kind Kind) ([]byte, error) {
	f, start, end := e.find(id)
	switch {
	case start == end:
		return nil, fieldError(e.at+start, id, ErrMissing, "required "+kind.String()+" field is missing")
	case f.Kind != kind:
		return nil, fieldError(e.at+start, id, ErrMalformed, "holds "+f.Kind.String()+", not "+kind.String())
	}
	return f.Value, nil
}

// replace makes room for an encoded field of that size in the place of the one
// with that ID, and returns the room as an empty slice to append to.
func (e *Extensions) replace(id uint8, size int) []byte {
	_, start, end := e.find(id)
	wire := make([]byte, len(e.wire)-(end-start)+size)
	copy(wire, e.wire[:start])
	copy(wire[start+size:], e.wire[end:])
	e.wire = wire
	return wire[start:start]
}
