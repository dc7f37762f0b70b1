package inspect

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// This file writes a snapshot's rows as the value that they stand for. The replica has
// checked them all, so what is shortened away is not read.

// row is one row of a table.
type row struct {
	table *schema.Table
	index int
}

func (r row) words(tables []wire.Rows, at int) []uint32 {
	return tables[r.table.Index].Words[r.index*r.table.Words+at:]
}

func (r row) blob(tables []wire.Rows, at int) *wire.Blob {
	return &tables[r.table.Index].Blobs[r.index*r.table.Blobs+at]
}

// node writes one value within a row.
func (d *decoder) node(tables []wire.Rows, n *schema.Node, r row) bool {
	switch n.Kind {
	case schema.NodeNumber:
		d.number(n.Type, joinWords(n, r.words(tables, n.At)))
	case schema.NodeText:
		d.blob(r.blob(tables, n.At).Text, n.Type.Kind == schema.KindString)
	case schema.NodeContent:
		content := r.blob(tables, n.At).Content
		d.start(len(content))
		if len(content) == 0 {
			return d.zero(n.Type)
		}
		return d.contentColumn(content, n)
	case schema.NodeOptional:
		if r.words(tables, n.At)[0] != 0 {
			return d.node(tables, n.Children[0], r)
		}
		d.null()
	case schema.NodeStruct:
		d.both("{")
		for i, child := range n.Children {
			d.member(fieldAt(n.Type.Struct, i).Name)
			if !d.node(tables, child, r) {
				return d.within("." + fieldAt(n.Type.Struct, i).Name)
			}
		}
		d.both("}")
	case schema.NodeArray:
		if n.Type.Kind != schema.KindBytes {
			return d.list(len(n.Children), func(i int) bool { return d.node(tables, n.Children[i], r) })
		}
		var content []byte
		for _, child := range n.Children {
			content = append(content, byte(r.words(tables, child.At)[0]))
		}
		d.blob(string(content), false)
	case schema.NodeTable:
		return d.table(tables, n.Table, r)
	}
	return true
}

// fieldAt is s.AllFields()[i], without the copy.
func fieldAt(s *schema.Struct, i int) *schema.Field {
	if i < len(s.Fields) {
		return s.Fields[i]
	}
	return s.Extensions[i-len(s.Fields)]
}

// table writes the rows of t that belong to one row of its parent.
func (d *decoder) table(tables []wire.Rows, t *schema.Table, parent row) bool {
	first, count := tables[t.Index].Of(parent.index)
	if count == 0 && t.Kind == schema.TableArray {
		d.start(0)
		return d.zero(t.Type)
	}
	return d.list(count, func(i int) bool {
		r := row{t, first + i}
		if t.Kind != schema.TableMap {
			return d.node(tables, t.Row, r)
		}
		d.beginPair()
		d.node(tables, t.Key, r)
		d.beginValue()
		defer d.endPair()
		return d.node(tables, t.Row, r)
	})
}

// list writes as many of n elements as are shown.
func (d *decoder) list(n int, element func(i int) bool) bool {
	d.both("[")
	for i := range d.shown(n, 1) {
		d.next()
		if !element(i) {
			return d.within("[]")
		}
	}
	d.more(n - d.shown(n, 1))
	d.both("]")
	return true
}

// joinWords returns a number in the form that [readNumber] does.
func joinWords(n *schema.Node, words []uint32) uint64 {
	switch t := n.Type; {
	case t.Encoding == schema.Stepped:
		return steppedBits(t, int32(words[0]))
	case t.Kind == schema.KindTime:
		return uint64(wire.JoinTime(words[0], words[1]).UnixMicro())
	case n.Wide():
		return wire.Join(words[0], words[1])
	}
	return widen(n.Type, uint64(words[0]))
}

// contentColumn reads a value in its ordinary encoding, and then its extension area. The
// value need not be a struct, so if there are unknown extensions, one is made around it.
func (d *decoder) contentColumn(content []byte, n *schema.Node) bool {
	c, start := cursor.New(content), len(d.buf)
	in := d.openLists(c, n.Area, 1)
	if !d.value(&c, in, n.Type) {
		return false
	}
	end := len(d.buf)
	if !d.finish(&c, in, n.Area, "$ext") {
		return false
	}
	if len(d.buf) > end {
		opening := writer{json: d.json, buf: []byte("{")}
		opening.member("$value")
		d.buf = append(slices.Insert(d.buf, start, opening.buf...), '}')
	}
	return true
}

// zero writes Go's zero value, which a snapshot sends as no bytes or no rows.
func (d *decoder) zero(t *schema.Type) bool {
	if !d.spendEmpty(0) {
		return false
	}
	switch t.Kind {
	case schema.KindString:
		d.blob("", true)
	case schema.KindBytes:
		if t.Length > d.emptiesLeft*BytesPerItem {
			return d.fail(0, cursor.ErrTooLarge, "too many values take no bytes")
		}
		d.emptiesLeft -= t.Length / BytesPerItem
		d.blob(string(make([]byte, t.Length)), false)
	case schema.KindList, schema.KindMap, schema.KindArray:
		return d.list(int(t.Length), func(int) bool { return d.zero(t.Elem) })
	case schema.KindOptional, schema.KindUnion:
		d.null()
	case schema.KindStruct:
		d.both("{")
		for _, f := range t.Struct.Fields {
			d.member(f.Name)
			if !d.zero(f.Type) {
				return d.within("." + f.Name)
			}
		}
		d.both("}")
	case schema.KindTime:
		d.number(t, uint64(time.Time{}.UnixMicro()))
	default:
		d.number(t, 0)
	}
	return true
}
