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
	// The fields are kept encoded, valid and in ascending ID order. If they fit in
	// small, they need no allocation, and a copy of the struct has its own. Otherwise
	// they are in large, which copies share, so it is replaced and never changed.
	small     [47]byte
	smallSize uint8
	large     []byte

	at int // where the fields began in the content that they were read from
}

// fields returns the encoded fields.
func (e *Extensions) fields() []byte {
	if e.large != nil {
		return e.large
	}
	return e.small[:e.smallSize]
}

// allocate makes room for that many bytes of fields in an empty e, and returns it.
func (e *Extensions) allocate(size int) []byte {
	if size > len(e.small) {
		e.large = make([]byte, size)
		return e.large
	}
	e.smallSize = uint8(size)
	return e.small[:size]
}

// ReadExtensions reads all the remaining bytes as extension fields.
func (r *Reader) ReadExtensions() (e Extensions) {
	c := &r.c
	e.at = c.Off
	if c.Len() == 0 {
		return e
	}
	fields := c.Buf[c.Off:]
	if !cursor.Canonical(fields) {
		for seen := (cursor.IDSet{}); c.Len() > 0; {
			c.Field(&seen)
		}
		if c.Failed() {
			return e
		}
		fields = sortFields(fields)
	}
	c.Off = c.End
	copy(e.allocate(len(fields)), fields)
	return e
}

// sortFields rewrites valid fields in ascending ID order, with unpadded lengths.
func sortFields(wire []byte) []byte {
	fields := slices.SortedFunc(Extensions{large: wire}.All(), func(a, b Field) int { return cmp.Compare(a.ID, b.ID) })
	sorted := make([]byte, 0, len(wire))
	for _, f := range fields {
		sorted = append(cursor.AppendFieldHeader(sorted, f.ID, uint8(f.Kind), len(f.Value)), f.Value...)
	}
	return sorted
}

// WriteExtensions writes e, which must be the last thing in the content.
func (w *Writer) WriteExtensions(e Extensions) { w.WriteBytes(e.fields()) }

// All returns the fields in ascending ID order. Each value is a copy.
func (e Extensions) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for fields, at := e.fields(), 0; at < len(fields); {
			start, end := cursor.FieldValue(fields, at)
			if !yield(Field{fields[at], Kind(fields[at+1]), owned.Clone(fields[start:end])}) {
				return
			}
			at = end
		}
	}
}

// Equal reports whether e and other hold the same fields.
func (e Extensions) Equal(other Extensions) bool { return bytes.Equal(e.fields(), other.fields()) }

// Require checks that each key's field is there and of the key's kind. It fails
// as [Key.Get] would for the first one that is not.
func (e Extensions) Require(keys ...AnyKey) error {
	for _, key := range keys {
		var err error
		e.value(key.ID(), key.Kind(), &err)
		if err != nil {
			return err
		}
	}
	return nil
}

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (e Extensions) AppendBinary(dst []byte) ([]byte, error) { return append(dst, e.fields()...), nil }

// MarshalBinary implements [encoding.BinaryMarshaler]. It never fails.
func (e Extensions) MarshalBinary() ([]byte, error) {
	return slices.Clip(append([]byte(nil), e.fields()...)), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. On failure e is
// unchanged.
func (e *Extensions) UnmarshalBinary(b []byte) error {
	if cursor.Canonical(b) {
		*e = Extensions{}
		copy(e.allocate(len(b)), b)
		return nil
	}
	r := NewReader(b)
	read := r.ReadExtensions()
	if err := r.Err(); err != nil {
		return err
	}
	*e = read
	return nil
}

// find returns the span of the field with that ID in some valid fields. If there is
// none, the span is empty and lies where the field would go.
func find(fields []byte, id uint8) (start, end int) {
	for start < len(fields) && fields[start] <= id {
		_, end = cursor.FieldValue(fields, start)
		if fields[start] == id {
			return start, end
		}
		start = end
	}
	return start, start
}

// value returns the value of the field with that ID and kind, in e's own memory. On
// failure it sets *err, and returns the encoding of the kind's zero value.
func (e *Extensions) value(id uint8, kind Kind, err *error) []byte {
	fields := e.fields()
	at, end := find(fields, id)
	if at < end && Kind(fields[at+1]) == kind {
		start, _ := cursor.FieldValue(fields, at)
		return fields[start:end]
	}
	*err = e.whyAbsent(id, kind)
	return append([]byte(nil), make([]byte, cursor.KindSize(uint8(kind)))...)
}

// whyAbsent returns the error of a field that is missing or of another kind.
func (e *Extensions) whyAbsent(id uint8, kind Kind) error {
	start, end := find(e.fields(), id)
	if start == end {
		return fieldError(e.at+start, id, ErrMissing, "required "+kind.String()+" field is missing")
	}
	return fieldError(e.at+start, id, ErrMalformed, "holds "+Kind(e.fields()[start+1]).String()+", not "+kind.String())
}

// set adds a field in place of any with that ID, and returns its value, as zeros
// for the caller to fill.
func (e *Extensions) set(id uint8, kind Kind, size int) []byte {
	// The usual case: a small set that is built in ascending ID order.
	if used := int(e.smallSize); e.large == nil && size <= len(e.small)-3-used {
		start := 0
		for start < used && e.small[start] < id {
			start += 3 + int(e.small[start+2])
		}
		if start == used {
			field := e.small[used : used+3+size]
			field[0], field[1], field[2] = id, uint8(kind), uint8(size)
			e.smallSize += uint8(len(field))
			return field[3:]
		}
	}
	field := e.replace(id, cursor.FieldSize(size))
	return field[len(cursor.AppendFieldHeader(field[:0], id, uint8(kind), size)):]
}

// replace puts size bytes in place of any field with that ID, and returns them for the
// caller to fill.
func (e *Extensions) replace(id uint8, size int) []byte {
	before := *e
	old := before.fields()
	start, end := find(old, id)
	*e = Extensions{at: e.at}
	fields := e.allocate(len(old) - (end - start) + size)
	copy(fields, old[:start])
	copy(fields[start+size:], old[end:])
	return fields[start : start+size]
}
