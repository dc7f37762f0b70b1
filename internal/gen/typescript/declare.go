package typescript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// declareTypes prints the types that users see.
func (g *generator) declareTypes(out *printer, p *schema.Protocol) {
	for _, e := range p.Enums {
		g.declareEnum(out, e)
	}
	declared := map[string]bool{} // the forms of a struct share one type
	for _, s := range p.Structs {
		if !declared[s.Name] {
			declared[s.Name] = true
			g.declareStruct(out, s)
		}
	}
	for _, u := range p.Unions {
		g.declareUnion(out, u)
	}
}

func (g *generator) declareEnum(out *printer, e *schema.Enum) {
	name, base := g.names[e.Name], "number"
	if e.Kind.Width() == 8 {
		base = "bigint"
	} else if e.Kind == schema.KindString {
		base = "string"
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(e.Constants, func(c schema.Constant) bool { return c.Name == name })
	}
	out.line("")
	out.doc(e.Doc)
	out.open("export const %s = {", name)
	for _, c := range e.Constants {
		out.doc(c.Doc)
		value := c.Value
		if base == "bigint" {
			value = pure + g.bigInt(value)
		} else if base == "string" {
			value = gen.Quote(value)
		}
		out.line("%s: %s,", safeProperty(c.Name, taken), value)
	}
	out.close("} as const;")
	out.doc(e.Doc)
	// A newer peer may send any value. The "& {}" keeps editors suggesting the known ones.
	out.line("export type %[1]s = (typeof %[1]s)[keyof typeof %[1]s] | (%s & {});", name, base)
}

func (g *generator) declareStruct(out *printer, s *schema.Struct) {
	out.line("")
	out.doc(s.Doc)
	if len(s.LiveFields()) == 0 {
		out.line("export type %s = object;", g.names[s.Name])
		return
	}
	out.open("export interface %s {", g.names[s.Name])
	for _, f := range s.LiveFields() {
		out.doc(strings.TrimSpace(f.Doc) + "\n" + unitAndLimit(f.Type))
		out.line("%s: %s;", property(s, f), g.typeOf(f.Type))
	}
	out.close("}")
}

// unitAndLimit returns a sentence on what a field's Go declaration says and its
// TypeScript type cannot, or "" if there is nothing.
func unitAndLimit(t *schema.Type) string {
	if t.Kind == schema.KindOptional {
		t = t.Elem
	}
	unit := map[schema.Kind]string{schema.KindString: "bytes of UTF-8", schema.KindBytes: "bytes", schema.KindMap: "entries"}[t.Kind]
	unit = cmp.Or(unit, "elements")
	switch {
	case t.Kind == schema.KindDuration:
		return "In milliseconds."
	case t.Key != nil && t.Key.Kind == schema.KindBytes && t.Max > 0:
		return fmt.Sprintf("At most %d entries, each with the hexKey of %d bytes.", t.Max, t.Key.Length)
	case t.Key != nil && t.Key.Kind == schema.KindBytes:
		return fmt.Sprintf("Each key is the hexKey of %d bytes.", t.Key.Length)
	case t.Kind == schema.KindString && t.Length > 0:
		return fmt.Sprintf("At most %d %s.", t.Length, unit)
	case t.Length > 0:
		return fmt.Sprintf("Exactly %d %s.", t.Length, unit)
	case t.Max > 0:
		return fmt.Sprintf("At most %d %s.", t.Max, unit)
	}
	return ""
}

func (g *generator) declareUnion(out *printer, u *schema.Union) {
	var variants []string
	for _, v := range u.Variants {
		variants = append(variants, "\n  | ("+g.variantType(v.Struct, v.Name)+")")
	}
	out.line("")
	out.doc(u.Doc)
	out.line("export type %s =%s;", g.names[u.Name], strings.Join(variants, ""))
}

// variantType is a struct with its discriminant, whose name no Go field can have.
func (g *generator) variantType(s *schema.Struct, variant string) string {
	return fmt.Sprintf("{ $type: %q } & %s", variant, g.names[s.Name])
}

// typeOf returns the TypeScript type of t's values.
func (g *generator) typeOf(t *schema.Type) string {
	if t.Enum != nil {
		return g.names[t.Enum.Name]
	}
	switch t.Kind {
	case schema.KindBool:
		return "boolean"
	case schema.KindInt8, schema.KindUint8, schema.KindInt16, schema.KindUint16, schema.KindInt32, schema.KindUint32,
		schema.KindFloat32, schema.KindFloat64, schema.KindDuration:
		return "number"
	case schema.KindInt64, schema.KindUint64:
		return "bigint"
	case schema.KindTime:
		return g.global("Date")
	case schema.KindString:
		return "string"
	case schema.KindBytes:
		return g.global("Uint8Array")
	case schema.KindList, schema.KindArray:
		if nullable(t.Elem) {
			return "(" + g.typeOf(t.Elem) + ")[]"
		}
		return g.typeOf(t.Elem) + "[]"
	case schema.KindMap:
		key := "string" // for a byte array too, which a Map would compare by identity
		if t.Key.Kind != schema.KindBytes {
			key = g.typeOf(t.Key)
		}
		return fmt.Sprintf("%s<%s, %s>", g.global("Map"), key, g.typeOf(t.Elem))
	case schema.KindOptional:
		return g.typeOf(t.Elem) + " | null"
	case schema.KindStruct:
		return g.names[t.Struct.Name]
	case schema.KindUnion:
		return g.names[t.Union.Name] + " | null"
	}
	return g.unknown("kind", string(t.Kind))
}

// bigInt returns an expression for a decimal number. tsc refuses a literal such as 0n if
// the project's target is below ES2020, as that of a new Next.js project is.
func (g *generator) bigInt(decimal string) string {
	return fmt.Sprintf("%s(%q)", g.global("BigInt"), decimal)
}

func nullable(t *schema.Type) bool {
	return t.Kind == schema.KindOptional || t.Kind == schema.KindUnion
}

// zero returns an expression for a new value that is Go's zero value of t.
func (g *generator) zero(t *schema.Type) string {
	switch t.Kind {
	case schema.KindBool:
		return "false"
	case schema.KindInt64, schema.KindUint64:
		return g.bigInt("0")
	case schema.KindTime:
		return "$.zeroTime()"
	case schema.KindString:
		return `""`
	case schema.KindBytes:
		return fmt.Sprintf("new %s(%d)", g.global("Uint8Array"), t.Length)
	case schema.KindList:
		return "[]"
	case schema.KindArray:
		return fmt.Sprintf("$.repeat(%d, (): %s => %s)", t.Length, g.typeOf(t.Elem), g.zero(t.Elem))
	case schema.KindMap:
		return "new " + g.typeOf(t) + "()"
	case schema.KindOptional, schema.KindUnion:
		return "null"
	case schema.KindStruct:
		name := "zero$" + t.Struct.Name
		return g.helper(name, name, func(out *printer) {
			out.open("function %s(): %s {", name, g.typeOf(t))
			out.line("return %s;", literal(t.Struct, "", func(f *schema.Field) string { return g.zero(f.Type) }))
			out.close("}")
		}) + "()"
	}
	return "0" // typeOf refuses a kind that is no number
}

// literal returns an object with each of s's fields, and a $type if variant is set.
// The fields always come in one order, so that engines give the objects one shape.
func literal(s *schema.Struct, variant string, value func(*schema.Field) string) string {
	var properties []string
	if variant != "" {
		properties = append(properties, fmt.Sprintf("$type: %q", variant))
	}
	for _, f := range s.LiveFields() {
		properties = append(properties, property(s, f)+": "+value(f))
	}
	if len(properties) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(properties, ", ") + " }"
}
