// Package model is a slow and plain codec that the tests compare generated code with.
//
// A fault in the generator would pass a round trip, since its encoder and decoder
// would share it. So this package shares nothing with the generator: it follows
// docs/wire-formats.md and the order of errors in package gen, learns types from
// reflection and tags, and calls package message value by value.
package model

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is what sort of value a [Type] has.
type Kind int

// The kinds.
const (
	Bool Kind = iota
	Integer
	Float
	Time
	Duration
	String
	Bytes     // []byte
	ByteArray // [N]byte
	Slice
	Array
	Map
	Pointer
	Struct
	Union
)

// Type is a Go type together with the tag options that apply to it.
type Type struct {
	Kind   Kind
	Name   string // of a struct
	Bits   int    // of a number on the wire
	Signed bool
	Native bool // Go's int or uint, which may hold more than its 32 bits on the wire
	Len    int  // of an array or a fixed string

	Key, Elem *Type
	Fields    []Field // those that are sent, in the order of their declaration
	Variants  []Variant

	encoding string // "varint", "zigzag", "be", "step" or none; "be" also for a count
	step     float64
	count    string // "len8", "len16", "len32", "fixed", "cstring" or none
	max      int
	body     bool // of a struct
}

// Field is a struct's field.
type Field struct {
	Name string
	Type *Type
	Was  []string // its earlier names
	// Retired says that its value is always zero, and that clients do not have it.
	Retired bool

	extension, required bool
	id                  uint8
}

// Variant is one of a union's structs.
type Variant struct {
	Number uint32
	Type   *Type
}

// NewField returns a field of type t whose wire tag is tag, as in "ext=3,varint".
func NewField(name string, t *Type, tag string) Field {
	f := Field{Name: name}
	options := map[string]string{}
	for option := range strings.SplitSeq(tag, ",") {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
		if key == "was" {
			f.Was = append(f.Was, value)
		}
	}
	if name == "_" {
		f.Name, f.Retired = "_"+f.Was[0], true
	}
	id, isExtension := options["ext"]
	_, optional := options["optional"]
	f.extension, f.id, f.required = isExtension, uint8(number(id)), isExtension && !optional && t.Kind != Pointer

	// The first option to reach a number wins, so "be" takes what the others leave.
	for _, encoding := range []string{"varint", "zigzag", "step", "be"} {
		if value, ok := options[encoding]; ok {
			step, _ := strconv.ParseFloat(value, 64)
			t = t.encodedAs(encoding, step)
		}
	}
	f.Type = t.counted(options)
	return f
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// encodedAs returns a copy of t in which every number that has no encoding yet has
// this one, if it suits the number. It stops at unions, bodies and extension fields.
func (t *Type) encodedAs(encoding string, step float64) *Type {
	if t == nil || t.isContent() {
		return t
	}
	c := *t
	suits := map[string]bool{"varint": t.isInteger(), "zigzag": t.isInteger(), "step": t.Kind == Float, "be": true}
	if c.encoding == "" && suits[encoding] {
		c.encoding, c.step = encoding, step
	}
	c.Key, c.Elem, c.Fields = t.Key.encodedAs(encoding, step), t.Elem.encodedAs(encoding, step), slices.Clone(t.Fields)
	for i, f := range c.Fields {
		if !f.extension {
			c.Fields[i].Type = f.Type.encodedAs(encoding, step)
		}
	}
	return &c
}

// counted returns a copy of t with the options that are about its length.
func (t *Type) counted(options map[string]string) *Type {
	if t.isContent() {
		return t
	}
	c := *t
	if t.Kind == Pointer {
		c.Elem = t.Elem.counted(options)
		return &c
	}
	for _, count := range []string{"len8", "len16", "len32", "cstring", "fixed"} {
		if value, ok := options[count]; ok {
			c.count, c.Len = count, number(value)
		}
	}
	c.max = number(options["max"])
	return &c
}

func (t *Type) isInteger() bool { return t.Kind == Integer || t.Kind == Time || t.Kind == Duration }

func (t *Type) isVarint() bool { return t.encoding != "" && t.encoding != "be" }

// limit returns the most bytes or elements that a value may have.
func (t *Type) limit() int {
	limit := math.MaxInt32
	switch t.count {
	case "len8":
		limit = math.MaxUint8
	case "len16":
		limit = math.MaxUint16
	case "fixed":
		limit = t.Len
	}
	if t.max > 0 {
		return min(limit, t.max)
	}
	return limit
}

// minSize returns the fewest bytes that a value takes, apart from extensions.
func (t *Type) minSize() int {
	switch {
	case t.body:
		return 1
	case t.Kind == Struct:
		size := 0
		for _, f := range t.Fields {
			if !f.extension {
				size += f.Type.minSize()
			}
		}
		return size
	case t.Kind == Array:
		return t.Len * t.Elem.minSize()
	case t.Kind == ByteArray, t.count == "fixed":
		return t.Len
	case t.count == "len16":
		return 2
	case t.count == "len32":
		return 4
	case t.Bits > 0 && !t.isVarint():
		return t.Bits / 8
	}
	return 1
}

// elementSize returns the fewest bytes of one of the things that t's count counts.
func (t *Type) elementSize() int {
	switch t.Kind {
	case Slice:
		return t.Elem.minSize()
	case Map:
		return t.Key.minSize() + t.Elem.minSize()
	}
	return 1
}

// isPlain reports whether any bytes of the right length are a whole value.
func (t *Type) isPlain() bool {
	switch t.Kind {
	case Bool, ByteArray:
		return true
	case Integer, Float, Duration:
		return !t.isVarint()
	case Array:
		return t.Len == 0 || t.Elem.isPlain()
	case Struct:
		return !t.body && !slices.ContainsFunc(t.Fields, func(f Field) bool { return f.extension || !f.Type.isPlain() })
	}
	return false
}

// itemType returns the type of a value's Items[i]. It is not for unions.
func (t *Type) itemType(i int) *Type {
	switch {
	case t.Kind == Struct:
		return t.Fields[i].Type
	case t.Kind == Map && i%2 == 0:
		return t.Key
	}
	return t.Elem
}

// isRetired reports whether a value's Items[i] is a retired field.
func (t *Type) isRetired(i int) bool { return t.Kind == Struct && t.Fields[i].Retired }

// inline returns the struct of a body, or t if it is none.
func (t *Type) inline() *Type {
	c := *t
	c.body = false
	return &c
}

// variant returns the struct with that number, or nil.
func (t *Type) variant(number uint64) *Type {
	for _, v := range t.Variants {
		if uint64(v.Number) == number {
			return v.Type
		}
	}
	return nil
}
