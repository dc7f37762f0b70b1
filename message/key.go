package message

import (
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/owned"
)

// Value lists the Go types that an extension field can have.
type Value interface {
	bool | uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64 | string | []byte | List
}

// Key binds an extension field's ID to its type, so that reading or writing it
// as another type does not compile.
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
	_, start, end := e.find(k.id)
	return start < end
}

// Delete removes the field with the key's ID, of whatever kind, from e.
func (k Key[T]) Delete(e *Extensions) { e.replace(k.id, 0) }

// Get returns the field's value, which is the caller's to keep. It fails with
// [ErrMissing] if the field is absent and [ErrMalformed] if it is of another kind.
func (k Key[T]) Get(e Extensions) (T, error) {
	var v T
	b, err := e.value(k.id, k.Kind())
	if err != nil {
		return v, err
	}
	r := NewReader(b)
	switch p := any(&v).(type) {
	case *bool:
		*p = r.ReadBool()
	case *uint8:
		*p = r.ReadUint8()
	case *int8:
		*p = r.ReadInt8()
	case *uint16:
		*p = r.ReadUint16()
	case *int16:
		*p = r.ReadInt16()
	case *uint32:
		*p = r.ReadUint32()
	case *int32:
		*p = r.ReadInt32()
	case *uint64:
		*p = r.ReadUint64()
	case *int64:
		*p = r.ReadInt64()
	case *float32:
		*p = r.ReadFloat32()
	case *float64:
		*p = r.ReadFloat64()
	case *string:
		*p = string(b)
	case *[]byte:
		*p = owned.Clone(b)
	case *List:
		*p = owned.Clone(b)
	}
	return v, nil
}

// Set stores a copy of v in e, in place of any field with the key's ID.
func (k Key[T]) Set(e *Extensions, v T) {
	kind := uint8(k.Kind())
	size := cursor.KindSize(kind)
	switch p := any(&v).(type) {
	case *string:
		size = len(*p)
	case *[]byte:
		size = len(*p)
	case *List:
		size = len(*p)
	}
	w := NewWriter(cursor.AppendFieldHeader(e.replace(k.id, cursor.FieldSize(size)), k.id, kind, size))
	switch p := any(&v).(type) {
	case *bool:
		w.WriteBool(*p)
	case *uint8:
		w.WriteUint8(*p)
	case *int8:
		w.WriteInt8(*p)
	case *uint16:
		w.WriteUint16(*p)
	case *int16:
		w.WriteInt16(*p)
	case *uint32:
		w.WriteUint32(*p)
	case *int32:
		w.WriteInt32(*p)
	case *uint64:
		w.WriteUint64(*p)
	case *int64:
		w.WriteInt64(*p)
	case *float32:
		w.WriteFloat32(*p)
	case *float64:
		w.WriteFloat64(*p)
	case *string:
		w.buf = append(w.buf, *p...)
	case *[]byte:
		w.WriteBytes(*p)
	case *List:
		w.WriteBytes(*p)
	}
}
