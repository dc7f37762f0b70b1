package csharp

import (
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// clear prints the statement that gives target Go's zero value, as an absent
// extension does. It keeps target's objects, so that it makes no garbage.
func (g *generator) clear(t *schema.Type, target string) {
	zero := g.zero(t)
	switch {
	case g.isValue(t), t.Kind == schema.KindOptional, t.Kind == schema.KindUnion, t.Kind == schema.KindString:
		g.line("%s = %s;", target, zero)
	case isArray(t):
		g.line("if (%s?.Length != %d) %[1]s = %[3]s; else %s(%[1]s);", target, t.Length, zero, g.arrayClearer(t))
	case t.Kind == schema.KindStruct:
		g.line("if (%s is null) %[1]s = %s; else %s(%[1]s);", target, zero, g.structClearer(t.Struct))
	case t.Kind == schema.KindMap:
		g.line("if (%s is null) %[1]s = %s; else runtime::Values.Empty(%[1]s);", target, zero)
	default:
		g.line("if (%s is null) %[1]s = %s; else runtime::Values.Shorten(%[1]s, 0);", target, zero)
	}
}

func (g *generator) arrayClearer(t *schema.Type) string {
	elem := elementOf(t)
	if g.zero(elem) == "default" {
		return "runtime::Values.Zero"
	}
	return g.member("clear "+identity(t), "Clear"+describe(t), func(name string) {
		g.open("static void %s(%s v)", name, g.typeOf(t))
		g.open("for (int i = 0; i < v.Length; i++)")
		g.clear(elem, "v[i]")
		g.close()
		g.close()
	})
}

func (g *generator) structClearer(s *schema.Struct) string {
	return g.member("clear struct "+s.Name, "Clear"+s.Name, func(name string) {
		g.open("static void %s(%s v)", name, g.classes[s.Name].name)
		for _, f := range s.LiveFields() {
			g.clear(f.Type, g.field(s, "v", f))
		}
		g.close()
	})
}

// hasSpares reports whether a t can keep elements from earlier reads, to use them again.
func (g *generator) hasSpares(t *schema.Type) bool {
	switch {
	case isArray(t), t.Kind == schema.KindOptional:
		return g.hasSpares(elementOf(t))
	case t.Kind == schema.KindStruct, t.Kind == schema.KindUnion:
		return slices.ContainsFunc(t.Structs(), func(s *schema.Struct) bool {
			c := g.classes[s.Name]
			return c == nil || c.hasSpares // one that is not described yet contains itself, and may well have
		})
	}
	return t.Kind == schema.KindList || t.Kind == schema.KindBytes || t.Kind == schema.KindMap
}

// trim prints the statement that lets go of the spares within value, if it can have any.
func (g *generator) trim(t *schema.Type, value string) {
	if t.Kind == schema.KindOptional {
		t = t.Elem
	}
	if !g.hasSpares(t) {
		return
	}
	method := g.member("trim "+g.typeOf(t), "Trim"+describe(t), func(name string) {
		g.open("static void %s(%s v)", name, g.typeOf(t))
		g.line("if (v is null) return;")
		g.trimWithin(t)
		g.close()
	})
	g.line("%s(%s);", method, value)
}

func (g *generator) trimWithin(t *schema.Type) {
	switch t.Kind {
	case schema.KindStruct:
		for _, f := range t.Struct.LiveFields() {
			g.trim(f.Type, g.field(t.Struct, "v", f))
		}
		return
	case schema.KindUnion:
		for _, variant := range t.Union.Variants {
			g.trim(variant.Struct.Area.Before, "v as "+g.classes[variant.Struct.Name].name)
		}
		return
	case schema.KindList, schema.KindBytes, schema.KindMap:
		g.line("runtime::Values.Trim(v);")
	}
	if elem := elementOf(t); g.hasSpares(elem) {
		g.open("foreach (var element in v)")
		if t.Kind == schema.KindMap {
			g.trim(elem, "element.Value")
		} else {
			g.trim(elem, "element")
		}
		g.close()
	}
}
