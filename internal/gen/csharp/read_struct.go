package csharp

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// parameter returns the declaration of the parameter v, and the argument that passes
// it on. A C# struct goes by reference, with that modifier.
func (g *generator) parameter(s *schema.Struct, modifier string) (declaration, argument string) {
	c := g.classes[s.Name]
	if c.isStruct {
		return modifier + " " + c.name + " v", modifier + " v"
	}
	return c.name + " v", "v"
}

func (g *generator) inline() {
	g.line("[system::Runtime.CompilerServices.MethodImpl(%s)]", inlineName)
}

func (g *generator) neverInline() {
	g.line("[system::Runtime.CompilerServices.MethodImpl(%s)]", noInlineName)
}

// inlineIfSmall has the codec of s compiled into its callers if it is short, since a call
// would be much of its time. A longer one is kept out of them: together with a caller's
// loop it has more variables than there are registers, which costs more than the call.
func (g *generator) inlineIfSmall(s *schema.Struct) {
	const mostPieces, mostFields = 4, 16
	if inlinedPieces(s, mostPieces) <= mostPieces && len(s.Fields) <= mostFields {
		g.inline()
	} else {
		g.neverInline()
	}
}

// inlinedPieces counts the pieces of s and of the structs directly within it. It
// stops once the count is over limit.
func inlinedPieces(s *schema.Struct, limit int) int {
	count := len(s.Pieces)
	for _, piece := range s.Pieces {
		t := piece.Fields[0].Type
		if t.Kind == schema.KindOptional {
			t = t.Elem
		}
		if count <= limit && !piece.Run && t.Struct != nil {
			count += inlinedPieces(t.Struct, limit-count)
		}
	}
	return count
}

// fieldsReader returns the method that reads the fixed fields of s.
func (g *generator) fieldsReader(s *schema.Struct) string {
	return g.member("read fields "+s.ID, "Read"+s.ID, func(name string) {
		v, _ := g.parameter(s, "ref")
		g.inlineIfSmall(s)
		g.open("static int %s(%s, %s)", name, readParameters, v)
		for _, piece := range s.Pieces {
			f := piece.Fields[0]
			if piece.Run {
				g.readRun(s, piece)
			} else {
				g.read(f.Type, g.target(s, f), failIn("r", "."+f.Name))
			}
		}
		g.line("return at;")
		g.close()
	})
}

// structReader returns the method that reads s within another value, where each of
// its extensions comes from a list.
func (g *generator) structReader(s *schema.Struct) string {
	if len(s.Extensions) == 0 {
		return g.fieldsReader(s)
	}
	return g.member("read nested "+s.ID, "ReadNested"+s.ID, func(name string) {
		v, _ := g.parameter(s, "ref")
		g.open("static int %s(%s, %s)", name, readParameters, v)
		g.readFieldsAndLists(s, s.Extensions)
		g.line("return at;")
		g.close()
	})
}

func (g *generator) readFieldsAndLists(s *schema.Struct, listed []*schema.Field) {
	_, v := g.parameter(s, "ref")
	g.advance(fmt.Sprintf("%s(b, at, ref r, %s)", g.fieldsReader(s), v), "return -1;")
	for _, f := range listed {
		g.line("if (%s(b, ref r, %s) < 0) return -1;", g.listedReader(s, f), v)
	}
}

// listedReader returns the method that reads one instance's f from its list.
func (g *generator) listedReader(s *schema.Struct, f *schema.Field) string {
	return g.member("read listed "+s.ID+" "+f.Name, "Read"+s.ID+gen.Title(f.Name), func(name string) {
		v, _ := g.parameter(s, "ref")
		g.open("static int %s(system::Span<byte> b, ref runtime::Reader r, %s)", name, v)
		g.line("var list = r.BeginValue(%d);", f.Ext)
		g.open("if (list is null)")
		if !f.Retired {
			g.clear(f.Type, g.field(s, "v", f))
		}
		g.line("return 0;")
		g.close()
		g.line("b = b.Slice(0, list.End);")
		g.line("int at = list.At;")
		g.read(f.Type, g.target(s, f), failIn("r", "."+f.Name))
		g.line("r.EndValue(at);")
		g.line("return at;")
		g.close()
	})
}

// ownExtensions divides the extensions of a content's own struct into those that
// travel as lists and those that travel by themselves.
func ownExtensions(s *schema.Struct) (listed []*schema.Field, single []schema.Extension) {
	for _, f := range s.Extensions {
		x, _ := s.Area.Find(f.Ext)
		if x.Kind == schema.ExtensionList {
			listed = append(listed, f)
		} else {
			single = append(single, x)
		}
	}
	return listed, single
}

// contentReader returns the method that reads s as a content, to the end of b.
func (g *generator) contentReader(s *schema.Struct) string {
	return g.member("read content "+s.ID, "ReadContent"+s.ID, func(name string) {
		v, _ := g.parameter(s, "ref")
		if len(s.Area.Extensions) == 0 {
			g.inline()
		}
		g.open("static int %s(%s, %s)", name, readParameters, v)
		if s.Area.HasLists() {
			g.line("r.OpenLists(b, at, %s);", g.areaOf(s.Area))
		}
		listed, single := ownExtensions(s)
		g.readFieldsAndLists(s, listed)
		if len(s.Area.Extensions) == 0 {
			g.line("return r.SkipArea(b, at);")
		} else {
			g.readArea(s, single)
		}
		g.close()
	})
}

func (g *generator) readArea(s *schema.Struct, single []schema.Extension) {
	g.line("var walk = new runtime::AreaWalk(%s, at);", g.areaOf(s.Area))
	g.open("while (r.NextExtension(b, ref walk))")
	single = slices.DeleteFunc(single, func(x schema.Extension) bool { return x.Retired }) // the walk checks them
	for _, x := range single {
		g.open("if (walk.Id == %d)", x.Ext)
		target := g.field(s, "v", x.Field)
		switch x.Kind {
		case schema.ExtensionString:
			g.line("r.Text(b.Slice(walk.At, walk.Size), ref %s);", target)
		case schema.ExtensionBytes:
			g.line("r.Blob(b.Slice(walk.At, walk.Size), ref %s);", target)
		default:
			g.setFixed(x.Value, target, g.fixedAt(x.Value, "walk.At"), "", "")
		}
		g.close()
	}
	g.close()
	for _, x := range single {
		if !x.Required {
			g.open("if (!walk.Saw(%d))", x.Ext)
			g.clear(x.Type, g.field(s, "v", x.Field))
			g.close()
		}
	}
	if s.Area.HasLists() {
		g.line("return r.CloseLists(r.EndArea(b, ref walk));")
	} else {
		g.line("return r.EndArea(b, ref walk);")
	}
}

// messageReader returns the method behind m's ReadFrom.
func (g *generator) messageReader(m *schema.Message) string {
	s, c := m.Struct, g.classes[m.Struct.Name]
	return g.member("decode "+m.Name, "Decode"+s.ID, func(name string) {
		held := ""
		if c.hasSpares {
			held = ", ref long held"
		}
		g.open("internal static void %s(system::Span<byte> b, %s v%s)", name, c.name, held)
		g.line("var r = default(runtime::Reader);")
		g.line("int end = %s(b, 0, ref r, v);", g.contentReader(s))
		if c.hasSpares {
			g.open("if (r.MustTrim(b.Length, ref held))")
			g.line("if (end < 0) %s(v);", g.structClearer(s))
			g.trim(s.Area.Before, "v")
			g.close()
		}
		g.line("r.Finish(end, %q);", m.Name)
		g.close()
	})
}
