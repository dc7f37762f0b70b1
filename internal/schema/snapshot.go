package schema

import (
	"cmp"
	"fmt"
	"slices"
)

// maxUnrolled bounds how many times arrays may repeat a value within one row. An
// array that would pass it becomes a table, or a content if it is a [N]byte.
// It is part of the wire format.
const maxUnrolled = 64

// MaxNodes bounds the values that a snapshot's rows may have in all, since generated
// code has a line for each, and nested structs can multiply them.
const MaxNodes = 10_000

// Snapshot says how a message's value maps to tables of rows, which is the form in
// which snapshots are compared and sent. "Snapshots" in docs/wire-formats.md has the rules.
//
// A back end prints the tables as data for its coder, and walks each table's Row to
// print the code that turns a value into rows and back.
type Snapshot struct {
	// Tables starts with the message's own, which has one row. Each other one comes
	// after its parent.
	Tables []*Table
}

// TableKind says what a table's rows stand for.
type TableKind uint8

// The kinds of table.
const (
	TableRoot  TableKind = iota
	TableList            // the elements of a keyed list, which may be pointers that are never nil
	TableMap             // the pairs of a map with integer keys
	TableArray           // the elements of a long array, keyed by index
)

// Table holds the elements of one collection, for all the rows of its parent.
//
// A row is Words integers of up to 32 bits, and Blobs byte strings. It starts with its
// key: the words of its parent's key, and then its own one or two.
type Table struct {
	Index  int // in Snapshot.Tables
	Kind   TableKind
	Path   string // as in "World.Teams[].Players"
	Type   *Type  // of the collection, or of the message
	Parent *Table // nil for the root

	Keys         []*Column
	Words, Blobs int

	// Key is the row's own key. In a list, it is also one of the nodes under Row.
	Key *Node
	// Row is the element, the map's value or the message. For a list of pointers, it
	// is the struct that they point to.
	Row *Node
	// Group has the columns other than the keys.
	Group *Group
}

// FixedRowSize returns what one row adds to a state's size at a replica, apart from its blobs'
// bytes. It leaves out the columns of extensions, so that it is the same in every version.
func (t *Table) FixedRowSize() int {
	size := 4 * len(t.Keys)
	for _, c := range t.Group.Columns {
		if c.Kind >= ColumnText {
			size += 8
		} else {
			size += 4
		}
	}
	return size
}

// Group is a part of a table that is sent together: the fixed fields, or all that one
// extension adds to them. A replica skips the groups that it does not know.
type Group struct {
	ID       uint8 // of an extension
	Required bool
	Path     string // of the extension's first place

	Columns    []*Column
	Tables     []*Table
	Extensions []*Group // by ascending ID
}

// ColumnKind says what a column holds, and for a word, how it is sent when it is not
// predicted. Every runtime uses these numbers.
type ColumnKind uint8

// The first three are words, and the others blobs.
const (
	ColumnFixed   ColumnKind = iota // in Bits bits
	ColumnVarint                    // as a varint
	ColumnZigzag                    // as the varint of its signed value's zigzag
	ColumnText                      // the bytes of a string or a []byte
	ColumnContent                   // a value in its ordinary encoding, and then an extension area
)

// Column is one word or one blob of every row.
type Column struct {
	Kind ColumnKind
	Path string // as in "World.Players[].Pos.X"
	At   int    // among the row's words, or among its blobs

	Bits   int  // of a word: 1, 8, 16 or 32. Its higher bits are 0, even for a negative number
	Signed bool // the word holds a sign, which a key is ordered by
	Time   bool // the word and the next are a time, whose range must be checked

	Node *Node // that the column comes from
}

// NodeKind says how a value lies in a row.
type NodeKind uint8

// The kinds of node.
const (
	// NodeNumber is word At. A 64-bit value has its high half there, and its low half in
	// the next. A float is its number of steps or its bits, and a time is its
	// microseconds since the start of the year 1.
	NodeNumber   NodeKind = iota
	NodeText              // blob At
	NodeContent           // blob At, which is read with Area. An empty one is the zero value
	NodeStruct            // a child for each field, extensions included
	NodeArray             // a child for each element of an array or a [N]byte
	NodeOptional          // word At is 1 if the one child is there
	NodeTable             // the rows of Table that start with this row's key
)

// Node is one value within a row.
type Node struct {
	Kind     NodeKind
	Type     *Type
	Field    *Field // if its parent is a struct
	At       int
	Children []*Node
	Table    *Table
	// Area ends a content. It is in the protocol's [Tables] if it has any extension.
	Area *Area
}

// Wide reports whether a number takes two words.
func (n *Node) Wide() bool { return n.Type.Kind.Width() == 8 && n.Type.Encoding != Stepped }

// KeyPath returns the fields that lead from an element of the list t to its key, or
// nil if t is not a keyed list. There are several if an embedded struct has the key.
func (t *Type) KeyPath() (path []*Field) {
	if t.Kind != KindList {
		return nil
	}
	for t = t.Elem.pointee(); t.Kind == KindStruct; {
		key := find(t.Struct.Fields, func(f *Field) bool { return f.Key })
		if key == nil {
			return nil
		}
		path, t = append(path, key), key.Type
	}
	return path
}

func (t *Type) pointee() *Type {
	if t.Kind == KindOptional {
		return t.Elem
	}
	return t
}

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
	table  *Table
	group  *Group
	path   string
	copies int64    // the product of the lengths of the arrays around it, within the row
	key    []*Field // the way on to the table's key, if that lies ahead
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
	case t.Kind == KindStruct:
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
	at.group.Tables = append(at.group.Tables, table)
	table.Key, table.Words = &Node{Type: key}, len(at.table.Keys)
	table.Keys = slices.Concat(at.table.Keys, table.addNumber(table.Key, at.path))
	table.Row = p.node(row, spot{table, table.Group, at.path + "[]", 1, keyPath})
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
