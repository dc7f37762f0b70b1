package schema

import (
	"cmp"
	"fmt"
	"slices"
)

// This file works out the tables and columns of a snapshot from its type.

// planSnapshot returns m's tables, or nil if they would have over MaxNodes values.
func planSnapshot(m *Message) *Snapshot {
	p := new(planner)
	root := p.newTable(TableRoot, m.Struct.Area.Before, nil, m.Name)
	root.Row = p.node(root.Type, spot{table: root, group: root.Group, path: m.Name, copies: 1})
	if p.nodes > MaxNodes {
		return nil
	}
	return &p.Snapshot
}

// contentAreas returns the area of each content column. s may be nil.
func (s *Snapshot) contentAreas() (areas []*Area) {
	var add func(*Node)
	add = func(n *Node) {
		if n.Area != nil {
			areas = append(areas, n.Area)
		}
		for _, child := range n.Children {
			add(child)
		}
	}
	if s != nil {
		for _, t := range s.Tables {
			add(t.Row)
		}
	}
	return areas
}

// oneByte is the element of a [N]byte.
var oneByte = &Type{Kind: KindUint8, Size: plain(1)}

type planner struct {
	Snapshot
	nodes int
}

// spot is where the planner has got to.
type spot struct {
	table   *Table
	group   *Group
	path    string
	copies  int64    // the product of the lengths of the arrays around it, within the row
	key     []*Field // the way on to the table's key, if that lies ahead
	retired bool     // a field on the way is retired
}

func (p *planner) newTable(kind TableKind, t *Type, parent *Table, path string) *Table {
	table := &Table{Index: len(p.Tables), Kind: kind, Path: path, Type: t, Parent: parent, Group: new(Group)}
	p.Tables = append(p.Tables, table)
	return table
}

func (p *planner) node(t *Type, at spot) *Node {
	n := &Node{Type: t}
	p.nodes++
	if p.nodes > MaxNodes {
		return n
	}
	switch {
	case t.Kind.Width() > 0:
		at.group.Columns = append(at.group.Columns, at.table.addNumber(n, at.path)...)
	case t.isInline():
		p.fields(n, at)
	case t.Kind == KindOptional:
		n.Kind, n.At = NodeOptional, at.table.Words
		at.table.Words++
		at.group.Columns = append(at.group.Columns, &Column{Path: at.path, At: n.At, Bits: 1, Node: n})
		n.Children = []*Node{p.node(t.Elem, at)}
	case (t.Kind == KindArray || t.Kind == KindBytes && t.Count == CountFixed) && at.copies*t.Length <= maxUnrolled:
		n.Kind, at.copies = NodeArray, at.copies*t.Length
		for i := range t.Length {
			element := at
			element.path += fmt.Sprintf("[%d]", i)
			n.Children = append(n.Children, p.node(cmp.Or(t.Elem, oneByte), element))
		}
	case t.Kind == KindArray, t.Kind == KindMap && t.Key.Kind.IsInteger(), t.KeyPath() != nil:
		n.Kind, n.Table = NodeTable, p.table(t, at)
	default:
		column := &Column{Kind: ColumnText, Path: at.path, At: at.table.Blobs, Node: n}
		n.Kind, n.At = NodeText, column.At
		if t.Kind != KindString && t.Kind != KindBytes || t.Count == CountFixed || t.Count == CountCString {
			column.Kind, n.Kind, n.Area = ColumnContent, NodeContent, newArea(t, listedIn(t, ""))
		}
		at.table.Blobs++
		at.group.Columns = append(at.group.Columns, column)
	}
	return n
}

func (p *planner) fields(n *Node, at spot) {
	n.Kind = NodeStruct
	for i, f := range n.Type.Struct.AllFields() {
		inner := at
		inner.path, inner.key = at.path+"."+f.Name, nil
		inner.retired = at.retired || f.Retired
		if i >= len(n.Type.Struct.Fields) {
			inner.group = at.group.extension(f, inner.path)
		}
		leadsToKey := len(at.key) > 0 && at.key[0] == f
		if leadsToKey {
			inner.key = at.key[1:]
		}
		child := at.table.Key
		if !leadsToKey || len(inner.key) > 0 {
			child = p.node(f.Type, inner)
		}
		child.Field, n.Children = f, append(n.Children, child)
	}
}

// extension returns the group of f within g, and adds it if it is new.
func (g *Group) extension(f *Field, path string) *Group {
	i, found := slices.BinarySearchFunc(g.Extensions, f.Ext, func(x *Group, id uint8) int { return cmp.Compare(x.ID, id) })
	if !found {
		g.Extensions = slices.Insert(g.Extensions, i, &Group{ID: f.Ext, Required: f.Required, Path: path})
	}
	return g.Extensions[i]
}

func (p *planner) table(t *Type, at spot) *Table {
	kind, key, row, keyPath := TableMap, t.Key, t.Elem, t.KeyPath()
	if t.Kind == KindArray {
		kind, key = TableArray, &Type{Kind: KindUint32}
	} else if t.Kind == KindList {
		kind, key, row = TableList, keyPath[len(keyPath)-1].Type, row.pointee()
	}
	table := p.newTable(kind, t, at.table, at.path)
	table.Retired = at.retired
	at.group.Tables = append(at.group.Tables, table)
	table.Key, table.Words = &Node{Type: key}, len(at.table.Keys)
	table.Keys = slices.Concat(at.table.Keys, table.addNumber(table.Key, at.path))
	table.Row = p.node(row, spot{table, table.Group, at.path + "[]", 1, keyPath, at.retired})
	return table
}

// addNumber gives n the next words of t's rows, and returns their columns.
func (t *Table) addNumber(n *Node, path string) []*Column {
	of := n.Type
	n.Kind, n.At = NodeNumber, t.Words
	first := Column{
		Path: path, At: n.At, Bits: min(32, 8*int(of.Kind.Width())), Node: n,
		Signed: of.Kind.IsSigned(), Time: of.Kind == KindTime,
	}
	switch {
	case of.Kind == KindBool:
		first.Bits = 1
	case of.Kind == KindTime: // a varint would only be longer, for a number so large
	case of.Encoding == Varint:
		first.Kind = ColumnVarint
	case of.Encoding == Zigzag, of.Encoding == Stepped:
		first.Kind = ColumnZigzag
	}
	t.Words++
	if !n.Wide() {
		return []*Column{&first}
	}
	t.Words++
	return []*Column{&first, {Kind: first.Kind, Path: path, At: n.At + 1, Bits: 32, Node: n}}
}
