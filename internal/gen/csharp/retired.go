package csharp

import (
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// A class has no member for a retired field. It is written from a value that stays zero, and
// read into one that is dropped, by the same code as any other field. Objects among those
// are kept in static fields, so that they make no garbage.

// source returns the expression from which the field f of v, a struct s, is written.
func (g *generator) source(s *schema.Struct, f *schema.Field) string {
	if !f.Retired {
		return g.field(s, "v", f)
	}
	zero := g.zero(f.Type)
	if zero != "default" && !isNumber(f.Type) {
		kept := g.member("zero "+identity(f.Type), "Zero"+describe(f.Type), func(name string) {
			g.line("static %s %s;", g.typeOf(f.Type), name)
		})
		zero = kept + " ??= " + zero
	}
	retired := g.local("retired")
	g.line("%s %s = %s;", g.typeOf(f.Type), retired, zero)
	return retired
}

// target returns the variable into which the field f of v, a struct s, is read.
func (g *generator) target(s *schema.Struct, f *schema.Field) string {
	if !f.Retired {
		return g.field(s, "v", f)
	}
	// One that can contain itself could be read into while it is still being read.
	if !slices.ContainsFunc(f.Type.Innermost().Structs(), func(s *schema.Struct) bool { return s.Deep }) {
		return g.member("dropped "+identity(f.Type), "Dropped"+describe(f.Type), func(name string) {
			g.line("#pragma warning disable CS0414 // it may never be read")
			g.line("[system::ThreadStatic] static %s %s;", g.typeOf(f.Type), name)
			g.line("#pragma warning restore CS0414")
		})
	}
	retired := g.local("retired")
	g.line("%s %s = default;", g.typeOf(f.Type), retired)
	return retired
}
