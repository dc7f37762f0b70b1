package csharp

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// fieldsWriter returns the method that writes the fixed fields of s.
func (g *generator) fieldsWriter(s *schema.Struct) string {
	return g.member("write fields "+s.ID, "Write"+s.ID, func(name string) {
		v, _ := g.parameter(s, "in")
		g.inlineIfSmall(s)
		g.open("static int %s(%s, %s)", name, writeParameters, v)
		if !g.classes[s.Name].isStruct {
			g.line(refuseNull)
		}
		g.writePieces(s, roomInW)
		g.line("return at;")
		g.close()
	})
}

// writePieces prints the writing of the fixed fields of s. Finding room costs more than
// storing a number, so a fixed run shares its room with the numbers and flag that follow it.
func (g *generator) writePieces(s *schema.Struct, to room) {
	var pending stretch
	for _, piece := range s.Pieces {
		f := piece.Fields[0]
		value, path := g.source(s, f), "."+f.Name
		switch {
		case piece.Run:
			pending.add(piece.Size, g.partsOf(s, piece)...)
		case isNumber(f.Type) && f.Type.Fixed:
			pending.add(f.Type.MinSize, part{Type: f.Type, value: value, path: path})
		case f.Type.Kind == schema.KindOptional:
			g.writeOptional(pending, f.Type, value, failIn("w", path), to)
			pending = stretch{}
		default:
			g.writeStretch(pending, to)
			pending = stretch{}
			g.write(f.Type, value, failIn("w", path))
		}
	}
	g.writeStretch(pending, to)
}

// structWriter returns the method that writes s within another value, where each of
// its extensions goes to a list.
func (g *generator) structWriter(s *schema.Struct) string {
	if len(s.Extensions) == 0 {
		return g.fieldsWriter(s)
	}
	return g.member("write nested "+s.ID, "WriteNested"+s.ID, func(name string) {
		v, _ := g.parameter(s, "in")
		g.open("static int %s(%s, %s)", name, writeParameters, v)
		g.writeFieldsAndLists(s, s.Extensions)
		g.line("return at;")
		g.close()
	})
}

func (g *generator) writeFieldsAndLists(s *schema.Struct, listed []*schema.Field) {
	g.advance(fmt.Sprintf("%s(ref w, at, v)", g.fieldsWriter(s)), "return -1;")
	if len(listed) > 0 {
		g.line("runtime::Writer list;")
		g.line("int inList;")
	}
	for _, f := range listed {
		present := "true"
		if f.Type.Kind == schema.KindOptional {
			present = g.source(s, f) + " is not null"
		}
		g.line("inList = w.BeginValue(%d, out list);", f.Ext)
		g.line("if (!w.EndValue(ref list, %s(ref list, inList, v), %s)) return -1;", g.listedWriter(s, f), present)
	}
}

// listedWriter returns the method that writes one instance's f.
func (g *generator) listedWriter(s *schema.Struct, f *schema.Field) string {
	return g.member("write listed "+s.ID+" "+f.Name, "Write"+s.ID+gen.Title(f.Name), func(name string) {
		v, _ := g.parameter(s, "in")
		g.open("static int %s(%s, %s)", name, writeParameters, v)
		g.write(f.Type, g.source(s, f), failIn("w", "."+f.Name))
		g.line("return at;")
		g.close()
	})
}

// contentWriter returns the method that writes s as a content.
func (g *generator) contentWriter(s *schema.Struct) string {
	if len(s.Area.Extensions) == 0 {
		return g.fieldsWriter(s)
	}
	return g.member("write content "+s.ID, "WriteContent"+s.ID, func(name string) {
		v, _ := g.parameter(s, "in")
		g.open("static int %s(%s, %s)", name, writeParameters, v)
		if s.Area.HasLists() {
			g.line("w.OpenLists();")
		}
		listed, _ := ownExtensions(s)
		g.writeFieldsAndLists(s, listed)
		for _, x := range s.Area.Extensions {
			if x.Kind == schema.ExtensionList {
				g.line("at = w.List(at, %d);", x.Ext)
			} else {
				g.writeExtension(x, g.source(s, x.Field))
			}
		}
		if s.Area.HasLists() {
			g.line("w.CloseLists();")
		}
		g.line("return at;")
		g.close()
	})
}

// writeExtension prints the writing of an extension that travels by itself.
func (g *generator) writeExtension(x schema.Extension, value string) {
	if x.Type.Kind == schema.KindOptional {
		g.open("if (%s is not null)", value)
		defer g.close()
		value = g.present(x.Type, value)
	}
	start := g.local("start")
	g.line("int %s = at;", start)
	g.line("at = w.Extension(at, %d, %d);", x.Ext, x.Kind)
	// The count of a string or of bytes serves as the field's length.
	if x.Value.Fixed {
		g.line("at = w.Uvarint(at, %d);", x.Value.MinSize)
	}
	g.write(x.Value, value, "return w.InExtension("+start+`, "`+x.Path+`");`)
}

// messageWriter returns the method behind m's WriteTo.
func (g *generator) messageWriter(m *schema.Message) string {
	s := m.Struct
	return g.member("encode "+m.Name, "Encode"+s.ID, func(name string) {
		g.open("internal static void %s(system::Buffers.IBufferWriter<byte> output, %s v)", name, g.classes[s.Name].name)
		g.line("var w = new runtime::Writer(output.GetSpan(%d));", s.MinSize)
		g.line("int end = %s(ref w, 0, v);", g.contentWriter(s))
		g.line("w.Finish(end, %q, output);", m.Name)
		g.close()
	})
}
