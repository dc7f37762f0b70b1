package schema

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gamewire/gamewire/internal/cursor"
)

// Kind is what sort of value a [Type] is. A back end must fail on a kind that it
// does not know.
type Kind string

// The kinds. Go's int and uint are KindInt32 and KindUint32.
const (
	KindBool     Kind = "bool"
	KindInt8     Kind = "int8"
	KindUint8    Kind = "uint8"
	KindInt16    Kind = "int16"
	KindUint16   Kind = "uint16"
	KindInt32    Kind = "int32"
	KindUint32   Kind = "uint32"
	KindInt64    Kind = "int64"
	KindUint64   Kind = "uint64"
	KindFloat32  Kind = "float32"
	KindFloat64  Kind = "float64"
	KindTime     Kind = "time"     // an int64 of microseconds since 1970
	KindDuration Kind = "duration" // an int64 of nanoseconds
	KindString   Kind = "string"
	KindBytes    Kind = "bytes" // []byte, or [N]byte if Count is CountFixed
	KindList     Kind = "list"
	KindArray    Kind = "array"
	KindMap      Kind = "map"
	KindOptional Kind = "optional" // its Elem is never an optional or a union
	KindStruct   Kind = "struct"
	KindUnion    Kind = "union"
)

// numbers describes the kinds that are one number on the wire.
var numbers = map[Kind]struct {
	width           int64
	integer, signed bool
	extension       ExtensionKind
}{
	KindBool: {1, false, false, 1}, KindUint8: {1, true, false, 2}, KindInt8: {1, true, true, 3},
	KindUint16: {2, true, false, 4}, KindInt16: {2, true, true, 5},
	KindUint32: {4, true, false, 6}, KindInt32: {4, true, true, 7},
	KindUint64: {8, true, false, 8}, KindInt64: {8, true, true, 9},
	KindFloat32: {4, false, true, 10}, KindFloat64: {8, false, true, 11},
	KindDuration: {8, true, true, 9}, KindTime: {8, true, true, ExtensionList},
}

// Width returns the bytes that a bool or a number of kind k takes at fixed width,
// and 0 for other kinds.
func (k Kind) Width() int64 { return numbers[k].width }

// IsInteger reports whether k is an integer on the wire, as times and durations are too.
func (k Kind) IsInteger() bool { return numbers[k].integer }

// IsSigned reports whether k is a number that can be negative.
func (k Kind) IsSigned() bool { return numbers[k].signed }

// IsFloat reports whether k is KindFloat32 or KindFloat64.
func (k Kind) IsFloat() bool { return k == KindFloat32 || k == KindFloat64 }

// Encoding says how a number, or a nested struct, is written.
type Encoding string

// The encodings. The two varints have 64 bits for a kind of that width, and 32 for
// any other: a narrower integer is widened first, with its sign.
const (
	LittleEndian Encoding = ""
	BigEndian    Encoding = "be" // of a number wider than a byte, or of a 16 or 32-bit count
	Varint       Encoding = "varint"
	Zigzag       Encoding = "zigzag" // of a signed integer
	Stepped      Encoding = "step"   // of a float: its multiple of Step, as a 32-bit zigzag varint
	Body         Encoding = "body"   // of a struct: a uvarint length, and then a content with its own extension area
)

// Count says how a reader learns the length of a string, bytes, a list or a map.
type Count string

// The forms of a count.
const (
	CountUvarint Count = ""
	Count8       Count = "len8"
	Count16      Count = "len16"
	Count32      Count = "len32"
	CountFixed   Count = "fixed"   // there is none: a string or bytes take Length bytes
	CountCString Count = "cstring" // there is none: a zero byte ends the string
)

// Type is the wire form of one value, with every tag option already applied.
type Type struct {
	Kind Kind `json:"kind"`
	// Name is the ID of a struct, the name of a union, or the name of an
	// integer's or a string's enum if it has one.
	Name     string   `json:"name,omitempty"`
	Encoding Encoding `json:"encoding,omitempty"`
	Step     float64  `json:"step,omitempty"`
	Count    Count    `json:"count,omitempty"`
	Length   int64    `json:"length,omitempty"` // of an array, or with CountFixed
	Max      int64    `json:"max,omitempty"`    // from the max option; see Limit
	Key      *Type    `json:"key,omitempty"`    // of a map: an integer, a [N]byte, or a string with a uvarint count
	Elem     *Type    `json:"elem,omitempty"`   // of a list, an array, a map or an optional

	Go GoType `json:"-"`

	Struct *Struct `json:"-"`
	Union  *Union  `json:"-"`
	Enum   *Enum   `json:"-"`
	Size   `json:"-"`
}

// IsBody reports whether t is a struct that is sent as a content of its own.
func (t *Type) IsBody() bool { return t.Encoding == Body }

// isInline reports whether t is a struct whose fields lie among those of the enclosing content.
func (t *Type) isInline() bool { return t.Kind == KindStruct && !t.IsBody() }

// Limit returns the most bytes or elements that a string, bytes, a list or a map
// may have, when written and when read.
func (t *Type) Limit() int64 {
	limit := int64(math.MaxInt32)
	switch t.Count {
	case Count8:
		limit = math.MaxUint8
	case Count16:
		limit = math.MaxUint16
	case CountFixed:
		limit = t.Length
	}
	if t.Max > 0 {
		return min(limit, t.Max)
	}
	return limit
}

// ElemMinSize returns the fewest bytes of one element of a string, bytes, a list or
// a map. A reader checks a count against it before it allocates.
func (t *Type) ElemMinSize() int64 {
	switch t.Kind {
	case KindList:
		return t.Elem.MinSize
	case KindMap:
		return t.Key.MinSize + t.Elem.MinSize
	}
	return 1
}

// StepRange returns the fewest and the most steps that a stepped float is read as, and whether
// that is less than the whole range of an int32.
//
// A float32 cannot hold every number of steps. Near an end of the range, the nearest float32 may
// lie past that end, and a value that had been read could then not be written again. So a reader
// clamps the steps, which gives the next float32 towards zero instead.
func (t *Type) StepRange() (least, most int32, clamps bool) {
	writable := func(steps int32) bool {
		read := float32(float64(steps) * t.Step)
		return t.Kind != KindFloat32 || cursor.StepsFit(cursor.Steps(float64(read), t.Step))
	}
	// A float32 is at most 128 steps off, if it is finite.
	const farthest = 256
	least, most = math.MinInt32, math.MaxInt32
	for !writable(least) && least < math.MinInt32+farthest {
		least++
	}
	for !writable(most) && most > math.MaxInt32-farthest {
		most--
	}
	return least, most, least > math.MinInt32 || most < math.MaxInt32
}

// String describes t much as Go source with tags would, as in "[]int32 varint".
func (t *Type) String() string {
	switch t.Kind {
	case KindList:
		return "[]" + t.Elem.String() + t.options()
	case KindArray:
		return fmt.Sprintf("[%d]%v", t.Length, t.Elem)
	case KindMap:
		return fmt.Sprintf("map[%v]%v%s", t.Key, t.Elem, t.options())
	case KindOptional:
		return "*" + t.Elem.String()
	case KindStruct, KindUnion:
		return t.Name + t.options()
	}
	return string(t.Kind) + t.options()
}

// options spells t's own tag options. Fingerprints hash it, so the spelling must never change.
func (t *Type) options() (form string) {
	if t.Count != CountUvarint {
		form += " " + string(t.Count)
	}
	if t.Count == CountFixed || t.Kind == KindArray {
		form += "=" + strconv.FormatInt(t.Length, 10)
	}
	if t.Encoding != LittleEndian {
		form += " " + string(t.Encoding)
	}
	if t.Encoding == Stepped {
		form += "=" + strconv.FormatFloat(t.Step, 'g', -1, 64)
	}
	if t.Max > 0 {
		form += fmt.Sprintf(" max=%d", t.Max)
	}
	return form
}
