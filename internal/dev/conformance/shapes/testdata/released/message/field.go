package message

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Kind is the type of an extension field's value, as it is numbered on the
// wire. Kinds that are not listed here are kept and forwarded as bytes.
type Kind uint8

// The kinds that a [Key] can have.
const (
	KindBool Kind = iota + 1
	KindUint8
	KindInt8
	KindUint16
	KindInt16
	KindUint32
	KindInt32
	KindUint64
	KindInt64
	KindFloat32
	KindFloat64
	KindString
	KindBytes
)

// kinds gives each kind's name and its size, which is 0 where any size goes.
var kinds = [...]struct {
	name string
	size int
}{
	KindBool: {"bool", 1}, KindUint8: {"uint8", 1}, KindInt8: {"int8", 1},
	KindUint16: {"uint16", 2}, KindInt16: {"int16", 2},
	KindUint32: {"uint32", 4}, KindInt32: {"int32", 4},
	KindUint64: {"uint64", 8}, KindInt64: {"int64", 8},
	KindFloat32: {"float32", 4}, KindFloat64: {"float64", 8},
	KindString: {"string", 0}, KindBytes: {"bytes", 0},
}

func (k Kind) known() bool { return KindBool <= k && k <= KindBytes }

// String returns a name such as "uint8", or "kind 99" for an unknown kind.
func (k Kind) String() string {
	if !k.known() {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kinds[k].name
}

// Field is one extension field, with its value still encoded.
type Field struct {
	ID    uint8
	Kind  Kind
	Value []byte
}

// appendHeader appends all of a field but its value.
func appendHeader(dst []byte, id uint8, kind Kind, size int) []byte {
	return binary.AppendUvarint(append(dst, id, byte(kind)), uint64(size))
}

// fieldSize returns the encoded size of a field with a value of that size.
func fieldSize(size int) int { return 2 + (bits.Len(uint(size)|1)+6)/7 + size }

// viewField reads one field. Its value is borrowed from r's input.
func (r *Reader) viewField() Field {
	at := r.off
	id, kind := r.ReadUint8(), Kind(r.ReadUint8())
	size := int64(r.ReadUvarint32())
	// A wrong length is malformed even when the value is also cut short.
	if kind.known() && kinds[kind].size != 0 && int64(kinds[kind].size) != size {
		r.fail(fieldError(at, id, ErrMalformed, fmt.Sprintf("%v needs a length of %d, not %d", kind, kinds[kind].size, size)))
	}
	return Field{id, kind, r.View(r.checkCount(at, size, 1))}
}

func fieldError(offset int, id uint8, cause error, reason string) *Error {
	return &Error{Subject: fmt.Sprintf("message: extension %d", id), Offset: int64(offset), Reason: reason, Err: cause}
}
