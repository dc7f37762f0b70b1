package shapes

import (
	"reflect"

	msg "github.com/gamewire/gamewire/message"
)

// A key moves an extension's value through a message.Key of the right type.
type key struct {
	set func(*msg.Extensions, uint8, reflect.Value)
	get func(msg.Extensions, uint8, reflect.Value) error
}

func keyOf[T msg.Value]() key {
	return key{
		func(e *msg.Extensions, id uint8, v reflect.Value) { msg.NewKey[T](id).Set(e, *as[T](v)) },
		func(e msg.Extensions, id uint8, v reflect.Value) (err error) {
			*as[T](v), err = msg.NewKey[T](id).Get(e)
			return err
		},
	}
}

var arrayKey = key{
	func(e *msg.Extensions, id uint8, v reflect.Value) { msg.NewKey[[]byte](id).Set(e, v.Bytes()) },
	func(e msg.Extensions, id uint8, v reflect.Value) error {
		b, err := msg.NewKey[[]byte](id).Get(e)
		if copy(v.Bytes(), b); err == nil && len(b) != v.Len() {
			return &msg.Error{Err: msg.ErrMalformed}
		}
		return err
	},
}

func keyFor(kind reflect.Kind) key {
	return map[reflect.Kind]key{
		reflect.Bool: keyOf[bool](), reflect.Uint8: keyOf[uint8](), reflect.Int8: keyOf[int8](),
		reflect.Uint16: keyOf[uint16](), reflect.Int16: keyOf[int16](), reflect.Uint32: keyOf[uint32](), reflect.Int32: keyOf[int32](),
		reflect.Uint64: keyOf[uint64](), reflect.Int64: keyOf[int64](), reflect.Float32: keyOf[float32](), reflect.Float64: keyOf[float64](),
		reflect.String: keyOf[string](), reflect.Slice: keyOf[[]byte](), reflect.Array: arrayKey,
	}[kind]
}

// readExtensions parses ever longer starts of rest, a field at a time, so that
// it knows which field is the first at fault.
func (r *handReader) readExtensions(v reflect.Value, rest []byte) {
	_, extensions := members(v)
	declared, seen := map[uint8]member{}, [256]bool{}
	for _, x := range extensions {
		declared[uint8(x.number)] = x
	}
	for start := r.offset(); r.Len() > 0 && r.Cause == ""; {
		at, id, path := r.offset(), r.ReadUint8(), v.Type().Name()
		r.ReadUint8()
		r.View(r.ReadCount(1))
		var soFar msg.Extensions
		err := soFar.UnmarshalBinary(rest[:r.offset()-start])
		if x, ok := declared[id]; ok {
			seen[id] = true
			if path += "." + x.name; x.Kind() == reflect.Pointer {
				x.Set(reflect.New(x.Type().Elem()))
			}
			if value := reflect.Indirect(x.Value); err == nil {
				err = keyFor(value.Kind()).get(soFar, id, value)
				r.checkText(value, path, at)
			}
		}
		r.blame(faultOf(err).Cause, path, at)
	}
	for id := range 256 {
		if x, ok := declared[uint8(id)]; ok && !seen[id] && x.Kind() != reflect.Pointer {
			r.blame("Missing", v.Type().Name()+"."+x.name, int64(r.size))
		}
	}
}
