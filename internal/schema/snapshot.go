package schema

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
	// Retired says that the collection lies within a retired field, so no value holds its rows.
	Retired bool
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

// IsRetired reports whether n is a retired field, which is packed as zeros and never unpacked.
func (n *Node) IsRetired() bool { return n.Field != nil && n.Field.Retired }

// Wide reports whether a number takes two words.
func (n *Node) Wide() bool { return n.Type.Kind.Width() == 8 && n.Type.Encoding != Stepped }

// KeyPath returns the fields that lead from an element of the list t to its key, or
// nil if t is not a keyed list. There are several if an embedded struct has the key.
func (t *Type) KeyPath() (path []*Field) {
	if t.Kind != KindList {
		return nil
	}
	for t = t.Elem.pointee(); t.Kind == KindStruct; {
		if t.IsBody() {
			return nil
		}
		key := find(t.Struct.Fields, func(f *Field) bool { return f.Key })
		if key == nil {
			return nil
		}
		path, t = append(path, key), key.Type
	}
	return path
}

// Innermost returns what t's lists, arrays, maps and optionals hold in the end.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

func (t *Type) pointee() *Type {
	if t.Kind == KindOptional {
		return t.Elem
	}
	return t
}
