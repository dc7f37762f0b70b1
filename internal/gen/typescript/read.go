package typescript

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// read returns an expression that reads a t from the Reader r. If that needs a
// function which is not there yet, the function is named after place.
func (g *generator) read(t *schema.Type, r, place string) string {
	switch t.Kind {
	case schema.KindOptional:
		// Engines inline only so many calls into one function, so the commonest checks are written out.
		present := fmt.Sprintf("(%[1]s.at < %[1]s.end ? %[1]s.view.getUint8(%[1]s.at++) !== 0 : $.noPresenceByte(%[1]s))", r)
		return present + " ? " + g.read(t.Elem, r, place) + " : null"
	case schema.KindStruct:
		if t.IsBody() {
			return g.bodyReader(t.Struct) + "(" + r + ")"
		}
		return g.structReader("read$", t.Struct, noArea, "") + "(" + r + ")"
	case schema.KindUnion:
		return g.unionReader(t) + "(" + r + ")"
	case schema.KindList, schema.KindArray, schema.KindMap:
		return g.collectionReader(t, place) + "(" + r + ")"
	}
	if isScalar(t) {
		return getScalar(t, r, fmt.Sprintf("$.take(%s, %d)", r, t.MinSize))
	}
	if t.Encoding == schema.Stepped {
		// A float that a function returns is allocated, so the runtime returns the integer.
		return g.fromSteps(t, "$.readZigzag("+r+")")
	}
	name, arguments := g.runtimeCall(t)
	return fmt.Sprintf("$.read%s(%s%s)", name, r, arguments)
}

func getScalar(t *schema.Type, r, at string) string {
	name, order := accessor(t)
	value := fmt.Sprintf("%s.view.get%s(%s%s)", r, name, at, order)
	if t.Kind == schema.KindBool {
		value += " !== 0"
	}
	return value
}

// contentReader returns the function that reads s as a message or, if variant is
// set, as that variant. Its caller checks an area in which nothing is known.
func (g *generator) contentReader(s *schema.Struct, variant string) string {
	switch {
	case variant == s.Name:
		return g.structReader("readVariant$", s, s.Area, variant)
	case variant != "":
		return g.structReader("readVariant$"+variant+"$", s, s.Area, variant)
	case len(s.Area.Extensions) > 0:
		return g.structReader("readContent$", s, s.Area, "")
	}
	return g.structReader("read$", s, noArea, "")
}

func (g *generator) structReader(prefix string, s *schema.Struct, area *schema.Area, variant string) string {
	name := prefix + s.ID
	return g.helper(name, name, func(out *printer) {
		var b fieldBody
		if area.HasLists() {
			b.line("const outerLists = r.lists;")
			b.line("$.findLists(r, %s);", g.area(area))
		}
		for _, piece := range pieces(s) {
			if piece.Run {
				readRun(&b, piece)
			} else {
				f := piece.Fields[0]
				b.about("." + f.Name)
				b.keep(f, g.read(f.Type, "r", s.ID+"$"+f.Name))
			}
		}
		for _, f := range listed(s, area) {
			list := fmt.Sprint("list", f.Ext)
			b.about("." + f.Name)
			b.line("const %s = $.nextListed(r, %d);", list, f.Ext)
			b.keep(f, fmt.Sprintf("%s === undefined ? %s : %s", list, g.zero(f.Type), g.read(f.Type, list, s.ID+"$"+f.Name)))
		}
		if len(area.Extensions) > 0 {
			g.readArea(&b, area)
		}
		b.line("return %s;", literal(s, variant, func(f *schema.Field) string { return "$" + f.Name }))

		r, result := "r", g.names[s.Name]
		if len(s.AllFields()) == 0 {
			r = "_r"
		}
		if variant != "" {
			result = g.variantType(s, variant)
		}
		out.function(fmt.Sprintf("%s(%s: $.Reader): %s", name, r, result), &b)
	})
}

// keep prints the reading of a field into a variable, or for a retired one, into nothing.
func (b *fieldBody) keep(f *schema.Field, value string) {
	if f.Retired {
		b.line("$.retired(%s);", value)
	} else {
		b.line("const $%s = %s;", f.Name, value)
	}
}

func readRun(b *fieldBody, run schema.Piece) {
	var leaves []string
	for _, leaf := range run.Leaves() {
		leaves = append(leaves, fmt.Sprint(leaf.Name(), ":", leaf.Type.MinSize))
	}
	at, offset := b.nextRun(), int64(0)
	b.about("")
	b.line("const %s = r.at;", at)
	b.line("if (r.end - %[1]s < %d) throw $.truncatedRun(r, %[1]s, %[3]q);", at, run.Size, strings.Join(leaves, " "))
	b.line("r.at = %s;", plus(at, run.Size))
	var get func(f *schema.Field) string
	get = func(f *schema.Field) string {
		if f.Type.Kind == schema.KindStruct {
			return literal(f.Type.Struct, "", get)
		}
		value := getScalar(f.Type, "r", plus(at, offset))
		offset += f.Type.MinSize
		return value
	}
	for _, f := range run.Fields {
		b.line("const $%s = %s;", f.Name, get(f))
	}
}

// readArea checks a content's area, and reads the extensions that travel by themselves.
func (g *generator) readArea(b *fieldBody, area *schema.Area) {
	b.about("")
	check := fmt.Sprintf("$.readArea(r, %s);", g.area(area))
	var values fieldBody
	for i, x := range area.Extensions {
		if x.Value != nil && !x.Retired {
			values.about(x.Path)
			values.line("const $%s = $.seek(r, places[%d]) ? %s : %s;", x.Name, i, g.read(x.Value, "r", ""), g.zero(x.Type))
		}
	}
	if values.usesField {
		b.usesField = true
		b.line("const places = %s", check)
		b.lines(&values.printer)
		b.line("r.at = r.end;")
	} else {
		b.line("%s", check)
	}
	if area.HasLists() {
		b.line("r.lists = outerLists;")
	}
}

func (g *generator) unionReader(t *schema.Type) string {
	name := "read$" + t.Union.Name
	return g.helper(name, name, func(out *printer) {
		b := fieldBody{usesField: true}
		b.line("const end = r.end;")
		if t.Union.Counted {
			b.line("const at = r.at;")
		}
		b.line("let value: %s = null;", g.typeOf(t))
		b.open("switch ($.enterVariant(r)) {")
		for _, v := range t.Union.Variants {
			b.open("case %d:", v.Number)
			if t.Union.Counted {
				b.line("$.descend(r, at);")
			}
			b.about("." + v.Name)
			b.line("value = %s(r);", g.contentReader(v.Struct, v.Name))
			if t.Union.Counted {
				b.line("r.depth--;")
			}
			b.line("break;")
			b.depth--
		}
		b.line("default: // null, or a variant from a later version")
		b.line("  r.at = r.end;")
		b.close("}")
		b.line("if (r.at < r.end) $.skipArea(r);")
		b.line("r.end = end;")
		b.line("return value;")
		out.function(fmt.Sprintf("%s(r: $.Reader): %s", name, g.typeOf(t)), &b)
	})
}

func (g *generator) collectionReader(t *schema.Type, place string) string {
	name := "read$" + place
	return g.helper("read "+identity(t), name, func(out *printer) {
		elem := g.read(t.Elem, "r", place+"$elem")
		out.open("function %s(r: $.Reader): %s {", name, g.typeOf(t))
		switch t.Kind {
		case schema.KindMap:
			g.readMap(out, t, elem)
		case schema.KindArray:
			if t.Plain {
				out.line("$.need(r, %d);", t.MinSize)
			}
			// The array grows as it is read, since the input may be too short for it.
			out.line("const array: %s = [];", g.typeOf(t))
			out.eachIndex(fmt.Sprint(t.Length), func() { out.line("array.push(%s);", elem) })
			out.line("return array;")
		default:
			out.line("const count = $.readCount(r, %s, %d);", g.count(t), t.ElemMinSize())
			out.line("if (count === 0) return [];")
			out.line("const list = new %s<%s>(count);", g.global("Array"), g.typeOf(t.Elem))
			out.eachIndex("count", func() { out.line("list[i] = %s;", elem) })
			out.line("return list;")
		}
		out.close("}")
	})
}

func (g *generator) readMap(out *printer, t *schema.Type, elem string) {
	out.line("const count = $.readCount(r, %s, %d);", g.count(t), t.ElemMinSize())
	out.line("const map = new %s();", g.typeOf(t))
	if t.Key.Kind == schema.KindString {
		out.line("let lossyKeys: %s<string> | undefined;", g.global("Set"))
	}
	out.eachIndex("count", func() {
		out.line("const at = r.at;")
		key := g.read(t.Key, "r", "")
		if t.Key.Kind == schema.KindBytes {
			key = "$.hexKey(" + key + ")"
		}
		out.line("const key = %s;", key)
		if t.Key.Kind == schema.KindString {
			out.line("const size = map.size;")
			out.line("map.set(key, %s);", elem)
			out.line(`if (key.includes("\ufffd")) $.checkLossyKey(r, at, (lossyKeys ??= new %s()));`, g.global("Set"))
			out.line("else if (map.size === size) throw $.repeatedKey(at);")
		} else {
			out.line("map.set(key, %s);", elem)
			out.line("if (map.size === i) throw $.repeatedKey(at);")
		}
	})
	out.line("return map;")
}
