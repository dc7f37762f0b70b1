package golang

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// A keyed list within a union, an unkeyed list or a map with string keys is no table,
// but a replica must still get it in the order of its keys. This file prints the code
// that sees to that. It is written out in place, so it stops at a body, and at a union
// that can contain itself.

// orderContent prints a check of the keyed lists within a content that dst has. The
// caller's value must not change, so if any is out of order, the content is decoded to a
// copy, which is sorted and encoded again.
func (f *function) orderContent(n *schema.Node, at place) {
	f.line("ordered := true")
	f.eachKeyedList(at, func(list place, key func(i string) string) {
		i := f.local("i")
		f.line("for %s := range %s {", i, list.expr)
		if element := list.element(list.Elem, list.expr+"["+i+"]", i); element.Kind == schema.KindOptional {
			f.failIf(element.expr+" == nil", f.expr("$wire.NilElement(%s)", element.where()))
		}
		f.line("ordered = ordered && (%s == 0 || %s < %s)\n}", i, key(i+"-1"), key(i))
	})
	sorted := at
	sorted.expr = "(*sorted)"
	f.line("if !ordered {\nsorted := $wire.NewPointee(%s)", at.pointer())
	f.line("d := $wire.NewDecoder(dst[len(packer.Bytes):], 0)")
	f.readBlob(n, sorted)
	f.eachKeyedList(sorted, func(list place, key func(i string) string) {
		path, wide := list.KeyPath(), "uint64"
		if path[len(path)-1].Type.Kind.IsSigned() {
			wide = "int64"
		}
		f.failIf(f.expr("!$wire.SortByKey(%s, func(at int) %s { return %[2]s(%s) })", list.expr, wide, key("at")), f.expr("$wire.SameKey(%s)", list.where()))
	})
	f.encodeContent(n, sorted)
	f.line("}")
}

// eachKeyedList prints loops that reach each keyed list at a place, the outer ones first.
// body gets the list, and a function that returns the key of an element.
func (f *function) eachKeyedList(at place, body func(list place, key func(i string) string)) {
	holds := func(t *schema.Type) bool { return holdsKeyedList(t, map[*schema.Struct]bool{}) }
	if path := at.KeyPath(); path != nil {
		body(at, func(i string) string {
			key := at.expr + "[" + i + "]"
			for _, field := range path {
				key += "." + field.Name
			}
			return key
		})
	}
	if !holds(at.Type) || at.Elem != nil && !holds(at.Elem) {
		return
	}
	switch at.Kind {
	case schema.KindStruct:
		for _, field := range at.Struct.LiveFields() {
			f.eachKeyedList(at.member(field), body)
		}
	case schema.KindOptional:
		f.line("if %s != nil {", at.expr)
		f.eachKeyedList(at.pointee(at.expr), body)
		f.line("}")
	case schema.KindMap:
		value := f.local("value")
		f.line("for _, %s := range %s {", value, at.expr)
		f.eachKeyedList(place{at.Elem, value, at.path + "[?]", at.indexes}, body)
		f.line("}")
	case schema.KindUnion:
		x := f.local("variant")
		f.line("switch %s := %s.(type) {", x, at.expr)
		for _, v := range at.Union.Variants {
			variant := place{v.Struct.Area.Before, x, at.path + "." + v.Name, at.indexes}
			for _, star := range []string{"", "*"} {
				if holds(variant.Type) && (v.ValueFits || star == "*") {
					f.line("case %s:", fmt.Sprint(star, f.variantType(v.Struct)))
					f.eachKeyedList(variant, body)
				}
			}
		}
		f.line("}")
	default:
		f.loop(at, func(element place) { f.eachKeyedList(element, body) })
	}
}

// holdsKeyedList reports whether t is or has a keyed list. It passes over the structs in
// seen, since one may be reached in very many ways.
func holdsKeyedList(t *schema.Type, seen map[*schema.Struct]bool) bool {
	switch {
	case t.KeyPath() != nil:
		return true
	case t.Elem != nil:
		return holdsKeyedList(t.Elem, seen)
	case t.IsBody(), slices.ContainsFunc(t.Structs(), func(s *schema.Struct) bool { return s.Deep && t.Union != nil }):
		return false
	case t.Union != nil:
		return slices.ContainsFunc(t.Union.Variants, func(v *schema.Variant) bool { return holdsKeyedList(v.Struct.Area.Before, seen) })
	case t.Struct == nil || seen[t.Struct]:
		return false
	}
	seen[t.Struct] = true
	return slices.ContainsFunc(t.Struct.LiveFields(), func(f *schema.Field) bool { return holdsKeyedList(f.Type, seen) })
}
