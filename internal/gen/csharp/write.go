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
		g.line("if (%s is null) at = w.Byte(at, 0);", value)
		g.open("else")
		g.writePresent(t.Elem, g.present(t, value), fail)
		g.close()
	default:
		g.line("if ((at = %s) < 0) %s", g.writeCall(t, value, "at"), fail)
	}
}

// writePresent prints the writing of an optional's flag and value, as one run if it can.
func (g *generator) writePresent(t *schema.Type, value, fail string) {
	if !isMemoryImage(t) {
		g.line("at = w.Byte(at, 1);")
		g.write(t, value, fail)
		return
	}
	flag := &schema.Type{Kind: schema.KindUint8, Size: schema.Size{MinSize: 1}}
	g.writeParts([]part{{Type: flag, value: "1"}, {Type: t, value: value, offset: 1}}, "at", roomInW)
	g.line("at += %d;", 1+t.MinSize)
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
	g.line("if ((at = w.Count(at, %s, count)) < 0) return -1;", g.countOf(t))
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
	g.write(elem, slots+"[i]", "return w.In(i);")
	g.close()
	g.line("return at;")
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
		g.line("at = w.BeginVariant(at, %d);", variant.Number)
		g.line("return w.EndVariant(at, %s(ref w, at, %s), %q);", g.contentWriter(variant.Struct), value, "."+variant.Name)
		g.close()
	}
	g.line("return w.UnknownVariant(at);")
}
