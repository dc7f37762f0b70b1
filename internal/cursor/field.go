package cursor

import (
	"encoding/binary"
	"fmt"
)

// kinds gives each extension kind's name and size. A size of 0 means that it varies.
var kinds = [...]struct {
	name string
	size int
}{
	1: {"bool", 1}, {"uint8", 1}, {"int8", 1}, {"uint16", 2}, {"int16", 2}, {"uint32", 4}, {"int32", 4},
	{"uint64", 8}, {"int64", 8}, {"float32", 4}, {"float64", 8}, {"string", 0}, {"bytes", 0}, {"list", 0},
}

// KindName returns a name such as "uint8", or "kind 99" for an unknown kind.
func KindName(kind uint8) string {
	if kind == 0 || int(kind) >= len(kinds) {
		return fmt.Sprintf("kind %d", kind)
	}
	return kinds[kind].name
}

// KindSize returns the size of every value of that kind, or 0 if it varies or the kind is unknown.
func KindSize(kind uint8) int {
	if int(kind) >= len(kinds) {
		return 0
	}
	return kinds[kind].size
}

// IDSet is a set of extension IDs.
type IDSet [256 / 64]uint64

// Has reports whether id is in the set.
func (s *IDSet) Has(id uint8) bool { return s[id/64]>>(id%64)&1 != 0 }

func (s *IDSet) add(id uint8) { s[id/64] |= 1 << (id % 64) }

// Field reads one extension field, and adds its ID to those seen before it. The
// value is part of the input.
func (c *Cursor) Field(seen *IDSet) (id, kind uint8, value []byte) {
	// The usual case: a good field with a one-byte length.
	if at := c.Off; at+3 <= len(c.Buf) {
		id, kind, size := c.Buf[at], c.Buf[at+1], int(c.Buf[at+2])
		want, end := KindSize(kind), at+3+size
		if size < 0x80 && size <= len(c.Buf)-at-3 && (want == 0 || want == size) && !seen.Has(id) {
			seen.add(id)
			c.Off = end
			return id, kind, c.Buf[at+3 : end : end]
		}
	}
	return c.anyField(seen)
}

func (c *Cursor) anyField(seen *IDSet) (id, kind uint8, value []byte) {
	at := c.Off
	id, kind = c.Byte(), c.Byte()
	size := int64(c.Uvarint(32))
	if want := KindSize(kind); want != 0 && int64(want) != size {
		c.failField(at, id, fmt.Sprintf("%s needs a length of %d, not %d", KindName(kind), want, size))
	}
	if size > int64(c.Len()) {
		size = int64(c.checkCount(at, size, MaxCount, 1))
	}
	value = c.View(int(size))
	if seen.Has(id) {
		c.failField(at, id, "the ID comes twice")
	}
	seen.add(id)
	return id, kind, value
}

// Canonical reports whether b is valid fields in the form in which they are written: in
// ascending ID order, with no padding in their lengths. If not, [Cursor.Field] tells
// whether they are valid at all.
func Canonical(b []byte) bool {
	for leastID := 0; len(b) >= 3; {
		size, header := uint64(b[2]), 3
		if size >= 0x80 {
			var n int
			size, n = binary.Uvarint(b[2:])
			if n != UvarintSize(size) || size > MaxCount {
				return false
			}
			header = 2 + n
		}
		if want := KindSize(b[1]); int(b[0]) < leastID || size > uint64(len(b)-header) || want != 0 && want != int(size) {
			return false
		}
		leastID, b = int(b[0])+1, b[header+int(size):]
	}
	return len(b) == 0
}

// FieldValue returns the span of the value of the field at that offset, in fields that
// are known to be valid.
func FieldValue(fields []byte, at int) (start, end int) {
	size := int(fields[at+2] & 0x7f)
	for start = at + 3; fields[start-1] >= 0x80; start++ {
		size |= int(fields[start]&0x7f) << (7 * uint(start-at-2))
	}
	return start, start + size
}

func (c *Cursor) failField(at int, id uint8, reason string) {
	c.Fail(at, &Fault{Cause: ErrMalformed, Reason: reason, InField: true, ID: id})
}

// AppendFieldHeader appends all of an extension field but its value.
func AppendFieldHeader(dst []byte, id, kind uint8, size int) []byte {
	return binary.AppendUvarint(append(dst, id, kind), uint64(size))
}

// FieldSize returns the size of an extension field whose value has that size.
func FieldSize(size int) int { return 2 + UvarintSize(uint64(size)) + size }
