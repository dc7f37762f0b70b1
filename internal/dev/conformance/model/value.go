package model

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Value is a value of some [Type], in a form that any language's values map to.
type Value struct {
	// Bits holds a bool, an integer widened with its sign, a float's own bits,
	// a time's microseconds, a duration's nanoseconds or a variant's number.
	Bits uint64
	// Text holds a string or bytes.
	Text string
	// Items holds elements, fields, or a map's keys and values in turn. A pointer or
	// a union has one item, or none if it is nil.
	Items []Value
}

// The first and last microseconds of the years 1 to 9999.
const (
	firstTime int64 = -62135596800_000000
	lastTime  int64 = 253402300799_999999
)

func signed(n int64) Value { return Value{Bits: uint64(n)} }

func (t *Type) float(v Value) float64 {
	if t.Bits == 32 {
		return float64(math.Float32frombits(uint32(v.Bits)))
	}
	return math.Float64frombits(v.Bits)
}

func (t *Type) ofFloat(x float64) Value {
	if t.Bits == 32 {
		return Value{Bits: uint64(math.Float32bits(float32(x)))}
	}
	return Value{Bits: math.Float64bits(x)}
}

// narrow returns the low bits of an integer that t has room for, widened again.
func (t *Type) narrow(bits uint64) uint64 {
	spare := 64 - t.Bits
	if t.Signed {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

// Zero returns Go's zero value.
func (t *Type) Zero() (v Value) {
	switch t.Kind {
	case Time:
		return signed(firstTime)
	case ByteArray:
		v.Text = string(make([]byte, t.Len))
	case Array, Struct:
		for i := range t.Len + len(t.Fields) {
			v.Items = append(v.Items, t.itemType(i).Zero())
		}
	}
	return v
}

// Equal reports whether v and other have the same bits, with maps in the same order.
func (v Value) Equal(other Value) bool {
	return v.Bits == other.Bits && v.Text == other.Text && slices.EqualFunc(v.Items, other.Items, Value.Equal)
}

// Transform returns a copy of v in which change has replaced each value, the
// innermost first.
func (t *Type) Transform(v Value, change func(*Type, Value) Value) Value {
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		of := t.itemType(i)
		if t.Kind == Union {
			of = t.variant(v.Bits)
		}
		v.Items[i] = of.Transform(item, change)
	}
	return change(t, v)
}

// Sorted returns v with every map in ascending order, as Go writes it.
func (t *Type) Sorted(v Value) Value {
	return t.Transform(v, func(t *Type, v Value) Value {
		if t.Kind == Map {
			pairs := slices.SortedStableFunc(slices.Chunk(v.Items, 2), func(a, b []Value) int {
				if t.Key.Signed {
					return cmp.Compare(int64(a[0].Bits), int64(b[0].Bits))
				}
				return cmp.Or(cmp.Compare(a[0].Bits, b[0].Bits), cmp.Compare(a[0].Text, b[0].Text))
			})
			v.Items = slices.Concat(pairs...)
		}
		return v
	})
}

// OneNaN returns v with the same bits for every NaN.
func (t *Type) OneNaN(v Value) Value {
	return t.Transform(v, func(t *Type, v Value) Value {
		if t.Kind == Float && math.IsNaN(t.float(v)) {
			return t.ofFloat(math.NaN())
		}
		return v
	})
}

// Exceeds reports whether v has an integer or a time that Go can hold and the wire cannot.
func (t *Type) Exceeds(v Value) (exceeds bool) {
	t.Transform(v, func(t *Type, v Value) Value {
		exceeds = exceeds || t.outOfRange(v)
		return v
	})
	return exceeds
}

func (t *Type) outOfRange(v Value) bool {
	n := int64(v.Bits)
	return t.Kind == Integer && t.narrow(v.Bits) != v.Bits || t.Kind == Time && (n < firstTime || n > lastTime)
}

type mapKey struct {
	bits uint64
	text string
}

func (v Value) asKey() mapKey { return mapKey{v.Bits, v.Text} }

// Project returns what a peer whose version of the type is to should see of v. It goes by
// meaning and never by bytes: a field keeps its value under its name or an earlier one, a
// field that the sender lacks or either has retired is zero, and a variant that the peer lacks is nil.
// It reports false if the two versions disagree on what sort of value something is.
func (t *Type) Project(v Value, to *Type) (seen Value, ok bool) {
	if t.Kind != to.Kind || (t.Kind == Array || t.Kind == ByteArray) && t.Len != to.Len {
		return Value{}, false
	}
	seen, ok = Value{Bits: v.Bits, Text: v.Text}, true
	add := func(from *Type, item Value, to *Type) {
		item, fits := from.Project(item, to)
		seen.Items, ok = append(seen.Items, item), ok && fits
	}
	switch t.Kind {
	case Struct:
		for _, f := range to.Fields {
			if i := slices.IndexFunc(t.Fields, f.sameAs); i >= 0 && !f.Retired {
				add(t.Fields[i].Type, v.Items[i], f.Type)
			} else {
				seen.Items = append(seen.Items, f.Type.Zero())
			}
		}
	case Union:
		if to.variant(v.Bits) == nil {
			return Value{}, true
		}
		add(t.variant(v.Bits), v.Items[0], to.variant(v.Bits))
	default:
		for i, item := range v.Items {
			add(t.itemType(i), item, to.itemType(i))
		}
	}
	return seen, ok
}

func (f Field) sameAs(other Field) bool {
	names := append([]string{f.Name}, f.Was...)
	return slices.ContainsFunc(names, func(name string) bool { return name == other.Name || slices.Contains(other.Was, name) })
}

// ShortenReplacements returns v as a client writes it: in a string that is over its limit,
// each U+FFFD is the one byte 0xff.
func (t *Type) ShortenReplacements(v Value) Value {
	return t.Transform(v, func(t *Type, v Value) Value {
		if t.Kind == String && len(v.Text) > t.limit() {
			v.Text = strings.ReplaceAll(v.Text, "\ufffd", "\xff")
		}
		return v
	})
}
