package golang

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints decoding. The code returns at the first failure, so that no count
// is trusted once the bytes have run out.

// checkRead returns the decoder's failure, if it has one, as that of a place.
func (f *function) checkRead(at place) {
	f.failIf(f.decoder+".Failed()", fmt.Sprintf("%s.Err(%s)", f.decoder, at.where()))
}

// call prints a call that returns an error about a part of a place.
func (f *function) call(at place, call string) {
	f.failIf("err := "+call+"; err != nil", f.expr("$wire.In(err, %s)", at.where()))
}

// readContent reads a message or a variant, with its extension area.
func (f *function) readContent(at place) {
	area := at.Struct.Area
	if area.HasLists() {
		f.line("d.Open(&%s, %d)", f.tablesName(), f.tables.Index(area))
	}
	f.readFields(at, ownLists(at.Struct))
	if len(area.Extensions) == 0 {
		f.line("if d.More() {")
		f.call(at, f.expr("d.Finish(nil, $wire.NoArea, nil)"))
		f.line("}")
		return
	}
	f.line("var values [%d][]byte", len(area.Extensions))
	f.call(at, fmt.Sprintf("d.Finish(&%s, %d, values[:])", f.tablesName(), f.tables.Index(area)))
	for i, x := range area.Extensions {
		if x.Kind != schema.ExtensionList {
			f.readAlone(f.target(at, x.Field), x, fmt.Sprintf("values[%d]", i))
		}
	}
}

// readAlone sets an extension that is no list from its bytes, which are nil if it
// is absent.
func (f *function) readAlone(at place, x schema.Extension, bytes string) {
	if !x.Required {
		f.line("if %s == nil {\n$wire.Zero(%s)\n} else {", bytes, at.pointer())
		defer f.line("}")
	}
	if at.Kind == schema.KindOptional {
		p := f.local("p")
		f.line("%s := $wire.New(%s)", p, at.pointer())
		at = at.pointee(p)
	}
	switch {
	case at.Fixed:
		f.get(at, bytes, 0)
	case at.Kind == schema.KindString:
		f.setString(at, "string("+bytes+")")
	default:
		f.line("$wire.SetBytes(d, %s, %s)", at.pointer(), bytes)
	}
}

// readFields reads a struct's fixed fields, and those extensions from their lists.
func (f *function) readFields(at place, listed []*schema.Field) {
	for _, piece := range at.Struct.Pieces {
		if !piece.Run {
			f.read(f.target(at, piece.Fields[0]))
			continue
		}
		if piece.Size == 0 {
			continue
		}
		b := f.view(piece.Size, fmt.Sprintf("%s.Short(%q, %s)", f.decoder, runSizes(piece), at.where()))
		f.moveFields(at, piece.Fields, f.get, b, 0)
	}
	for _, field := range listed {
		value := f.target(at, field)
		inner := *f
		inner.decoder = f.local("list")
		f.line("%s := %s.Next(%d)\nif %[1]s != nil {", inner.decoder, f.decoder, field.Ext)
		inner.read(value)
		f.line("%s.Return(%s)\n} else {\n$wire.Zero(%s)\n}", f.decoder, inner.decoder, value.pointer())
	}
}

// runSizes describes a fixed run for wire.Decoder.Short.
func runSizes(run schema.Piece) string {
	var sizes []string
	for _, leaf := range run.Leaves() {
		sizes = append(sizes, fmt.Sprintf("%s:%d", leaf.Name(), leaf.Type.MinSize))
	}
	return strings.Join(sizes, " ")
}

// view takes size bytes or returns err, and returns the variable that holds them.
func (f *function) view(size int64, err string) string {
	b := f.local("b")
	f.line("%s := %s.View(%d)", b, f.decoder, size)
	f.failIf(fmt.Sprintf("len(%s) < %d", b, size), err)
	return b
}

func (f *function) read(at place) {
	d := f.decoder
	switch {
	case at.Plain && at.MinSize == 0:
		return
	case at.Flat && at.Kind != schema.KindStruct:
		f.move(at, f.get, f.view(at.MinSize, fmt.Sprintf("%s.Err(%s)", d, at.where())), 0)
		return
	}
	switch at.Kind {
	case schema.KindStruct:
		if at.IsBody() {
			f.call(at, fmt.Sprintf("%s(%s, %s)", f.bodyReader(at.Struct), d, at.pointer()))
		} else if hasFunctions(at.Type) {
			f.call(at, fmt.Sprintf("%s(%s, %s)", f.reader(at.Type), d, at.argument()))
		} else {
			f.readFields(at, at.Struct.Extensions)
		}
	case schema.KindUnion:
		f.call(at, fmt.Sprintf("%s(%s, %s)", f.unionReader(at.Union), d, at.pointer()))
	case schema.KindOptional:
		f.readOptional(at)
	case schema.KindArray:
		if at.Plain { // it is one field to an error, even if it is too large for a run
			f.failIf(fmt.Sprintf("!%s.Has(%d)", d, at.MinSize), fmt.Sprintf("%s.Err(%s)", d, at.where()))
		}
		f.readElements(at)
	case schema.KindList:
		f.readList(at)
	case schema.KindMap:
		f.readMap(at)
	default:
		f.readValue(at)
		f.checkRead(at)
	}
}

func (f *file) reader(t *schema.Type) string {
	return f.structFunction("read", t, func(name, param string, each func(*function, func(place))) {
		fn := f.function("return %s")
		f.line("\nfunc %s(d *$wire.Decoder, %s) error {", name, param)
		if t.Kind != schema.KindStruct {
			fn.blocks = fn.declareBlocks(t.Elem)
			fn.gaps = stringGaps(t.Elem.Struct)
			if fn.gaps != nil {
				f.line("gapped := d.StartGaps(%d * len(all))", t.Elem.MinSize)
			}
		}
		each(fn, func(at place) { fn.readFields(at, at.Struct.Extensions) })
		f.line("return nil\n}")
	})
}

// readOptional always allocates, because other values may share what the old pointer points to.
func (f *function) readOptional(at place) {
	f.line("if %s.Present(%d) {", f.decoder, budget.Allocation(at.Elem.Go.Size))
	if at.Elem.Plain && at.Elem.MinSize == 0 {
		f.line("$wire.New(%s)", at.pointer())
	} else {
		p := f.local("p")
		f.line("%s := %s", p, f.newPointee(at))
		f.read(at.pointee(p))
	}
	f.line("} else {")
	f.checkRead(at)
	f.line("%s = nil\n}", at.expr)
}

// readCount reads the count of a list or a map, charges for its memory with the method
// afford, and returns the variable that holds it.
func (f *function) readCount(at place, afford string, elemSize int64) string {
	d, n := f.decoder, f.local("n")
	count := fmt.Sprintf("%s := %s.Count(%s, %s, %d)", n, d, f.form(at.Type), f.limit(at.Type), min(at.ElemMinSize(), schema.MaxContent))
	start := f.local("start")
	f.line("%s := %s.Offset()\n%s", start, d, count)
	f.failIf(fmt.Sprintf("!%s.%s(%s, %s, %d)", d, afford, start, n, elemSize), fmt.Sprintf("%s.Err(%s)", d, at.where()))
	return n
}

func (f *function) readList(at place) {
	d, elem := f.decoder, at.Elem
	n := f.readCount(at, "AffordSlice", elem.Go.Size)
	holdsPointers, keep := elem.Go.Skips || f.traitsOf(elem).memory, "Keep"
	if holdsPointers {
		keep = "KeepToClear"
	}
	f.line("if %s.%s($wire.Cap(%s), %s, %d) {\n%[3]s = %[3]s[:%[4]s]", d, keep, at.expr, n, elem.Go.Size)
	if elem.Go.Skips {
		f.line("$wire.ClearFrom(%s, 0) // of the skipped fields of earlier elements, too", at.expr)
	} else if holdsPointers {
		f.line("$wire.ClearFrom(%s, %s)", at.expr, n)
	}
	f.line("} else {\n$wire.Make(%s, %s)\n}", at.pointer(), n)
	if !elem.Flat {
		f.readElements(at)
		return
	}
	b := f.local("b")
	f.line("%s := %s.View(%d * %s)", b, d, elem.MinSize, n)
	f.moveElements(at, f.get, b, 0)
}

func (f *function) readElements(at place) {
	if hasFunctions(at.Elem) {
		f.call(at, fmt.Sprintf("%s(%s, %s)", f.reader(at.Type), f.decoder, at.argument()))
	} else {
		f.loop(at, f.read)
	}
}

func (f *function) readMap(at place) {
	n := f.readCount(at, "AffordMap", pairSize(at.Type))
	d, i, start := f.decoder, f.local("i"), f.local("start")
	f.line("$wire.NewMap(%s, %s)", at.pointer(), n)
	f.line("for %s := 0; %[1]s < %s; %[1]s++ {\n%[3]s := %s.Offset()", i, n, start, d)
	key, value := f.newPair(at)
	pair := at.element(at.Key, key, i)
	f.read(pair)
	f.read(at.element(at.Elem, value, i))
	f.line("%s[%s] = %s", at.expr, key, value)
	f.failIf(fmt.Sprintf("len(%s) == %s", at.expr, i), f.expr("$wire.RepeatedKey(%s, %s)", start, pair.where()))
	f.line("}")
}

// newPair declares a zero key and value for the map at a place, and returns them.
func (f *function) newPair(at place) (key, value string) {
	pair := f.local("pair")
	f.line("%s := $wire.NewPair(%s)", pair, at.expr)
	return pair + ".Key", pair + ".Value"
}

// readValue reads a string, bytes, or a number that is in no run.
func (f *function) readValue(at place) {
	d, bits := f.decoder, 8*at.Kind.Width()
	encoding := map[schema.Encoding]string{
		schema.LittleEndian: "LittleEndian", schema.BigEndian: "BigEndian", schema.Varint: "Varint", schema.Zigzag: "ZigzagVarint",
	}[at.Encoding]
	switch {
	case at.Kind == schema.KindString && at.Count == schema.CountFixed:
		f.setString(at, fmt.Sprintf("%s.FixedString(%d)", d, at.Length))
	case at.Kind == schema.KindString && at.Count == schema.CountCString:
		f.setString(at, fmt.Sprintf("%s.CString(%s)", d, f.limit(at.Type)))
	case at.Kind == schema.KindString && f.stringsRead < len(f.gaps):
		f.readGappedString(at)
	case at.Kind == schema.KindString:
		f.setString(at, fmt.Sprintf("%s.String(%s, %s)", d, f.form(at.Type), f.limit(at.Type)))
	case at.Kind == schema.KindBytes:
		f.line("$wire.SetBytes(%s, %s, %[1]s.Bytes(%[3]s, %s))", d, at.pointer(), f.form(at.Type), f.limit(at.Type))
	case at.Kind.IsFloat() && at.Encoding == schema.Stepped:
		f.setNumber(at, f.fromSteps(at.Type, d+".Steps()"), "float64")
	case !at.Kind.IsInteger() || encoding == "":
		f.unknown(at.Type)
	case at.Kind == schema.KindTime && at.Go.Named:
		f.line("*(*$time.Time)(%s) = %s.Time($wire.%s)", at.pointer(), d, encoding)
	case at.Kind == schema.KindTime:
		f.line("%s = %s.Time($wire.%s)", at.expr, d, encoding)
	case at.Kind.IsSigned():
		f.setNumber(at, f.expr("%s.Signed($wire.%s, %d)", d, encoding, bits), "int64")
	default:
		f.setNumber(at, fmt.Sprintf("%s.Unsigned(%d)", d, bits), "uint64")
	}
}

// fromSteps returns the float64 that an int32 number of steps stands for.
func (f *file) fromSteps(t *schema.Type, steps string) string {
	if least, most, clamps := t.StepRange(); clamps {
		steps = f.expr("$wire.Clamp(%s, %d, %d)", steps, least, most)
	}
	// The outer conversion forbids a fused multiply-add, which would round differently.
	return fmt.Sprintf("float64(float64(%s)*%s)", steps, step(t))
}

func (f *function) setString(at place, value string) {
	if at.Go.Named {
		f.line("$wire.SetString(%s, %s)", at.pointer(), value)
	} else {
		f.line("%s = %s", at.expr, value)
	}
}
