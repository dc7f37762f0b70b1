package main

import (
	"math"
	"strconv"

	"github.com/gamewire/gamewire/message"
)

// A shape is one way in which a value lies on the wire.
type shape int

const (
	scalar    shape = iota // a bool, an integer or a float
	text                   // a count, then a string's bytes
	fixedText              // a string padded with zeros to length
	blob                   // a count, then a []byte
	fixedBlob              // a [length]byte
	list                   // a count, then the elements
	fixedList              // length elements
	record                 // a struct's fields in order
)

// A layout is the wire form of one Go type under one tag. It is all that the Go
// and the C# writers know of the source.
type layout struct {
	shape  shape
	kind   message.Kind // of a scalar; of a string or bytes, their kind as an extension
	prefix int          // bits in the count, or 0 for a uvarint
	length int64        // of a fixed shape
	elem   *layout      // of a list or a fixedList
	named  bool         // a text whose Go type is not string itself

	name       string // of a record
	fields     []field
	extensions []field // in ascending ID order

	minSize int64 // the fewest bytes that a value takes
	plain   bool  // always minSize bytes, and any bytes will do
	skips   bool  // holds a field tagged "-", other than behind a slice
	values  int   // how many fields it has once nested structs are written out
}

// A field is one member of a record.
type field struct {
	name string
	*layout

	id       uint8 // of an extension
	optional bool  // an extension that is a pointer
}

// countLimit returns the largest count that l's prefix can hold.
func (l *layout) countLimit() int {
	if l.prefix == 8 || l.prefix == 16 {
		return 1<<l.prefix - 1
	}
	return math.MaxInt32
}

// prefixName returns what follows ReadCount or ReadString in the name of l's method.
func (l *layout) prefixName() string {
	if l.prefix == 0 {
		return ""
	}
	return strconv.Itoa(l.prefix)
}
