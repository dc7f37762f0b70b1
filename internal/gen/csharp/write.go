package csharp

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// Every writing method takes the writer w, the position at and the value v. It
// returns the position after the value, or -1.
const writeParameters = "ref runtime::Writer w, int at"

const refuseNull = `if (v is null) return w.Null(at, "");`

// write prints the statements that write value, a t, and move at on. They run the
// statement fail after a fault.
func (g *generator) write(t *schema.Type, value, fail string) {
	switch {
	case isNumber(t):
		g.writeNumber(t, value, fail)
	case t.Kind == schema.KindOptional:
		g.writeOptional(stretch{}, t, value, fail, roomInW)
	default:
		g.advance(g.writeCall(t, value, "at"), fail)
	}
}

// writeOptional prints the writing of the parts in before, and then of an optional.
func (g *generator) writeOptional(before stretch, t *schema.Type, value, fail string, to room) {
	flag := g.local("flag")
	g.line("byte %s = %s is null ? (byte)0 : (byte)1;", flag, value)
	before.add(1, part{Type: byteType, value: flag})
	if !isMemoryImage(t.Elem) {
		g.writeStretch(before, to)
		g.open("if (%s is not null)", value)
		g.write(t.Elem, g.present(t, value), fail)
		g.close()
		return
	}
	// A processor cannot predict which optionals are present. So a number is always
	// stored, and the position passes it only if it was present.
	g.writeParts(append(before.parts, part{Type: t.Elem, value: g.present(t, value), offset: before.size}), to)
	g.line("at += %d + %s * %d;", before.size, flag, t.Elem.MinSize)
}

// present returns what is in value, an optional that is not null.
func (g *generator) present(t *schema.Type, value string) string {
	if g.isValue(t.Elem) {
		return value + ".GetValueOrDefault()"
	}
	return value
}

// writeCall returns the call that writes anything but a number or an optional.
func (g *generator) writeCall(t *schema.Type, value, at string) string {
	var body func(*schema.Type)
	switch t.Kind {
	case schema.KindString, schema.KindBytes:
		method, form := g.textMethod(t)
		return fmt.Sprintf("w.%s(%s, %s, %s)", method, at, form, value)
	case schema.KindStruct:
		if t.IsBody() {
			return fmt.Sprintf("%s(ref w, %s, %s)", g.bodyWriter(t.Struct), at, value)
		}
		return fmt.Sprintf("%s(ref w, %s, %s)", g.structWriter(t.Struct), at, value)
	case schema.KindList:
		body = g.writeList
	case schema.KindArray:
		body = g.writeArray
	case schema.KindMap:
		body = g.writeMap
	case schema.KindUnion:
		body = g.writeUnion
	default:
		body = g.unknown
	}
	method := g.member("write "+identity(t), "Write"+describe(t), func(name string) {
		g.open("static int %s(%s, %s v)", name, writeParameters, g.typeOf(t))
		body(t)
		g.close()
	})
	return fmt.Sprintf("%s(ref w, %s, %s)", method, at, value)
}

func (g *generator) writeCount(t *schema.Type) {
	g.line(refuseNull)
	g.line("int count = v.Count;")
	g.advance(fmt.Sprintf("w.Count(at, %s, count)", g.countOf(t)), "return -1;")
}

func (g *generator) writeList(t *schema.Type) {
	g.writeCount(t)
	g.line("var slots = runtime::Values.Slots(v);")
	g.writeElements(t.Elem, "slots", "count")
}

func (g *generator) writeArray(t *schema.Type) {
	g.line(refuseNull)
	g.line("if (!w.HasLength(at, v.Length, %d)) return -1;", t.Length)
	if t.Length == 0 {
		g.line("return at;")
	} else {
		g.writeElements(t.Elem, "v", "v.Length")
	}
}

func (g *generator) writeElements(elem *schema.Type, slots, count string) {
	if isMemoryImage(elem) {
		g.line("return w.Numbers(at, %s, %s);", slots, count)
		return
	}
	g.open("for (int i = 0; i < %s; i++)", count)
	if most := g.plainSize(elem); most > 0 {
		g.line("at = %s(w.Buffer, at, %s, %s, ref i);", g.plainElementsWriter(elem.Struct, most), slots, count)
		g.line("if (i == %s) break;", count)
	}
	g.write(elem, slots+"[i]", "return w.In(i);")
	g.close()
	g.line("return at;")
}

// plainSize returns the most bytes that a t takes, if it is a struct of numbers and
// optional numbers that can always be written. For any other type it returns 0.
func (g *generator) plainSize(t *schema.Type) (most int64) {
	if t.Kind != schema.KindStruct || t.IsBody() || len(t.Struct.Extensions) > 0 {
		return 0
	}
	for _, piece := range t.Struct.Pieces {
		switch first := piece.Fields[0].Type; {
		case piece.Run && alwaysFit(g.partsOf(t.Struct, piece)):
			most += piece.Size
		case first.Kind == schema.KindOptional && isMemoryImage(first.Elem):
			most += 1 + first.Elem.MinSize
		default:
			return 0
		}
	}
	return most
}

// plainElementsWriter returns the method that writes elements from next on, until one is
// null or may not fit. The caller writes that one in the general way, which grows the
// buffer or fails. This loop calls nothing, so the JIT keeps its variables in registers.
func (g *generator) plainElementsWriter(s *schema.Struct, most int64) string {
	return g.member("write elements "+s.ID, "WriteEach"+s.ID, func(name string) {
		c := g.classes[s.Name]
		g.neverInline()
		g.open("static int %s(system::Span<byte> b, int at, %s[] slots, int count, ref int next)", name, c.name)
		g.line("int i = next;")
		g.open("for (; i < count && runtime::Bytes.Fit(b.Length, at, %d); i++)", most)
		if c.isStruct {
			g.line("ref var v = ref slots[i];")
		} else {
			g.line("var v = slots[i];")
			g.line("if (v is null) break;")
		}
		g.writePieces(s, sliceOfB)
		g.close()
		g.line("next = i;")
		g.line("return at;")
		g.close()
	})
}

func (g *generator) writeMap(t *schema.Type) {
	g.writeCount(t)
	g.line("int i = 0;")
	g.open("foreach (var pair in v)")
	g.write(t.Key, "pair.Key", "return w.In(i);")
	g.write(t.Elem, "pair.Value", "return w.In(i);")
	g.line("i++;")
	g.close()
	g.line("return at;")
}

func (g *generator) writeUnion(t *schema.Type) {
	g.line("if (v is null) return w.Byte(at, 0);")
	for _, variant := range t.Union.Variants {
		value := g.local("variant")
		g.open("if (v is %s %s)", g.classes[variant.Struct.Name].name, value)
		write := fmt.Sprintf("w.EndVariant(at, %s(ref w, at, %s), %q)", g.contentWriter(variant.Struct), value, "."+variant.Name)
		if t.Union.Counted {
			g.line("if (!w.Enter(at)) return -1;")
			write = "w.Leave(" + write + ")"
		}
		g.line("at = w.BeginVariant(at, %d);", variant.Number)
		g.line("return %s;", write)
		g.close()
	}
	g.line("return w.UnknownVariant(at);")
}
