package golang

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the function that turns a snapshot's rows into a value. It treats
// the value's memory as UnmarshalBinary does: it reuses slices, and never what a
// pointer or a map refers to.

func (s *snapshotPrinter) unpacker(name string) {
	s.line("\nfunc %s(tables []$wire.Rows, v *%s) error {", name, s.m.Name)
	f, root := s.function("return %s"), s.m.Snapshot.Tables[0]
	r := f.newRow(root, "tables[0].Words", "tables[0].Blobs", "Blob", "0")
	r.index = "0"
	f.unpack(r, root.Row, whole(s.m.Struct, "(*v)", s.m.Name))
	s.line("return nil\n}")
}

func (f *function) unpack(r row, n *schema.Node, at place) {
	if n.IsRetired() {
		return
	}
	switch n.Kind {
	case schema.NodeNumber:
		f.unpackNumber(r, n, at)
	case schema.NodeText:
		if text := r.blob(n.At) + ".Text"; at.Kind == schema.KindString {
			f.setString(at, text)
		} else {
			f.line("$wire.CopyText(%s, %s)", at.pointer(), text)
		}
	case schema.NodeContent:
		f.line("if content := %s.Content; len(content) == 0 {\n$wire.Zero(%s)\n} else {", r.blob(n.At), at.pointer())
		f.line("d := $wire.NewClientDecoder(content, %d)", f.traitsOf(n.Type).expansion)
		f.readBlob(n, at)
		f.line("}")
	case schema.NodeOptional:
		f.line("if %s == 0 {\n%s = nil\n} else {\n$wire.New(%s)", r.word(n.At), at.expr, at.pointer())
		f.unpack(r, n.Children[0], at.pointee(at.expr))
		f.line("}")
	case schema.NodeTable:
		f.unpackTable(r, n.Table, at)
	default:
		f.eachChild(n, at, func(child *schema.Node, at place) { f.unpack(r, child, at) })
	}
}

// readBlob reads a content column's value and its extension area from d.
func (f *function) readBlob(n *schema.Node, at place) {
	tables, area := "nil", f.expr("$wire.NoArea")
	if len(n.Area.Extensions) > 0 {
		tables, area = "&"+f.tablesName(), fmt.Sprint(f.tables.Index(n.Area))
		f.line("d.Open(%s, %s)", tables, area)
	}
	f.read(at)
	f.call(at, fmt.Sprintf("d.Finish(%s, %s, nil)", tables, area))
}

func (f *function) unpackNumber(r row, n *schema.Node, at place) {
	word := r.word(n.At)
	both := word + ", " + r.word(n.At+1)
	switch {
	case at.Encoding == schema.Stepped:
		f.setNumber(at, f.fromSteps(at.Type, "int32("+word+")"), "float64")
	case at.Kind == schema.KindBool:
		f.line("%s = %s != 0", at.expr, word)
	case at.Kind == schema.KindTime && at.Go.Named:
		f.line("*(*$time.Time)(%s) = $wire.JoinTime(%s)", at.pointer(), both)
	case at.Kind == schema.KindTime:
		f.line("%s = $wire.JoinTime(%s)", at.expr, both)
	case at.Kind == schema.KindFloat32:
		f.setNumber(at, f.expr("$math.Float32frombits(%s)", word), "float32")
	case at.Kind == schema.KindFloat64:
		f.setNumber(at, f.expr("$math.Float64frombits($wire.Join(%s))", both), "float64")
	case n.Wide():
		f.setNumber(at, f.expr("$wire.Join(%s)", both), "uint64")
	case at.Kind == schema.KindUint32:
		f.setNumber(at, word, "uint32")
	default:
		f.setNumber(at, fmt.Sprintf("%s(%s)", at.Kind, word), string(at.Kind))
	}
}

func (f *function) unpackTable(parent row, t *schema.Table, at place) {
	first, n, i, x := f.local("first"), f.local("n"), f.local("i"), f.local("x")
	f.line("%s, %s := tables[%d].Of(%s)", first, n, t.Index, parent.index)
	switch t.Kind {
	case schema.TableMap:
		f.line("$wire.NewMap(%s, %s)", at.pointer(), n)
	case schema.TableArray:
		f.line("if %s == 0 {\n$wire.Zero(%s)\n}", n, at.pointer())
	default:
		f.line("$wire.Resize(%s, %s)", at.pointer(), n)
		if at.Elem.Go.Skips {
			f.line("$wire.ClearFrom(%s, 0) // of the skipped fields, which were another element's", at.expr)
		}
	}
	words, blobs := f.local("words"), f.local("allBlobs")
	f.line("%s := tables[%d].Words[%d*%s:]", words, t.Index, t.Words, first)
	if t.Blobs > 0 {
		f.line("%s := tables[%d].Blobs[%d*%s:]", blobs, t.Index, t.Blobs, first)
	}
	f.line("for %s := 0; %[1]s < %s; %[1]s++ {", i, n)
	r := f.newRow(t, words, blobs, "Blob", i)
	r.index = first + "+" + i

	switch element := at.element(t.Row.Type, "(*"+x+")", i); {
	case t.Kind == schema.TableMap:
		key, value := f.newPair(at)
		f.unpack(r, t.Key, at.element(at.Key, key, i))
		f.unpack(r, t.Row, at.element(at.Elem, value, i))
		f.line("%s[%s] = %s", at.expr, key, value)
	case t.Kind == schema.TableArray:
		f.line("_ = %s // which may hold only the index", r.words)
		f.unpack(r, t.Row, at.element(at.Elem, at.expr+"["+i+"]", i))
	case t.Row.Type != at.Elem:
		f.line("%s := $wire.New(&%s[%s])", x, at.expr, i)
		f.unpack(r, t.Row, element)
	default:
		f.line("%s := &%s[%s]", x, at.expr, i)
		f.unpack(r, t.Row, element)
	}
	f.line("}")
}
