package csharp

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// Every reading method takes the content's bytes b, the position at, the reader r
// and the value v. It returns the position after the value, or -1.
const readParameters = "system::Span<byte> b, int at, ref runtime::Reader r"

// failIn returns the statement that passes a fault on, with a field added to its
// path. cursor is the reader or the writer.
func failIn(cursor, path string) string { return fmt.Sprintf("return %s.In(%q);", cursor, path) }

// read prints the statements that read a t into the variable target and move at on.
// They run the statement fail after a fault.
func (g *generator) read(t *schema.Type, target, fail string) {
	switch {
	case isNumber(t):
		g.readNumber(t, target, fail)
	case t.Kind == schema.KindOptional:
		g.readOptional(t.Elem, target, fail)
	default:
		g.advance(g.readCall(t, target, "at"), fail)
	}
}

func (g *generator) readOptional(elem *schema.Type, target, fail string) {
	g.line("if (!r.Has(b, at, 1)) %s", fail)
	flag := g.local("flag")
	g.line("byte %s = b[at++];", flag)
	g.line("if (%s == 0) %s = null;", flag, target)
	g.open("else")
	if g.isValue(elem) {
		value := g.local("value")
		g.line("%s %s = default;", g.typeOf(elem), value)
		g.read(elem, value, fail)
		g.line("%s = %s;", target, value)
	} else {
		g.read(elem, target, fail)
	}
	g.close()
}

// readCall returns the call that reads anything but a number or an optional.
func (g *generator) readCall(t *schema.Type, target, at string) string {
	var body func(*schema.Type)
	switch t.Kind {
	case schema.KindString, schema.KindBytes:
		method, form := g.textMethod(t)
		return fmt.Sprintf("r.%s(b, %s, %s, ref %s)", method, at, form, target)
	case schema.KindStruct:
		value := "ref " + target
		if !g.isValue(t) {
			value = g.madeIfNull(t.Struct, target)
		}
		if t.IsBody() {
			return fmt.Sprintf("%s(b, %s, ref r, %s)", g.bodyReader(t.Struct), at, value)
		}
		return fmt.Sprintf("%s(b, %s, ref r, %s)", g.structReader(t.Struct), at, value)
	case schema.KindList:
		body = g.readList
	case schema.KindArray:
		body = g.readArray
	case schema.KindMap:
		body = g.readMap
	case schema.KindUnion:
		body = g.readUnion
	default:
		body = g.unknown
	}
	method := g.member("read "+identity(t), "Read"+describe(t), func(name string) {
		g.open("static int %s(%s, ref %s v)", name, readParameters, g.typeOf(t))
		body(t)
		g.close()
	})
	return fmt.Sprintf("%s(b, %s, ref r, ref %s)", method, at, target)
}

// textMethod returns the method that the reader and the writer have for a string or
// bytes, and the arguments that describe its length.
func (g *generator) textMethod(t *schema.Type) (method, form string) {
	switch {
	case isArray(t):
		return "FixedBlob", fmt.Sprint(t.Length)
	case t.Kind == schema.KindBytes:
		return "Blob", g.countOf(t)
	case t.Count == schema.CountFixed:
		return "FixedString", fmt.Sprint(t.Length, ", ", t.Limit())
	case t.Count == schema.CountCString:
		return "CString", fmt.Sprint(t.Limit())
	}
	return "String", g.countOf(t)
}

// madeIfNull returns the object in target, after putting a new one there if need be.
func (g *generator) madeIfNull(s *schema.Struct, target string) string {
	// Unlike ??=, this takes the address of an array's slot only when it must store there.
	return fmt.Sprintf("%s ?? (%[1]s = new %s())", target, g.classes[s.Name].name)
}

func (g *generator) readCount(t *schema.Type) {
	g.advance(fmt.Sprintf("r.Count(b, at, %s, %d, out int count)", g.countOf(t), saturate(t.ElemMinSize())), "return -1;")
}

func (g *generator) readList(t *schema.Type) {
	const slots = "r.Resize(ref v, count)"
	g.readCount(t)
	if isMemoryImage(t.Elem) {
		g.line("return runtime::Reader.Numbers(b, at, %s, count);", slots)
		return
	}
	g.line("at = %s(b, at, ref r, %s, count);", g.elementsReader(t.Elem), slots)
	if !g.isValue(t.Elem) && g.zero(t.Elem) != "default" {
		g.line("if (at < 0) runtime::Values.EndAtNull(v);")
	}
	g.line("return at;")
}

func (g *generator) readArray(t *schema.Type) {
	if t.Plain {
		g.line("if (!r.Has(b, at, %d)) return -1;", t.MinSize)
	}
	g.line("if (v is null || v.Length != %d) v = %s;", t.Length, g.zero(t))
	if t.Length == 0 {
		g.line("return at;")
		return
	}
	if isMemoryImage(t.Elem) {
		g.line("return runtime::Reader.Numbers(b, at, v, v.Length);")
	} else {
		g.line("return %s(b, at, ref r, v, v.Length);", g.elementsReader(t.Elem))
	}
}

// elementsReader returns the method that reads count elements into an array. The
// loop is by itself so that all its variables fit in registers.
func (g *generator) elementsReader(elem *schema.Type) string {
	return g.member("read elements "+identity(elem), "ReadEach"+describe(elem), func(name string) {
		g.open("static int %s(%s, %s[] slots, int count)", name, readParameters, g.typeOf(elem))
		g.open("for (int i = 0; i < count; i++)")
		g.read(elem, "slots[i]", "return r.In(i);")
		g.close()
		g.line("return at;")
		g.close()
	})
}

func (g *generator) readMap(t *schema.Type) {
	const fail = "return r.In(i);"
	g.readCount(t)
	g.line("if (!(v is runtime::Map%s map)) v = map = %s;", g.pairOf(t), g.zero(t))
	g.line("var pairs = r.Resize(map, count);")
	g.line("var unchanged = map.GetEnumerator();")
	g.open("for (int i = 0; i < count; i++)")
	g.line("var old = map.Unchanged && unchanged.MoveNext() ? unchanged.Current : pairs[i];")
	g.line("var key = old.Key;")
	g.line("var value = old.Value;")
	g.line("int start = at;")
	if t.Key.Kind == schema.KindBytes {
		g.advance(fmt.Sprintf("r.Key(b, at, %d, ref key)", t.Key.Length), fail)
	} else {
		g.read(t.Key, "key", fail)
	}
	if t.Key.Kind == schema.KindString {
		g.line("var encodedKey = b.Slice(start, at - start);")
		g.read(t.Elem, "value", fail)
		g.line("if (!map.Put(i, key, value, encodedKey)) return r.RepeatedKey(start, i);")
	} else {
		g.read(t.Elem, "value", fail)
		if !g.isValue(t.Elem) && (t.Elem.Kind != schema.KindOptional || !g.isValue(t.Elem.Elem)) {
			g.line("if (map.Unchanged && key == old.Key && (object?)value == (object?)old.Value) continue;")
		}
		g.line("if (!map.Put(i, key, value)) return r.RepeatedKey(start, i);")
	}
	g.close()
	g.line("return at;")
}

func (g *generator) readUnion(t *schema.Type) {
	g.line("int start = r.Variant(b, at, out uint number, out int end);")
	g.line("if (start < 0) return -1;")
	for _, variant := range t.Union.Variants {
		c := g.classes[variant.Struct.Name]
		g.open("if (number == %d)", variant.Number)
		g.line("if (!(v is %s variant)) v = variant = new %[1]s();", c.name)
		read := g.contentReader(variant.Struct) + "(b.Slice(0, end), start, ref r, variant)"
		if t.Union.Counted {
			g.line("if (!r.Enter(at)) return -1;")
			read = "r.Leave(" + read + ")"
		}
		g.line("return %s < 0 ? r.In(%q) : end;", read, "."+variant.Name)
		g.close()
	}
	g.line("v = null;")
	g.line("return end;")
}
