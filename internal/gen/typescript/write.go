package typescript

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// write prints statements that check the variable value and write it to the Writer
// w as a t. If that needs a function which is not there yet, it is named after place.
func (g *generator) write(out *printer, t *schema.Type, w, value, place string) {
	switch t.Kind {
	case schema.KindOptional:
		out.open("if (%s === null) {", value)
		out.line("$.writeByte(%s, 0);", w)
		out.reopen("} else {")
		out.line("$.writeByte(%s, 1);", w)
		g.write(out, t.Elem, w, value, place)
		out.close("}")
	case schema.KindStruct:
		if t.IsBody() {
			out.line("%s(%s, %s);", g.bodyWriter(t.Struct), w, value)
		} else {
			out.line("%s(%s, %s);", g.structWriter("write$", t.Struct, noArea), w, value)
		}
	case schema.KindUnion:
		out.line("%s(%s, %s);", g.unionWriter(t), w, value)
	case schema.KindList, schema.KindArray, schema.KindMap:
		out.line("%s(%s, %s);", g.collectionWriter(t, place), w, value)
	default:
		if isScalar(t) {
			at := "at$" + strings.TrimPrefix(value, "$")
			out.line("const %s = $.reserve(%s, %d);", at, w, t.MinSize)
			setScalar(out, t, w, at, value, "")
		} else if t.Encoding == schema.Stepped {
			out.line(`if (typeof %[1]s !== "number") throw $.wrongType(%[2]s, %[2]s.at, %[1]s, "a number");`, value, w)
			// Go and C# hold a float32 already rounded, and all must arrive at the same multiple.
			out.line("$.writeSteps(%s, %s.floor(%s / %s + 0.5));", w, g.global("Math"), g.rounded(t, value), stepSize(t))
		} else {
			name, arguments := g.runtimeCall(t)
			out.line("$.write%s(%s, %s%s);", name, w, value, arguments)
		}
	}
}

// fits maps each integer to an expression that equals %s only if that is in range.
var fits = map[schema.Kind]string{
	schema.KindInt8: "(%s << 24) >> 24", schema.KindUint8: "(%s & 0xff)",
	schema.KindInt16: "(%s << 16) >> 16", schema.KindUint16: "(%s & 0xffff)",
	schema.KindInt32: "(%s | 0)", schema.KindUint32: "%s >>> 0",
}

// setScalar prints the check and the store of a scalar whose room is reserved. The
// checks are written out, because an engine inlines only so many calls in one
// function, and must allocate a float to pass it to any other.
func setScalar(out *printer, t *schema.Type, w, at, value, path string) {
	subject, field := w+", "+at+", "+value, ""
	if path != "" {
		field = fmt.Sprintf(", %q", path)
	}
	switch t.Kind {
	case schema.KindBool:
		out.line(`if (typeof %s !== "boolean") throw $.wrongType(%s, "a boolean"%s);`, value, subject, field)
		value += " ? 1 : 0"
	case schema.KindFloat32:
		// The square of the largest float32 is just over 1e77.
		out.line(`if (typeof %[1]s !== "number" || %[1]s * %[1]s > 1e77) $.checkFloat32(%s%s);`, value, subject, field)
	case schema.KindFloat64:
		out.line(`if (typeof %s !== "number") throw $.wrongType(%s, "a number"%s);`, value, subject, field)
	default:
		out.line(`if (typeof %[1]s !== "number" || %s !== %[1]s) throw $.badInteger(%[3]s, %s%s);`,
			value, fmt.Sprintf(fits[t.Kind], value), subject, bounds(t.Kind), field)
	}
	name, order := accessor(t)
	out.line("%s.view.set%s(%s, %s%s);", w, name, at, value, order)
}

// contentWriter returns the function that writes s as a message or a variant.
func (g *generator) contentWriter(s *schema.Struct) string {
	if len(s.Area.Extensions) > 0 {
		return g.structWriter("writeContent$", s, s.Area)
	}
	return g.structWriter("write$", s, noArea)
}

func (g *generator) structWriter(prefix string, s *schema.Struct, area *schema.Area) string {
	name := prefix + s.ID
	return g.helper(name, name, func(out *printer) {
		var b fieldBody
		load := func(f *schema.Field) (value string) {
			b.about("." + f.Name)
			if f.Retired {
				b.line("const $%s = $.retired<%s>(%s);", f.Name, g.typeOf(f.Type), g.zero(f.Type))
			} else {
				b.line("const $%s = value.%s;", f.Name, property(s, f))
			}
			return "$" + f.Name
		}
		b.line(`if (typeof value !== "object" || value === null) throw $.wrongType(w, w.at, value, "an object");`)
		if area.HasLists() {
			b.line("const outerLists = w.lists;")
			b.line("w.lists = undefined;")
		}
		for _, piece := range pieces(s) {
			if piece.Run {
				writeRun(&b, s, piece)
			} else {
				f := piece.Fields[0]
				value := load(f)
				g.write(&b.printer, f.Type, "w", value, s.ID+"$"+f.Name)
			}
		}
		for _, f := range listed(s, area) {
			value := load(f)
			list := fmt.Sprint("list", f.Ext)
			b.line("const %s = $.addListed(w, %d);", list, f.Ext)
			if f.Type.Kind == schema.KindOptional {
				b.line("if (%s === null) %s.nulls++;", value, list)
			}
			g.write(&b.printer, f.Type, list, value, s.ID+"$"+f.Name)
		}
		for _, x := range area.Extensions {
			if x.Value == nil {
				b.about(x.Path)
				b.line("$.writeList(w, %d);", x.Ext)
			} else {
				value := load(x.Field)
				g.writeExtension(&b.printer, x, value)
			}
		}
		if area.HasLists() {
			b.line("w.lists = outerLists;")
		}
		out.function(fmt.Sprintf("%s(w: $.Writer, value: %s): void", name, g.names[s.Name]), &b)
	})
}

func writeRun(b *fieldBody, s *schema.Struct, run schema.Piece) {
	at, offset := b.nextRun(), int64(0)
	b.about("")
	b.line("const %s = $.reserve(w, %d);", at, run.Size)
	var set func(s *schema.Struct, fields []*schema.Field, owner, prefix, path string)
	set = func(s *schema.Struct, fields []*schema.Field, owner, prefix, outerPath string) {
		for _, f := range fields {
			value, path := prefix+"$"+f.Name, outerPath+"."+f.Name
			b.line("const %s = %s.%s;", value, owner, property(s, f))
			if inner := f.Type.Struct; inner != nil {
				b.line(`if (typeof %[1]s !== "object" || %[1]s === null) throw $.wrongType(w, %s, %[1]s, "an object", %[3]q);`, value, plus(at, offset), path)
				set(inner, inner.Fields, value, value, path)
			} else {
				setScalar(&b.printer, f.Type, "w", plus(at, offset), value, path)
				offset += f.Type.MinSize
			}
		}
	}
	set(s, run.Fields, "value", "", "")
}

// writeExtension writes an extension that travels by itself, unless it is null.
func (g *generator) writeExtension(out *printer, x schema.Extension, value string) {
	if x.Type.Kind == schema.KindOptional {
		out.open("if (%s !== null) {", value)
		defer out.close("}")
	}
	size := ""
	if x.Value.Fixed {
		size = fmt.Sprint(", ", x.Value.MinSize)
	}
	out.line("const origin%[1]d = $.beginExtension(w, %[1]d, %d%s);", x.Ext, x.Kind, size)
	g.write(out, x.Value, "w", value, "")
	out.line("w.origin = origin%d;", x.Ext)
}

func (g *generator) unionWriter(t *schema.Type) string {
	name := "write$" + t.Union.Name
	return g.helper(name, name, func(out *printer) {
		b := fieldBody{usesField: true}
		b.open("if (value === null) {")
		b.line("$.writeByte(w, 0);")
		b.line("return;")
		b.close("}")
		b.line(`if (typeof value !== "object") throw $.wrongType(w, w.at, value, "an object or null");`)
		b.line("const outerOrigin = w.origin;")
		b.open("switch (value.$type) {")
		for _, v := range t.Union.Variants {
			b.open("case %q:", v.Name)
			if t.Union.Counted {
				b.line("$.descend(w, w.at - w.origin);")
			}
			b.line("$.beginVariant(w, %d);", v.Number)
			b.about("." + v.Name)
			b.line("%s(w, value);", g.contentWriter(v.Struct))
			b.line("break;")
			b.depth--
		}
		b.line("default:")
		b.line("  throw $.unknownVariant(w, %q);", g.names[t.Union.Name])
		b.close("}")
		b.line("$.endVariant(w, outerOrigin);")
		if t.Union.Counted {
			b.line("w.depth--;")
		}
		out.function(fmt.Sprintf("%s(w: $.Writer, value: %s): void", name, g.typeOf(t)), &b)
	})
}

func (g *generator) collectionWriter(t *schema.Type, place string) string {
	name := "write$" + place
	return g.helper("write "+identity(t), name, func(out *printer) {
		out.open("function %s(w: $.Writer, value: %s): void {", name, g.typeOf(t))
		switch t.Kind {
		case schema.KindMap:
			out.line("$.writeCount(w, $.sizeOf(w, value), %s);", g.count(t))
		case schema.KindArray:
			out.line("$.checkLength(w, $.lengthOf(w, value), %d);", t.Length)
		default:
			out.line("$.writeCount(w, $.lengthOf(w, value), %s);", g.count(t))
		}
		out.line("let i = 0;")
		out.catching("i", func() {
			if t.Kind == schema.KindMap {
				out.open("for (const [key, elem] of value) {")
				if t.Key.Kind == schema.KindBytes {
					out.line("$.writeHexKey(w, key, %d);", t.Key.Length)
				} else {
					g.write(out, t.Key, "w", "key", "")
				}
			} else {
				out.open("for (const elem of value) {")
			}
			g.write(out, t.Elem, "w", "elem", place+"$elem")
			out.line("i++;")
			out.close("}")
		})
		out.close("}")
	})
}
