package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// part is one value of a fixed run: a number, an array, or a class, whose own
// parts follow it. A C# struct has no part but those of its fields.
type part struct {
	*schema.Type
	value  string // the C# expression
	path   string
	offset int64
}

// partsOf returns the parts of a run of the struct s, which is in the variable v.
func (g *generator) partsOf(s *schema.Struct, run schema.Piece) []part {
	var parts []part
	var offset int64
	var add func(s *schema.Struct, fields []*schema.Field, outer part)
	add = func(s *schema.Struct, fields []*schema.Field, outer part) {
		for _, f := range fields {
			p := part{f.Type, g.field(s, outer.value, f), outer.path + "." + f.Name, offset}
			if isNumber(f.Type) || !g.isValue(f.Type) {
				parts = append(parts, p)
			}
			if f.Type.Kind == schema.KindStruct {
				add(f.Type.Struct, f.Type.Struct.Fields, p)
			} else {
				offset += f.Type.MinSize
			}
		}
	}
	add(s, run.Fields, part{value: "v"})
	return parts
}

// alwaysFit reports whether the parts of a run are all numbers whose every value can be written.
func alwaysFit(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool { return !isNumber(p.Type) || p.Kind == schema.KindDuration })
}

// room is where generated code finds the bytes of a run.
type room int

const (
	sliceOfB room = iota // in the span b, which is known to be long enough
	roomInW              // in the writer w, which grows
)

// bytes returns the expression for the span of size bytes at a position.
func (r room) bytes(at string, size int64) string {
	if r == roomInW {
		return fmt.Sprintf("w.Room(%s, %d)", at, size)
	}
	return fmt.Sprintf("b.Slice(%s, %d)", at, size)
}

// view prints a variable that views the numbers from parts[0] up to the next array,
// and returns its name.
func (g *generator) view(parts []part, in room) string {
	var fields []string
	var size int64
	for _, p := range parts {
		if isArray(p.Type) {
			break
		}
		if isNumber(p.Type) {
			fields = append(fields, fmt.Sprintf("public %s At%d;", rawType(p.Type), p.offset))
			size += p.MinSize
		}
	}
	layout := g.packedStruct(fields, size)
	name := g.local("run")
	g.line("ref %s %s = ref runtime::Bytes.As<%[1]s>(%[3]s);", layout, name, in.bytes(plus("at", parts[0].offset), size))
	return name
}

// loneNumber returns the variable that views one number's bytes at a position.
func (g *generator) loneNumber(t *schema.Type, at string, in room) string {
	layout := g.packedStruct([]string{"public " + rawType(t) + " At0;"}, t.MinSize)
	return fmt.Sprintf("runtime::Bytes.As<%s>(%s).At0", layout, in.bytes(at, t.MinSize))
}

// packedStruct returns the name of a struct with those fields and no padding. A number can
// lie at any address, and under IL2CPP on 32-bit ARM a long that is not aligned faults.
// A packed struct tells the C++ compiler to expect that, so even one number gets one.
func (g *generator) packedStruct(fields []string, size int64) string {
	return g.member("run "+strings.Join(fields, ""), fmt.Sprint("Run", size), func(name string) {
		g.line("[system::Runtime.InteropServices.StructLayout(system::Runtime.InteropServices.LayoutKind.Sequential, Pack = 1)]")
		g.open("struct %s", name)
		for line := range slices.Chunk(fields, 4) {
			g.line("%s", strings.Join(line, " "))
		}
		g.close()
	})
}

// readRun prints the reading of a fixed run, with one check of the bytes left.
func (g *generator) readRun(s *schema.Struct, run schema.Piece) {
	if run.Size > 0 {
		var layout []string
		for _, leaf := range run.Leaves() {
			layout = append(layout, fmt.Sprint(leaf.Name(), " ", leaf.Type.MinSize))
		}
		g.line("if (!runtime::Bytes.Fit(b.Length, at, %d)) return r.CutShort(b.Length, at, %q);", run.Size, strings.Join(layout, " "))
	}
	g.readParts(g.partsOf(s, run))
	g.line("at += %d;", run.Size)
}

// readParts prints the reading of a run that is known to be whole, which cannot fail.
func (g *generator) readParts(parts []part) {
	view := ""
	for i, p := range parts {
		switch {
		case isArray(p.Type):
			g.line("%s;", g.readCall(p.Type, p.value, plus("at", p.offset)))
			view = ""
		case !isNumber(p.Type):
			g.line("_ = %s;", g.madeIfNull(p.Type.Struct, p.value))
		case len(parts) == 1:
			g.setFixed(p.Type, p.value, g.fixedAt(p.Type, "at"), "", "")
		default:
			if view == "" {
				view = g.view(parts[i:], sliceOfB)
			}
			g.setFixed(p.Type, p.value, fmt.Sprint(view, ".At", p.offset), "", "")
		}
	}
}

// stretch is parts that follow each other on the wire, and so can be written together.
type stretch struct {
	parts []part
	size  int64
}

var byteType = &schema.Type{Kind: schema.KindUint8, Size: schema.Size{MinSize: 1, Fixed: true}}

// add appends parts that take size bytes, with offsets that count from the first of them.
func (s *stretch) add(size int64, parts ...part) {
	for _, p := range parts {
		p.offset += s.size
		s.parts = append(s.parts, p)
	}
	s.size += size
}

func (g *generator) writeStretch(s stretch, to room) {
	single := len(s.parts) == 1 && isNumber(s.parts[0].Type)
	switch {
	case single && to == roomInW:
		g.writeNumber(s.parts[0].Type, s.parts[0].value, failIn("w", s.parts[0].path))
	case single && rawType(s.parts[0].Type) == "byte":
		g.line("b[at++] = %s;", g.bitsOf(s.parts[0].Type, s.parts[0].value, "", ""))
	case len(s.parts) > 0:
		g.writeParts(s.parts, to)
		g.line("at += %d;", s.size)
	}
}

// writeParts can fail where C# has values that Go has not: nulls, arrays of
// another length and durations that are too long.
func (g *generator) writeParts(parts []part, to room) {
	view := ""
	for i, p := range parts {
		start, fail := plus("at", p.offset), failIn("w", p.path)
		switch {
		case isArray(p.Type):
			g.line("if (%s < 0) %s", g.writeCall(p.Type, p.value, start), fail)
			view = ""
		case !isNumber(p.Type):
			g.line("if (%s is null) return w.Null(%s, %q);", p.value, start, p.path)
		default:
			if view == "" {
				view = g.view(parts[i:], to)
			}
			g.line("%s.At%d = %s;", view, p.offset, g.bitsOf(p.Type, p.value, start, fail))
		}
	}
}
