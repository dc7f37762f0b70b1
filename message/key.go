package message

import (
	"encoding/binary"
	"math"

	"github.com/gamewire/gamewire/internal/owned"
)

// Value lists the Go types that an extension field can have.
type Value interface {
	bool | uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64 | string | []byte | List
}

// Key binds an extension field's ID to its type, so that reading or writing it
// as another type does not compile. A string or []byte key takes a value of any
// length, so check the length yourself.
type Key[T Value] struct{ id uint8 }

// AnyKey is a [Key] of any type, as [Extensions.Require] takes it.
type AnyKey interface {
	ID() uint8
	Kind() Kind
}

// NewKey returns the key of the extension field with that ID and type T.
func NewKey[T Value](id uint8) Key[T] { return Key[T]{id} }

// ID returns the field's ID.
func (k Key[T]) ID() uint8 { return k.id }

// Kind returns the wire kind of T.
func (k Key[T]) Kind() Kind {
	switch any((*T)(nil)).(type) {
	case *bool:
		return KindBool
	case *uint8:
		return KindUint8
	case *int8:
		return KindInt8
	case *uint16:
		return KindUint16
	case *int16:
		return KindInt16
	case *uint32:
		return KindUint32
	case *int32:
		return KindInt32
	case *uint64:
		return KindUint64
	case *int64:
		return KindInt64
	case *float32:
		return KindFloat32
	case *float64:
		return KindFloat64
	case *string:
		return KindString
	case *List:
		return KindList
	}
	return KindBytes
}

// Has reports whether e has a field with the key's ID, of whatever kind.
func (k Key[T]) Has(e Extensions) bool {
	start, end := find(e.fields(), k.id)
	return start < end
}

// Delete removes the field with the key's ID, of whatever kind, from e.
func (k Key[T]) Delete(e *Extensions) { e.replace(k.id, 0) }

// Get returns the field's value, which is the caller's to keep. It fails with
// [ErrMissing] if the field is absent and [ErrMalformed] if it is of another kind.
func (k Key[T]) Get(e Extensions) (v T, err error) {
	switch p := any(&v).(type) {
	case *bool:
		*p = e.value(k.id, KindBool, &err)[0] != 0
	case *uint8:
		*p = e.value(k.id, KindUint8, &err)[0]
	case *int8:
		*p = int8(e.value(k.id, KindInt8, &err)[0])
	case *uint16:
		*p = binary.LittleEndian.Uint16(e.value(k.id, KindUint16, &err))
	case *int16:
		*p = int16(binary.LittleEndian.Uint16(e.value(k.id, KindInt16, &err)))
	case *uint32:
		*p = binary.LittleEndian.Uint32(e.value(k.id, KindUint32, &err))
	case *int32:
		*p = int32(binary.LittleEndian.Uint32(e.value(k.id, KindInt32, &err)))
	case *uint64:
		*p = binary.LittleEndian.Uint64(e.value(k.id, KindUint64, &err))
	case *int64:
		*p = int64(binary.LittleEndian.Uint64(e.value(k.id, KindInt64, &err)))
	case *float32:
		*p = math.Float32frombits(binary.LittleEndian.Uint32(e.value(k.id, KindFloat32, &err)))
	case *float64:
		*p = math.Float64frombits(binary.LittleEndian.Uint64(e.value(k.id, KindFloat64, &err)))
	case *string:
		*p = string(e.value(k.id, KindString, &err))
	case *[]byte:
		*p = owned.Clone(e.value(k.id, KindBytes, &err))
	case *List:
		*p = owned.Clone(e.value(k.id, KindList, &err))
	}
	return v, err
}

// Set stores a copy of v in e, in place of any field with the key's ID.
func (k Key[T]) Set(e *Extensions, v T) {
	switch p := any(&v).(type) {
	case *bool:
		b := e.set(k.id, KindBool, 1)
		if *p {
			b[0] = 1
		}
	case *uint8:
		e.set(k.id, KindUint8, 1)[0] = *p
	case *int8:
		e.set(k.id, KindInt8, 1)[0] = uint8(*p)
	case *uint16:
		binary.LittleEndian.PutUint16(e.set(k.id, KindUint16, 2), *p)
	case *int16:
		binary.LittleEndian.PutUint16(e.set(k.id, KindInt16, 2), uint16(*p))
	case *uint32:
		binary.LittleEndian.PutUint32(e.set(k.id, KindUint32, 4), *p)
	case *int32:
		binary.LittleEndian.PutUint32(e.set(k.id, KindInt32, 4), uint32(*p))
	case *uint64:
		binary.LittleEndian.PutUint64(e.set(k.id, KindUint64, 8), *p)
	case *int64:
		binary.LittleEndian.PutUint64(e.set(k.id, KindInt64, 8), uint64(*p))
	case *float32:
		binary.LittleEndian.PutUint32(e.set(k.id, KindFloat32, 4), math.Float32bits(*p))
	case *float64:
		binary.LittleEndian.PutUint64(e.set(k.id, KindFloat64, 8), math.Float64bits(*p))
	case *string:
		copy(e.set(k.id, KindString, len(*p)), *p)
	case *[]byte:
		copy(e.set(k.id, KindBytes, len(*p)), *p)
	case *List:
		copy(e.set(k.id, KindList, len(*p)), *p)
	}
}
