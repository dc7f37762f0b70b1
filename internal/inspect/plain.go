package inspect

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// A recording from commit d6cb0cb may hold plain snapshots, which are the ordinary message.
// Later snapshots build on their rows. Generated code gets those by decoding a value and packing
// it. wiredump has no values, so this file packs the message's bytes.

// readPlain checks the ordinary message, and keeps it for packPlain.
func (r *replica) readPlain(in *wire.Decoder, s *state) error {
	s.plain = in.View(in.Len())
	d := decoder{writer: writer{muted: 1}}
	d.start(len(s.plain))
	c := cursor.New(s.plain)
	if !d.content(&c, r.declared.Struct) {
		return d.err(r.declared.Name)
	}
	return nil
}

// packPlain packs a message that readPlain has checked.
func (r *replica) packPlain(out *wire.Packer, s *state) error {
	p := plainPacker{out: out, decoder: decoder{writer: writer{muted: 1}}}
	p.start(len(s.plain))
	root, area := r.declared.Snapshot.Tables[0], r.declared.Struct.Area
	c := cursor.New(s.plain)
	only := p.addRow(root)
	p.node(&c, p.openLists(c, area, 1), root.Row, only)

	// The extensions that are no lists are still to come.
	for seen := (cursor.IDSet{}); c.Len() > 0; {
		id, _, value := c.Field(&seen)
		x, known := area.Find(id)
		if !known {
			r.noteSkipped(root, id)
		} else if x.Kind != schema.ExtensionList {
			at := slices.IndexFunc(root.Row.Children, func(n *schema.Node) bool { return n.Field == x.Field })
			p.ownExtension(value, root.Row.Children[at], only)
		}
	}
	p.inheritKeys(r.declared.Snapshot.Tables)
	return p.nilElement
}

// plainPacker reads values from the ordinary message, and puts them in rows.
type plainPacker struct {
	decoder
	out        *wire.Packer
	nilElement error
}

func (p *plainPacker) addRow(t *schema.Table) row {
	index := len(p.out.Tables[t.Index].Words) / max(t.Words, 1)
	p.out.AddWords(t.Index, t.Words)
	p.out.AddBlobs(t.Index, t.Blobs)
	return row{t, index}
}

func (p *plainPacker) wordsOf(r row) []uint32 {
	return p.out.Tables[r.table.Index].Words[r.index*r.table.Words:]
}

func (p *plainPacker) setBlob(r row, n *schema.Node, blob []byte) {
	p.out.Tables[r.table.Index].Blobs[r.index*r.table.Blobs+n.At] = p.out.Blob(append(p.out.Bytes, blob...))
}

// node packs one value of the row r. It reads the extensions of its structs from in.
func (p *plainPacker) node(c *cursor.Cursor, in lists, n *schema.Node, r row) {
	switch n.Kind {
	case schema.NodeNumber:
		packNumber(c, n, p.wordsOf(r)[n.At:])
	case schema.NodeText:
		p.setBlob(r, n, []byte(readText(c, n.Type)))
	case schema.NodeContent:
		start, before := c.Off, in.clone()
		p.value(c, in, n.Type)
		p.setBlob(r, n, appendShare(slices.Clone(c.Buf[start:c.Off]), before, in))
	case schema.NodeOptional:
		if c.Byte() != 0 {
			p.wordsOf(r)[n.At] = 1
			p.node(c, in, n.Children[0], r)
		}
	case schema.NodeTable:
		p.rows(c, in, n.Table, r)
	default:
		for i, child := range n.Children {
			if n.Kind == schema.NodeArray || i < len(n.Type.Struct.Fields) {
				p.node(c, in, child, r)
			} else if list := in.find(child.Field.Ext); list != nil && list.next() {
				p.node(&list.values, list.inner, child, r)
			}
		}
	}
}

// ownExtension packs an extension that travels by itself, and so has neither a flag nor a count.
func (p *plainPacker) ownExtension(value []byte, n *schema.Node, r row) {
	if n.Kind == schema.NodeOptional {
		p.wordsOf(r)[n.At] = 1
		n = n.Children[0]
	}
	if n.Kind == schema.NodeText {
		p.setBlob(r, n, value)
		return
	}
	c := cursor.New(value)
	p.node(&c, nil, n, r)
}

// rows packs the rows of t that belong to one row of its parent.
func (p *plainPacker) rows(c *cursor.Cursor, in lists, t *schema.Table, parent row) {
	count := int(t.Type.Length)
	if t.Kind != schema.TableArray {
		count = readCount(c, t.Type)
	}
	for i := range count {
		r := p.addRow(t)
		// The parent's key may come later in the message, so its index stands in for now.
		p.wordsOf(r)[0] = uint32(parent.index)
		switch {
		case t.Kind == schema.TableArray:
			p.wordsOf(r)[t.Key.At] = uint32(i)
		case t.Kind == schema.TableMap:
			p.node(c, in, t.Key, r)
		case t.Row.Type != t.Type.Elem && c.Byte() == 0:
			p.nilElement = wire.NilElement(t.Path+"[]", i)
			continue
		}
		p.node(c, in, t.Row, r)
	}
}

// inheritKeys replaces the parent's index in each row with the parent's key.
func (p *plainPacker) inheritKeys(tables []*schema.Table) {
	for _, t := range tables[1:] {
		for words := range slices.Chunk(p.out.Tables[t.Index].Words, t.Words) {
			if keys := len(t.Parent.Keys); keys > 0 {
				copy(words[:keys], p.wordsOf(row{t.Parent, int(words[0])}))
			}
		}
	}
}

// packNumber reads a number, and stores it as a row has it.
func packNumber(c *cursor.Cursor, n *schema.Node, words []uint32) {
	switch t := n.Type; {
	case t.Encoding == schema.Stepped:
		words[0] = uint32(readSteps(c))
	case t.Kind == schema.KindBool:
		words[0] = uint32(min(c.Byte(), 1))
	case t.Kind == schema.KindTime:
		words[0], words[1] = wire.SplitTime(time.UnixMicro(int64(readNumber(c, t))))
	case n.Wide():
		words[0], words[1] = wire.Split(readNumber(c, t))
	default:
		words[0] = uint32(readNumber(c, t) & (1<<(8*t.Kind.Width()) - 1))
	}
}

func (in lists) clone() lists {
	copied := slices.Clone(in)
	for i := range copied {
		copied[i].inner = copied[i].inner.clone()
	}
	return copied
}

// appendShare appends a content's own extension area. That is the values which the content has
// taken from the message's lists, whose positions have moved from before to after.
func appendShare(dst []byte, before, after lists) []byte {
	for i, was := range before {
		now := &after[i]
		if now.count == 0 || now.instances == was.instances {
			continue
		}
		value := binary.AppendUvarint(nil, uint64(now.instances-was.instances))
		value = append(value, now.values.Buf[was.values.Off:now.values.Off]...)
		value = appendShare(value, was.inner, now.inner)
		dst = cursor.AppendFieldHeader(dst, now.id, uint8(schema.ExtensionList), len(value))
		dst = append(dst, value...)
	}
	return dst
}
