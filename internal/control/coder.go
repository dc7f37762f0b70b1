package control

import (
	"encoding/binary"
	"math"

	"github.com/gamewire/gamewire/message"
)

// Layout describes a control message, for a tool that shows it.
type Layout struct {
	Name string
	// Parts holds the fields in order. A message may end before any part but the first.
	Parts [][]Field
}

// Field is one field of a control message.
type Field struct {
	Name   string
	Kind   Kind
	Length int // of bytes, text or a secret that has no count before it
}

// Kind is the type of a field.
type Kind uint8

// The kinds of field.
const (
	KindUint8 Kind = iota
	KindUint32
	KindFloat64
	KindReason
	KindBytes
	KindText
	KindSecret // bytes that must not be shown or logged
)

// coder writes, reads or describes the fields that it is given. It is one type with a mode,
// because a call through an interface would move every Message to the heap.
type coder struct {
	mode mode

	bytes []byte // when writing

	in        message.Reader // when reading
	wrongMark bool

	layout *Layout // when describing
}

type mode uint8

const (
	writing mode = iota
	reading
	describing
)

func (c *coder) name(name string) {
	if c.mode == describing {
		*c.layout = Layout{Name: name, Parts: [][]Field{nil}}
	}
}

func (c *coder) describe(f Field) {
	last := &c.layout.Parts[len(c.layout.Parts)-1]
	*last = append(*last, f)
}

// optional starts a part that later versions have added, of at least size bytes. It reports
// whether the part is there, which for a writer is up to wanted.
func (c *coder) optional(size int, wanted bool) bool {
	switch c.mode {
	case writing:
		return wanted
	case reading:
		return c.in.Len() >= size
	}
	c.layout.Parts = append(c.layout.Parts, nil)
	return true
}

func (c *coder) uint8(name string, v *uint8) { c.byte(Field{Name: name, Kind: KindUint8}, v) }

func (c *coder) reason(name string, v *Reason) {
	c.byte(Field{Name: name, Kind: KindReason}, (*uint8)(v))
}

func (c *coder) route(v *message.Route) {
	c.uint8("Class", &v.Class)
	c.uint8("Flag", &v.Flag)
}

func (c *coder) byte(f Field, v *uint8) {
	switch c.mode {
	case writing:
		c.bytes = append(c.bytes, *v)
	case reading:
		*v = c.in.ReadUint8()
	case describing:
		c.describe(f)
	}
}

func (c *coder) uint32(name string, v *uint32) {
	switch c.mode {
	case writing:
		c.bytes = binary.LittleEndian.AppendUint32(c.bytes, *v)
	case reading:
		*v = c.in.ReadUint32()
	case describing:
		c.describe(Field{Name: name, Kind: KindUint32})
	}
}

// float64 reads an infinity or NaN as 0.
func (c *coder) float64(name string, v *float64) {
	switch c.mode {
	case writing:
		c.bytes = binary.LittleEndian.AppendUint64(c.bytes, math.Float64bits(*v))
	case reading:
		if x := c.in.ReadFloat64(); !math.IsInf(x, 0) && !math.IsNaN(x) {
			*v = x
		}
	case describing:
		c.describe(Field{Name: name, Kind: KindFloat64})
	}
}

// mark is text that never varies.
func (c *coder) mark(name, text string) {
	switch c.mode {
	case writing:
		c.bytes = append(c.bytes, text...)
	case reading:
		c.wrongMark = string(c.in.View(len(text))) != text
	case describing:
		c.describe(Field{Name: name, Kind: KindText, Length: len(text)})
	}
}

// array is bytes of a fixed number.
func (c *coder) array(name string, kind Kind, v []byte) {
	switch c.mode {
	case writing:
		c.bytes = append(c.bytes, v...)
	case reading:
		copy(v, c.in.View(len(v)))
	case describing:
		c.describe(Field{Name: name, Kind: kind, Length: len(v)})
	}
}

// counted is bytes after their count.
func (c *coder) counted(name string, kind Kind, v *string) {
	switch c.mode {
	case writing:
		c.bytes = binary.AppendUvarint(c.bytes, uint64(len(*v)))
		c.bytes = append(c.bytes, *v...)
	case reading:
		*v = c.in.ReadString()
	case describing:
		c.describe(Field{Name: name, Kind: kind})
	}
}

// rest is the content of another message, which runs to the end. It has no Field, since a tool
// shows it as that message.
func (c *coder) rest(v *[]byte) {
	switch c.mode {
	case writing:
		c.bytes = append(c.bytes, *v...)
	case reading:
		*v = c.in.View(c.in.Len())
	}
}
