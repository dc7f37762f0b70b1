package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// largestStruct is the most bytes that a C# struct may take. Past that, copying it
// by accident costs more than a reference does.
const largestStruct = 64

// class is the C# class or struct of one Go struct, whatever its forms on the wire.
type class struct {
	name   string
	form   *schema.Struct    // any one of them
	fields map[string]string // C# names, by Go's
	names  nameSet           // of its members

	isStruct bool
	// hasSpares says that a list or a map within it can keep more than the value needs.
	hasSpares bool
}

// describeClasses decides the names and the kind of every struct type.
func (g *generator) describeClasses() {
	// Messages and variants are read in place through an interface, which a struct cannot be.
	needed := map[string]bool{}
	for _, m := range g.protocol.Messages {
		needed[m.Struct.Name] = true
	}
	for _, u := range g.protocol.Unions {
		for _, v := range u.Variants {
			needed[v.Struct.Name] = true
		}
	}

	g.classes = map[string]*class{}
	for _, s := range g.protocol.Structs {
		if g.classes[s.Name] != nil {
			continue
		}
		c := &class{name: typeName(s.Name), form: s}
		var fields []string
		for _, f := range s.LiveFields() {
			fields = append(fields, f.Name)
		}
		c.names = newNameSet(reservedFields, []string{strings.TrimPrefix(c.name, "@")})
		c.fields = c.names.takeAll(fields)

		c.isStruct = !needed[s.Name] && g.isSmallValue(s)
		c.hasSpares = slices.ContainsFunc(s.LiveFields(), func(f *schema.Field) bool { return g.hasSpares(f.Type) })
		g.classes[s.Name] = c
	}
}

// isSmallValue reports whether s holds only value types, in at most largestStruct bytes.
func (g *generator) isSmallValue(s *schema.Struct) bool {
	if slices.ContainsFunc(s.LiveFields(), func(f *schema.Field) bool { return !g.isValue(f.Type) }) {
		return false
	}
	size, _ := layoutOf(s)
	return size <= largestStruct
}

// layoutOf returns the size and the alignment of a struct of numbers, with its fields in order.
func layoutOf(s *schema.Struct) (size, align int64) {
	roundUp := func(size, align int64) int64 { return (size + align - 1) / align * align }
	align = 1
	for _, f := range s.LiveFields() {
		fieldSize, fieldAlign := f.Type.Kind.Width(), f.Type.Kind.Width()
		if f.Type.Kind == schema.KindStruct {
			fieldSize, fieldAlign = layoutOf(f.Type.Struct)
		}
		size = roundUp(size, fieldAlign) + fieldSize
		align = max(align, fieldAlign)
	}
	return roundUp(max(size, 1), align), align
}

// field returns the expression for f in value, which is of the struct s.
func (g *generator) field(s *schema.Struct, value string, f *schema.Field) string {
	return value + "." + g.classes[s.Name].fields[f.Name]
}

// isNumber reports whether t is one number on the wire, as bools, enums and times are too.
func isNumber(t *schema.Type) bool { return t.Kind.Width() > 0 }

// isValue reports whether t is a C# value type that cannot be null.
func (g *generator) isValue(t *schema.Type) bool {
	if t.Kind != schema.KindStruct {
		return isNumber(t)
	}
	c := g.classes[t.Struct.Name]
	return c != nil && c.isStruct // one that is not described yet contains itself, as only a class can
}

// isArray reports whether t is a Go array, of bytes or of anything else.
func isArray(t *schema.Type) bool {
	return t.Kind == schema.KindArray || t.Kind == schema.KindBytes && t.Count == schema.CountFixed
}

// elementOf returns the element of a list or an array, also of one of bytes.
func elementOf(t *schema.Type) *schema.Type {
	if t.Kind == schema.KindBytes {
		return &schema.Type{Kind: schema.KindUint8}
	}
	return t.Elem
}

var numberTypes = map[schema.Kind]string{
	schema.KindBool: "bool", schema.KindInt8: "sbyte", schema.KindUint8: "byte",
	schema.KindInt16: "short", schema.KindUint16: "ushort", schema.KindInt32: "int", schema.KindUint32: "uint",
	schema.KindInt64: "long", schema.KindUint64: "ulong", schema.KindFloat32: "float", schema.KindFloat64: "double",
	schema.KindTime: "system::DateTime", schema.KindDuration: "system::TimeSpan",
}

// typeOf returns t's C# type.
func (g *generator) typeOf(t *schema.Type) string {
	switch {
	case t.Enum != nil && t.Kind != schema.KindString:
		return typeName(t.Enum.Name)
	case numberTypes[t.Kind] != "":
		return numberTypes[t.Kind]
	case isArray(t):
		return g.typeOf(elementOf(t)) + "[]"
	}
	switch t.Kind {
	case schema.KindString:
		return "string"
	case schema.KindList, schema.KindBytes:
		return "wire::WireList<" + g.typeOf(elementOf(t)) + ">"
	case schema.KindMap:
		return "system::Collections.Generic.Dictionary" + g.pairOf(t)
	case schema.KindOptional:
		return g.typeOf(t.Elem) + "?"
	case schema.KindStruct:
		return g.classes[t.Struct.Name].name
	case schema.KindUnion:
		return typeName(t.Union.Name) + "?"
	}
	g.unknown(t)
	return "object"
}

// pairOf returns a map's type arguments.
func (g *generator) pairOf(t *schema.Type) string {
	return "<" + g.typeOf(t.Key) + ", " + g.typeOf(t.Elem) + ">"
}

// zero returns a new value that equals Go's zero value of t. It is "default" for
// a type whose fields need no initializer.
func (g *generator) zero(t *schema.Type) string {
	switch {
	case t.Kind == schema.KindTime:
		return "runtime::Values.ZeroTime"
	case g.isValue(t), t.Kind == schema.KindOptional, t.Kind == schema.KindUnion:
		return "default"
	case t.Kind == schema.KindString:
		return `""`
	case t.Kind == schema.KindMap:
		return fmt.Sprintf("new runtime::Map%s(%s)", g.pairOf(t), g.comparer(t.Key))
	case !isArray(t):
		return "new " + g.typeOf(t) + "()"
	}
	elem := elementOf(t)
	if zero := g.zero(elem); zero != "default" {
		return fmt.Sprintf("runtime::Values.Filled<%s>(%d, () => %s)", g.typeOf(elem), t.Length, zero)
	}
	return fmt.Sprintf("runtime::Values.Array<%s>(%d)", g.typeOf(elem), t.Length)
}

// comparer returns what hashes a map's keys. Narrow keys are too few to be made to collide much.
func (g *generator) comparer(key *schema.Type) string {
	switch {
	case key.Kind == schema.KindString:
		return "runtime::TextKeys.Comparer"
	case key.Kind == schema.KindBytes:
		return "runtime::ByteKeys.Comparer"
	case key.Kind.Width() >= 4:
		return "runtime::NumberKeys<" + g.typeOf(key) + ">.Comparer"
	}
	return "null"
}

var opNames = map[schema.Op]string{
	schema.OpCount: "Count", schema.OpCount8: "Count8", schema.OpCount16: "Count16", schema.OpCount16BE: "Count16BE",
	schema.OpCount32: "Count32", schema.OpCount32BE: "Count32BE",
}

// countOf returns the form and the limit of t's count, as arguments for the runtime.
func (g *generator) countOf(t *schema.Type) string {
	if t.CountOp() == schema.OpCount && t.Count != schema.CountUvarint {
		g.unknown(t)
	}
	return fmt.Sprintf("runtime::Op.%s, %d", opNames[t.CountOp()], t.Limit())
}
