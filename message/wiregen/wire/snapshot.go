package wire

// A snapshot is compared and sent as tables of rows. Generated code describes the
// tables with the types in this file, and turns a value into rows and back. Package
// snapshot does all the rest.

// Snapshot describes the type T, which has a //wire:snapshot directive.
type Snapshot[T any] struct {
	// Tables starts with the message's own, which has one row. Each other one comes
	// after its parent.
	Tables []Table
	// Read decodes the ordinary message, for a recording that has plain snapshots.
	Read func(d *Decoder, v *T) error
	// Pack adds v's rows to p, in any order. It fails if v cannot be sent.
	Pack func(p *Packer, v *T) error
	// Unpack sets v to the value of rows whose contents have passed their checks.
	Unpack func(tables []Rows, v *T) error
}

// Table describes the rows of one keyed list, integer-keyed map or long array. A row is
// Words integers and Blobs byte strings, and starts with its parent's key and its own.
type Table struct {
	Path         string
	Parent       int
	Keys         []Column
	Words, Blobs int
	// Limit is the most rows that one row of the parent may have.
	Limit int
	// Array says that a row of the parent has either no rows or Limit, keyed by index.
	Array bool
	// RowSize is what one row adds to a state's size at a replica, apart from its blobs' bytes.
	RowSize int64
	Group   Group
	// Skipped, unless it is nil, is told of each unknown extension that a replica passes over.
	// It is for wiredump.
	Skipped func(id uint8)
}

// Group is a table's fixed fields, or all that one extension adds to them.
type Group struct {
	ID       uint8
	Required bool
	Path     string

	Columns    []Column
	Tables     []int
	Extensions []Group // by ascending ID
}

// ColumnKind says what a column holds, and for a word, how it is sent when it is not predicted.
type ColumnKind uint8

// The first three are words, and the others blobs.
const (
	FixedColumn ColumnKind = iota
	VarintColumn
	ZigzagColumn
	TextColumn
	ContentColumn
)

// Column is one word or one blob of every row.
type Column struct {
	Kind ColumnKind
	Path string
	At   int // among the row's words, or among its blobs

	Bits   uint8 // of a word, whose higher bits are 0
	Signed bool  // of a key's word: it is ordered as a signed number
	Time   bool  // the word and the next are a time

	// Limit is the most bytes of a text.
	Limit int
	// Check decodes a content to a variable of its own.
	Check func(d *Decoder) error
}
