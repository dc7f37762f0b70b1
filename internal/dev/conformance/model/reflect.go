package model

import (
	"maps"
	"reflect"
	"slices"
	"time"
)

// Unions repeats a package's union directives, which reflection cannot see. It gives each
// interface's variants by number, as the struct or the pointer that a decoder should yield.
type Unions map[reflect.Type]map[uint32]any

var timeType = reflect.TypeFor[time.Time]()

// TypeOf returns the model of a Go type.
func (u Unions) TypeOf(goType reflect.Type) *Type {
	return modeller{u, map[reflect.Type]*Type{}}.typeOf(goType, false)
}

type modeller struct {
	unions   Unions
	contents map[reflect.Type]*Type // the unions and bodies so far, which may not be whole yet
}

// typeOf makes the struct within goType a body if asBody is set.
func (m modeller) typeOf(goType reflect.Type, asBody bool) *Type {
	switch {
	case m.contents[goType] != nil && (asBody || goType.Kind() == reflect.Interface):
		return m.contents[goType]
	case goType.ConvertibleTo(timeType):
		return &Type{Kind: Time, Bits: 64, Signed: true}
	case goType == reflect.TypeFor[time.Duration]():
		return &Type{Kind: Duration, Bits: 64, Signed: true}
	}
	switch kind := goType.Kind(); kind {
	case reflect.Bool:
		return &Type{Kind: Bool}
	case reflect.Int, reflect.Uint:
		return &Type{Kind: Integer, Bits: 32, Signed: kind == reflect.Int, Native: true}
	case reflect.Float32, reflect.Float64:
		return &Type{Kind: Float, Bits: goType.Bits()}
	case reflect.String:
		return &Type{Kind: String}
	case reflect.Slice:
		if goType.Elem() == reflect.TypeFor[byte]() {
			return &Type{Kind: Bytes}
		}
		elem := m.typeOf(goType.Elem(), asBody)
		if elem.minSize() == 0 {
			elem = m.typeOf(goType.Elem(), true)
		}
		return &Type{Kind: Slice, Elem: elem}
	case reflect.Array:
		if goType.Elem() == reflect.TypeFor[byte]() {
			return &Type{Kind: ByteArray, Len: goType.Len()}
		}
		return &Type{Kind: Array, Len: goType.Len(), Elem: m.typeOf(goType.Elem(), asBody)}
	case reflect.Map:
		return &Type{Kind: Map, Key: m.typeOf(goType.Key(), false), Elem: m.typeOf(goType.Elem(), asBody)}
	case reflect.Pointer:
		return &Type{Kind: Pointer, Elem: m.typeOf(goType.Elem(), asBody)}
	case reflect.Struct:
		t := &Type{Kind: Struct, Name: goType.Name()}
		if asBody {
			t = NewBody(goType.Name())
			m.contents[goType] = t
		}
		for _, f := range sentFields(goType) {
			t.Fields = append(t.Fields, NewField(f.Name, m.typeOf(f.Type, holdsBody(goType, f)), f.Tag.Get("wire")))
		}
		return t
	case reflect.Interface:
		t := &Type{Kind: Union}
		m.contents[goType] = t
		for _, number := range slices.Sorted(maps.Keys(m.unions[goType])) {
			of := structOf(m.unions[goType][number])
			variant := m.typeOf(of, false)
			if variant.Kind != Struct {
				variant = NewValueVariant(of.Name(), variant)
			}
			t.Variants = append(t.Variants, Variant{number, variant})
		}
		return t
	}
	return &Type{Kind: Integer, Bits: goType.Bits(), Signed: reflect.Zero(goType).CanInt()}
}

func sentFields(goType reflect.Type) (sent []reflect.StructField) {
	for i := range goType.NumField() {
		if f := goType.Field(i); f.Tag.Get("wire") != "-" {
			sent = append(sent, f)
		}
	}
	return sent
}

func structOf(variant any) reflect.Type {
	t := reflect.TypeOf(variant)
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// field returns a field of v that can be read and set even if it is unexported.
func field(v reflect.Value, f reflect.StructField) reflect.Value {
	return reflect.NewAt(f.Type, v.FieldByIndex(f.Index).Addr().UnsafePointer()).Elem()
}

// addressable returns a copy of v whose address can be taken.
func addressable(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

// float32Bits points at a float32's bits. Reflection would pass it through a
// float64, which changes a signalling NaN.
func float32Bits(v reflect.Value) *uint32 { return (*uint32)(v.Addr().UnsafePointer()) }

// Get returns the value of the addressable from, whose model is t. Its maps are in no order.
func (u Unions) Get(t *Type, from reflect.Value) (v Value) {
	switch t.Kind {
	case Bool:
		if from.Bool() {
			v.Bits = 1
		}
	case Integer, Duration:
		if t.Signed {
			return signed(from.Int())
		}
		v.Bits = from.Uint()
	case Float:
		if t.Bits == 64 {
			return t.ofFloat(from.Float())
		}
		v.Bits = uint64(*float32Bits(from))
	case Time:
		return signed(from.Convert(timeType).Interface().(time.Time).UnixMicro())
	case String:
		v.Text = from.String()
	case Bytes, ByteArray:
		v.Text = string(from.Bytes())
	case Slice, Array:
		for i := range from.Len() {
			v.Items = append(v.Items, u.Get(t.Elem, from.Index(i)))
		}
	case Map:
		for key, value := range from.Seq2() {
			v.Items = append(v.Items, u.Get(t.Key, addressable(key)), u.Get(t.Elem, addressable(value)))
		}
	case Pointer:
		if !from.IsNil() {
			v.Items = []Value{u.Get(t.Elem, from.Elem())}
		}
	case Struct:
		if from.Kind() != reflect.Struct {
			return Value{Items: []Value{u.Get(t.Fields[0].Type, from)}}
		}
		for i, f := range sentFields(from.Type()) {
			v.Items = append(v.Items, u.Get(t.Fields[i].Type, field(from, f)))
		}
	case Union:
		// A struct in the place of its pointer, or the reverse, reads as nil and so shows.
		for number, variant := range u[from.Type()] {
			if reflect.TypeOf(variant) == reflect.TypeOf(from.Interface()) {
				v.Bits = uint64(number)
				v.Items = []Value{u.Get(t.variant(v.Bits), addressable(reflect.Indirect(from.Elem())))}
			}
		}
	}
	return v
}

// Set stores v in the addressable zero value to, whose model is t.
func (u Unions) Set(t *Type, to reflect.Value, v Value) {
	build := func(t *Type, goType reflect.Type, v Value) reflect.Value {
		built := reflect.New(goType).Elem()
		u.Set(t, built, v)
		return built
	}
	switch t.Kind {
	case Bool:
		to.SetBool(v.Bits != 0)
	case Integer, Duration:
		if t.Signed {
			to.SetInt(int64(v.Bits))
		} else {
			to.SetUint(v.Bits)
		}
	case Float:
		if t.Bits == 64 {
			to.SetFloat(t.float(v))
		} else {
			*float32Bits(to) = uint32(v.Bits)
		}
	case Time:
		to.Set(reflect.ValueOf(time.UnixMicro(int64(v.Bits)).UTC()).Convert(to.Type()))
	case String:
		to.SetString(v.Text)
	case Bytes:
		to.SetBytes([]byte(v.Text))
	case ByteArray:
		copy(to.Bytes(), v.Text)
	case Slice:
		to.Set(reflect.MakeSlice(to.Type(), len(v.Items), len(v.Items)))
		fallthrough
	case Array:
		for i, item := range v.Items {
			u.Set(t.Elem, to.Index(i), item)
		}
	case Map:
		to.Set(reflect.MakeMap(to.Type()))
		for pair := range slices.Chunk(v.Items, 2) {
			to.SetMapIndex(build(t.Key, to.Type().Key(), pair[0]), build(t.Elem, to.Type().Elem(), pair[1]))
		}
	case Pointer:
		if len(v.Items) > 0 {
			to.Set(build(t.Elem, to.Type().Elem(), v.Items[0]).Addr())
		}
	case Struct:
		if to.Kind() != reflect.Struct {
			u.Set(t.Fields[0].Type, to, v.Items[0])
			return
		}
		for i, f := range sentFields(to.Type()) {
			if !t.isRetired(i) {
				u.Set(t.Fields[i].Type, field(to, f), v.Items[i])
			}
		}
	case Union:
		if variant, ok := u[to.Type()][uint32(v.Bits)]; ok {
			built := build(t.variant(v.Bits), structOf(variant), v.Items[0])
			if built.Type() != reflect.TypeOf(variant) {
				built = built.Addr()
			}
			to.Set(built)
		}
	}
}
