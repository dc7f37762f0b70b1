package message

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// Extensions is a set of optional fields, each under an ID, that follows a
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
	if r.Len() == 0 {
		return Extensions{at: r.off}
	}
	start := r.off
	var seen [256 / 64]uint64
	fields := make([]Field, 0, 8)
	for r.Len() > 0 {
		at := r.off
		f := r.viewField()
		word, bit := &seen[f.ID/64], uint64(1)<<(f.ID%64)
		if *word&bit != 0 {
			r.fail(fieldError(at, f.ID, ErrMalformed, "the ID comes twice"))
		}
		*word |= bit
		fields = append(fields, f)
	}
	if r.need != 0 {
		return Extensions{}
	}
	slices.SortFunc(fields, func(a, b Field) int { return int(a.ID) - int(b.ID) })
	wire := make([]byte, 0, r.off-start)
	for _, f := range fields {
		wire = append(appendHeader(wire, f.ID, f.Kind, len(f.Value)), f.Value...)
	}
	return Extensions{wire, start}
}

// WriteExtensions writes e, which must be the last thing in the content.
func (w *Writer) WriteExtensions(e Extensions) { w.WriteBytes(e.wire) }

// All returns the fields in ascending ID order. Each value is a copy.
func (e Extensions) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := e.wire; len(rest) > 0; {
			f, size := firstField(rest)
			f.Value, rest = clone(f.Value), rest[size:]
			if !yield(f) {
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
func (e Extensions) MarshalBinary() ([]byte, error) { return clone(e.wire), nil }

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

// firstField returns the first field of wire, which is valid, and its size.
func firstField(wire []byte) (Field, int) {
	size, n := binary.Uvarint(wire[2:])
	end := 2 + n + int(size)
	return Field{wire[0], Kind(wire[1]), wire[2+n : end]}, end
}

// find returns the field with that ID and its span in e.wire. If there is none,
// the span is empty and lies where the field would go.
func (e Extensions) find(id uint8) (f Field, start, end int) {
	for start < len(e.wire) && e.wire[start] <= id {
		f, size := firstField(e.wire[start:])
		if f.ID == id {
			return f, start, start + size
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

// replace puts an encoded field, or nothing, in the place of the one with that ID.
func (e *Extensions) replace(id uint8, header, value []byte) {
	_, start, end := e.find(id)
	e.wire = slices.Concat(e.wire[:start], header, value, e.wire[end:])
}
