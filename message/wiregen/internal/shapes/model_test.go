package shapes

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	msg "github.com/gamewire/gamewire/message"
)

// This file is a plain model of the generated code. It shares nothing with the
// generator: it walks values by reflection and calls package message field by field.

type codec interface {
	encoding.BinaryAppender
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

var messages = []reflect.Type{
	reflect.TypeFor[Numbers](), reflect.TypeFor[Texts](), reflect.TypeFor[Lists](), reflect.TypeFor[Snapshot](),
	reflect.TypeFor[Empty](), reflect.TypeFor[Extended](), reflect.TypeFor[Entity](), reflect.TypeFor[Awkward](),
}

func asCodec(v reflect.Value) codec { return v.Addr().Interface().(codec) }

func zero(t reflect.Type) reflect.Value { return reflect.New(t).Elem() }

// as gives v's memory another type, which keeps the bits of a NaN.
func as[T any](v reflect.Value) *T { return (*T)(v.Addr().UnsafePointer()) }

// A member is a field that is sent, made settable even if it is unexported.
type member struct {
	reflect.Value
	name, option string
	number       int // after the = in the tag
}

func members(v reflect.Value) (fixed, extensions []member) {
	for i := range v.NumField() {
		f := v.Type().Field(i)
		option, number, _ := strings.Cut(strings.TrimPrefix(f.Tag.Get("wire"), "send"), "=")
		m := member{Value: reflect.NewAt(f.Type, v.Field(i).Addr().UnsafePointer()).Elem(), name: f.Name, option: option}
		m.number, _ = strconv.Atoi(number)
		if option == "ext" {
			extensions = append(extensions, m)
		} else if option != "-" {
			fixed = append(fixed, m)
		}
	}
	return fixed, extensions
}

func encodeByHand(v reflect.Value) ([]byte, error) {
	var w msg.Writer
	writeValue(&w, member{Value: v})
	var set msg.Extensions
	_, extensions := members(v)
	for _, x := range extensions {
		if value := reflect.Indirect(x.Value); value.IsValid() {
			keyFor(value.Kind()).set(&set, uint8(x.number), value)
		}
	}
	w.WriteExtensions(set)
	return w.Bytes()
}

func writeValue(w *msg.Writer, v member) {
	switch v.Kind() {
	case reflect.Bool:
		w.WriteBool(v.Bool())
	case reflect.Int8, reflect.Uint8:
		w.WriteUint8(*as[uint8](v.Value))
	case reflect.Int16, reflect.Uint16:
		w.WriteUint16(*as[uint16](v.Value))
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		w.WriteUint32(*as[uint32](v.Value))
	case reflect.Int64, reflect.Uint64, reflect.Float64:
		w.WriteUint64(*as[uint64](v.Value))
	case reflect.String:
		map[string]func(string){
			"": w.WriteString, "len8": w.WriteString8, "len16": w.WriteString16, "len32": w.WriteString32,
			"fixed": func(s string) { w.WriteFixedString(s, v.number) },
		}[v.option](v.String())
	case reflect.Slice:
		map[string]func(int){"": w.WriteCount, "len8": w.WriteCount8, "len16": w.WriteCount16, "len32": w.WriteCount32}[v.option](v.Len())
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			writeValue(w, member{Value: v.Index(i)})
		}
	case reflect.Struct:
		fixed, _ := members(v.Value)
		for _, m := range fixed {
			writeValue(w, m)
		}
	}
}

// A fault is what the tests compare of an error.
type fault struct {
	Cause, Field string
	Offset       int64
}

var causes = map[error]string{msg.ErrTruncated: "Truncated", msg.ErrMalformed: "Malformed", msg.ErrTooLarge: "TooLarge", msg.ErrMissing: "Missing"}

func faultOf(err error) fault {
	var e *msg.Error
	if !errors.As(err, &e) {
		return fault{}
	}
	return fault{causes[e.Err], strings.TrimPrefix(e.Subject, "message: "), e.Offset}
}

// A handReader decodes by hand, and keeps the first fault.
type handReader struct {
	*msg.Reader
	size     int
	utf8Only bool // as C# is
	fault
}

func decodeByHand(v reflect.Value, data []byte, utf8Only bool) fault {
	r := &handReader{Reader: msg.NewReader(data), size: len(data), utf8Only: utf8Only}
	if r.read(member{Value: v}, v.Type().Name()); r.Cause == "" {
		r.readExtensions(v, data[r.offset():])
	}
	return r.fault
}

func (r *handReader) offset() int64 { return int64(r.size - r.Len()) }

func (r *handReader) blame(cause, path string, offset int64) {
	if r.Cause == "" && cause != "" {
		r.fault = fault{cause, path, offset}
	}
}

func (r *handReader) read(v member, path string) {
	at := r.offset()
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.ReadBool())
	case reflect.Int8, reflect.Uint8:
		*as[uint8](v.Value) = r.ReadUint8()
	case reflect.Int16, reflect.Uint16:
		*as[uint16](v.Value) = r.ReadUint16()
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		*as[uint32](v.Value) = r.ReadUint32()
	case reflect.Int64, reflect.Uint64, reflect.Float64:
		*as[uint64](v.Value) = r.ReadUint64()
	case reflect.String:
		v.SetString(map[string]func() string{
			"": r.ReadString, "len8": r.ReadString8, "len16": r.ReadString16, "len32": r.ReadString32,
			"fixed": func() string { return r.ReadFixedString(v.number) },
		}[v.option]())
		r.checkText(v.Value, path, at)
	case reflect.Slice:
		count := map[string]func(int) int{"": r.ReadCount, "len8": r.ReadCount8, "len16": r.ReadCount16, "len32": r.ReadCount32}[v.option]
		n := count(smallestSize(v.Type().Elem()))
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		r.readElements(v.Value, path)
	case reflect.Array:
		if isPlain(v.Type()) && smallestSize(v.Type()) > r.Len() {
			r.blame("Truncated", path, at) // such an array is one field
		}
		r.readElements(v.Value, path)
	case reflect.Struct:
		fixed, _ := members(v.Value)
		for _, m := range fixed {
			r.read(m, path+"."+m.name)
		}
	}
	r.blame(faultOf(r.Err()).Cause, path, at)
}

func (r *handReader) checkText(v reflect.Value, path string, at int64) {
	if r.utf8Only && v.Kind() == reflect.String && !utf8.ValidString(v.String()) {
		r.blame("Malformed", path, at)
	}
}

func (r *handReader) readElements(v reflect.Value, path string) {
	for i := 0; i < v.Len() && r.Cause == ""; i++ {
		r.read(member{Value: v.Index(i)}, fmt.Sprintf("%s[%d]", path, i))
	}
}

func smallestSize(t reflect.Type) int {
	var w msg.Writer
	writeValue(&w, member{Value: zero(t)})
	b, _ := w.Bytes()
	return len(b)
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Slice:
		return false
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		fixed, _ := members(zero(t))
		for _, m := range fixed {
			if !isPlain(m.Type()) {
				return false
			}
		}
	}
	return true
}
