package golang

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the function that turns a value into a snapshot's rows.

func (s *snapshotPrinter) packer(name string) {
	s.line("\nfunc %s(packer *$wire.Packer, v *%s) error {", name, s.m.Name)
	f, root := s.function("return %s"), s.m.Snapshot.Tables[0]
	words, blobs := f.addRows(root, "1")
	f.pack(f.newRow(root, words, blobs, "Span", "0"), root.Row, whole(s.m.Struct, "(*v)", s.m.Name))
	s.line("return nil\n}")
}

// addRows adds n rows to a table, and returns the variables that hold them.
func (f *function) addRows(t *schema.Table, n string) (words, blobs string) {
	words, blobs = f.local("words"), f.local("spans")
	if t.Words > 0 {
		f.line("%s := packer.AddWords(%d, %d*%s)", words, t.Index, t.Words, n)
	}
	if t.Blobs > 0 {
		f.line("%s := packer.AddBlobs(%d, %d*%s)", blobs, t.Index, t.Blobs, n)
	}
	return words, blobs
}

func (f *function) unfitIf(test string) { f.failIf(test, f.expr("$wire.ErrUnfit")) }

func (f *function) unfitIfLong(at place) {
	if at.Limit() <= schema.MaxContent {
		f.unfitIf(fmt.Sprintf("len(%s) > %d", at.expr, at.Limit()))
	}
}

func (f *function) pack(r row, n *schema.Node, at place) {
	if n.IsRetired() { // its words start as zeros, its blobs empty, and its tables with no rows
		return
	}
	switch n.Kind {
	case schema.NodeNumber:
		if n != r.Key {
			f.packNumber(r, n, at)
		}
	case schema.NodeText:
		f.unfitIfLong(at)
		f.line("%s = packer.Blob(append(packer.Bytes, %s...))", r.blob(n.At), at.expr)
	case schema.NodeContent:
		f.packContent(r, n, at)
	case schema.NodeOptional:
		f.line("if %s != nil {\n%s = 1", at.expr, r.word(n.At))
		f.pack(r, n.Children[0], at.pointee(at.expr))
		f.line("}")
	case schema.NodeTable:
		f.packTable(r, n.Table, at)
	default:
		f.eachChild(n, at, func(child *schema.Node, at place) { f.pack(r, child, at) })
	}
}

func (f *function) packNumber(r row, n *schema.Node, at place) {
	word, low := r.word(n.At), r.word(n.At+1)
	if at.Go.Native {
		f.unfitIf(fmt.Sprintf("int64(%s) != int64(%s(%[1]s))", at.expr, at.Kind))
	}
	switch bits := 8 * at.Kind.Width(); {
	case at.Encoding == schema.Stepped:
		f.unfitIf(f.expr("!$wire.PutSteps(&%s, %s)", word, f.steps(at)))
	case at.Kind == schema.KindBool:
		f.line("%s = uint32($wire.Bit(%s))", word, f.convert(at, "bool"))
	case at.Kind == schema.KindTime:
		f.unfitIf(f.expr("$wire.CheckTime(%s) != nil", f.time(at)))
		f.line("%s, %s = $wire.SplitTime(%s)", word, low, f.time(at))
	case at.Kind == schema.KindFloat32:
		f.line("%s = $math.Float32bits(%s)", word, f.convert(at, "float32"))
	case at.Kind == schema.KindFloat64:
		f.line("%s, %s = $wire.Split($math.Float64bits(%s))", word, low, f.convert(at, "float64"))
	case bits == 64:
		f.line("%s, %s = $wire.Split(%s)", word, low, f.convert(at, "uint64"))
	case bits == 32:
		f.line("%s = %s", word, f.convert(at, "uint32"))
	default:
		f.line("%s = uint32(%s)", word, f.convert(at, fmt.Sprint("uint", bits)))
	}
}

func (f *function) packTable(parent row, t *schema.Table, at place) {
	f.unfitIfLong(at)
	words, blobs := f.addRows(t, "len("+at.expr+")")
	begin := func(element place) row {
		r := f.newRow(t, words, blobs, "Span", element.indexes[len(element.indexes)-1])
		for i := range parent.Keys {
			f.line("%s = %s", r.word(i), parent.word(i))
		}
		return r
	}
	if t.Kind == schema.TableMap {
		pairs, order := f.sortedPairs(f.expr("$wire.SortIntegers(packer.Maps(), %s)", at.expr))
		f.eachPair(at, pairs, order, func(key, value place) {
			r := begin(key)
			f.packNumber(r, t.Key, key)
			f.pack(r, t.Row, value)
		})
		return
	}
	i, x := f.local("i"), f.local("x")
	f.line("for %s := range %s {", i, at.expr)
	element := at.element(t.Row.Type, "(*"+x+")", i)
	switch r := begin(element); {
	case t.Kind == schema.TableArray:
		f.line("%s = uint32(%s)", r.word(t.Key.At), i)
		f.pack(r, t.Row, at.element(at.Elem, at.expr+"["+i+"]", i))
	case t.Row.Type != at.Elem:
		f.line("%s := %s[%s]", x, at.expr, i)
		f.failIf(x+" == nil", f.expr("$wire.NilElement(%s)", element.where()))
		f.packElement(r, element)
	default:
		f.line("%s := &%s[%s]", x, at.expr, i)
		f.packElement(r, element)
	}
	f.line("}")
}

// packElement packs an element of a keyed list. The rows of its own tables start with its
// key, so that is packed first, wherever the struct declares it.
func (f *function) packElement(r row, element place) {
	key := element
	for _, field := range r.Type.KeyPath() {
		key = key.member(field)
	}
	f.packNumber(r, r.Key, key)
	f.pack(r, r.Row, element)
}

func (f *function) packContent(r row, n *schema.Node, at place) {
	// An empty blob stands for the zero value.
	switch at.Kind {
	case schema.KindList, schema.KindMap:
		f.line("if len(%s) > 0 {", at.expr)
	case schema.KindUnion:
		f.line("if %s != nil {", at.expr)
	default:
		f.line("{")
	}
	f.line("var dst []byte")
	f.encodeContent(n, at)
	if holdsKeyedList(n.Type, map[*schema.Struct]bool{}) {
		f.orderContent(n, at)
	}
	f.line("%s = packer.Blob(dst)\n}", r.blob(n.At))
}

// encodeContent sets dst to the packer's bytes and then a value, which it encodes with
// the code that a message would have.
func (f *function) encodeContent(n *schema.Node, at place) {
	inner := *f
	inner.encoder, inner.size, inner.unadded = "nil", f.local("contentSize"), 0
	f.line("{")
	if f.traitsOf(n.Type).encoder {
		inner.encoder = "e"
		f.line("e := $wire.NewEncoder()")
	}
	f.line("var %s int64", inner.size)
	inner.measure(at)
	for _, x := range n.Area.Extensions {
		inner.add(fmt.Sprintf("e.EndList(%d)", x.Ext))
	}
	inner.flush()
	inner.refuseIf(at, f.expr("!$wire.Fits(packer.Bytes, %s)", inner.size), f.expr("$wire.NoRoom(%s)", inner.size))
	f.line("dst = $wire.Grow(packer.Bytes, %s)", inner.size)
	inner.write(at)
	for _, x := range n.Area.Extensions {
		f.line("dst = e.AppendList(dst) // extension %d", x.Ext)
	}
	if inner.encoder != "nil" {
		f.line("e.Release()")
	}
	f.line("}")
}
