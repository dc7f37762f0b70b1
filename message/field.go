package message

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/cursor"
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
	KindList
)

// String returns a name such as "uint8", or "kind 99" for an unknown kind.
func (k Kind) String() string { return cursor.KindName(uint8(k)) }

// List is the value of an extension field of [KindList]. Generated code uses that kind for
// an extension of a nested struct, which has one value for each instance of the struct.
// The bytes are a count, those values, and then any extension fields of their own.
type List []byte

// Field is one extension field, with its value still encoded.
type Field struct {
	ID    uint8
	Kind  Kind
	Value []byte
}

func fieldError(offset int, id uint8, cause error, reason string) *Error {
	return &Error{Subject: fmt.Sprintf("message: extension %d", id), Offset: int64(offset), Reason: reason, Err: cause}
}
