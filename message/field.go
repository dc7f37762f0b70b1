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

// List is the value of an extension field of [KindList], which is how a generated
// message grows below its top level. It is a content of its own: a count, the
// field's value for each instance of its struct, and any extension fields.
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
