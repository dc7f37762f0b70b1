package wire

import (
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/inline"
)

// Decoder reads one message. As in a message.Reader, the first failure sticks.
// Generated code checks after each step, so that the error names the right field.
type Decoder struct {
	c      cursor.Cursor
	memory allowance
	lists  *openLists // of the innermost content, if its area has any
	depth  int        // of the variants and bodies that are counted
}

// NewDecoder returns a Decoder of data. expansion is the most bytes of memory that a
// value of the message's type can need for each byte of its encoding.
func NewDecoder(data []byte, expansion int64) *Decoder {
	// This does not call cursor.New, because copying its result takes a tenth of the
	// time of a small message.
	return &Decoder{c: cursor.Cursor{Buf: data[:len(data):len(data)], End: len(data)}, memory: newAllowance(len(data), expansion)}
}

// NewClientDecoder is [NewDecoder] with no memory budget, since a client reads whatever its server may send.
func NewClientDecoder(data []byte, expansion int64) *Decoder {
	d := NewDecoder(data, expansion)
	d.memory.needed = budget.Unlimited
	return d
}

// Failed reports whether a read has failed.
func (d *Decoder) Failed() bool { return d.c.Failed() }

// More reports whether any bytes are unread.
func (d *Decoder) More() bool { return d.c.Off < len(d.c.Buf) }

// Len returns how many bytes are unread.
func (d *Decoder) Len() int { return d.c.Len() }

// Offset returns the offset of the next byte in the input.
func (d *Decoder) Offset() int { return d.c.Off }

// Err returns d's failure as the error of the field at path.
func (d *Decoder) Err(path string, indexes ...int) error {
	f := d.c.Fault()
	return At(f, int64(f.Offset), path, indexes...)
}

// View returns the next n bytes, which are part of the input, or nil on failure.
func (d *Decoder) View(n int) []byte { return d.c.View(n) }

// Has reports whether n more bytes are there, and fails d if not.
func (d *Decoder) Has(n int) bool {
	if n > d.c.Len() {
		d.c.FallShort(n)
	}
	return !d.Failed()
}

// Short is [Decoder.Err] for a run of fixed-size fields that [Decoder.View] failed to
// read as a whole. It finds the first field that was cut short, and names it. values lists
// the fields under path with their sizes, as in ".ID:4 .Pos.X:4".
func (d *Decoder) Short(values, path string, indexes ...int) error {
	again := cursor.New(d.c.Buf[:d.c.End])
	again.Off = d.c.Off
	var name string
	for value := range strings.FieldsSeq(values) {
		var size string
		name, size, _ = strings.Cut(value, ":")
		n, _ := strconv.Atoi(size) // wiregen wrote it
		again.View(n)
		if again.Failed() {
			break
		}
	}
	d.c = again
	return d.Err(path+name, indexes...)
}

// CheckRun checks data whose length is not that of its message, which is one run of
// fixed-size fields. Shorter data is an error, and longer data must end in extension
// fields. values is as for [Decoder.Short].
func CheckRun(data []byte, size int, values string) error {
	d := NewDecoder(data, 0)
	d.View(size)
	if d.Failed() {
		return d.Short(values, "")
	}
	return d.Finish(nil, NoArea, nil)
}

// Encoding says how a time or a signed varint is written.
type Encoding uint8

// The encodings.
const (
	LittleEndian Encoding = iota
	BigEndian
	Varint
	ZigzagVarint
)

// Unsigned reads a varint for a field of that many bits.
func (d *Decoder) Unsigned(bits uint) uint64 {
	return inline.Call(func() uint64 {
		n, ok := d.c.TryUvarint(bits)
		if !ok {
			return d.anyUnsigned(bits)
		}
		return uint64(n)
	})
}

func (d *Decoder) anyUnsigned(bits uint) uint64 {
	at := d.c.Off
	n := d.c.Uvarint(max(bits, 32))
	if bits <= 32 && (d.Failed() || n>>bits != 0) {
		d.c.FailNarrow(at, bits)
	}
	return n
}

// Signed reads a Varint or a ZigzagVarint for a field of that many bits.
func (d *Decoder) Signed(encoding Encoding, bits uint) int64 {
	return inline.Call(func() int64 {
		if encoding == Varint {
			n, ok := d.c.TryUvarint(bits - 1)
			if ok {
				return int64(n)
			}
		} else {
			n, ok := d.c.TryUvarint(bits)
			if ok {
				return cursor.Unzigzag(uint64(n))
			}
		}
		return d.anySigned(encoding, bits)
	})
}

func (d *Decoder) anySigned(encoding Encoding, bits uint) int64 {
	at := d.c.Off
	n := int64(d.c.Uvarint(max(bits, 32)))
	if encoding == ZigzagVarint {
		n = cursor.Unzigzag(uint64(n))
	} else if bits <= 32 {
		n = int64(int32(n))
	}
	if bits <= 32 && (d.Failed() || n != n<<(64-bits)>>(64-bits)) {
		d.c.FailNarrow(at, bits)
	}
	return n
}

// Steps reads the number of steps of a float.
func (d *Decoder) Steps() int32 {
	return inline.Call(func() int32 {
		n, ok := d.c.TryUvarint(32)
		if !ok {
			n = uint32(d.c.Uvarint(32))
		}
		return int32(cursor.Unzigzag(uint64(n)))
	})
}

// Clamp returns the nearest number of steps from least to most.
func Clamp(steps, least, most int32) int32 { return min(max(steps, least), most) }

// Time reads a time.
func (d *Decoder) Time(encoding Encoding) time.Time {
	at := d.c.Off
	if encoding >= Varint {
		return d.c.Time(at, d.anySigned(encoding, 64))
	}
	return d.c.Time(at, int64(d.c.Uint(8, encoding == BigEndian)))
}

// String reads a string with a count.
func (d *Decoder) String(form Form, limit int) string { return d.c.String(form, limit) }

// StartGaps reports whether a list of at least that size is to be read with
// [Decoder.StringAfterGap].
func (d *Decoder) StartGaps(size int) bool { return d.c.StartGaps(size) }

// StringAfterGap reads one of the last left strings of a list, which have those
// numbers of other bytes before them, in turn.
func (d *Decoder) StringAfterGap(form Form, limit int, gaps string, left int) string {
	return d.c.StringAfterGap(form, limit, gaps, left)
}

// FixedString reads C's char[n].
func (d *Decoder) FixedString(n int) string { return d.c.FixedString(n) }

// CString reads a string that a zero byte ends.
func (d *Decoder) CString(limit int) string { return d.c.CString(limit) }

// Count reads a count of elements that take at least minSize bytes each.
func (d *Decoder) Count(form Form, limit, minSize int) int { return d.c.Count(form, limit, minSize) }

// Bytes reads a count and that many bytes, which are part of the input.
func (d *Decoder) Bytes(form Form, limit int) []byte {
	at := d.c.Off
	n := d.c.Count(form, limit, 1)
	if d.AffordSlice(at, n, 1) {
		return d.c.View(n)
	}
	return nil
}

// RepeatedKey returns the error of the map's pair at that offset and path.
func RepeatedKey(at int, path string, indexes ...int) error {
	return At(cursor.Faultf(cursor.ErrMalformed, "the key comes twice"), int64(at), path, indexes...)
}

// Outer is the state of the content that a variant is in, for [Decoder.EndVariant] to restore.
type Outer struct {
	end   int
	lists *openLists
}

// BeginVariant reads a union's variant number and length. Until [Decoder.EndVariant],
// the input ends where the variant does. The number is 0 for nil and on failure.
func (d *Decoder) BeginVariant() (number uint32, outer Outer) {
	outer, d.lists = Outer{d.c.End, d.lists}, nil
	size := 0
	number = uint32(d.c.Uvarint(32))
	if number != 0 {
		size = d.c.Count(Uvarint, NoLimit, 1)
	}
	if d.Failed() {
		return 0, outer
	}
	d.c.SetEnd(d.c.Off + size)
	return number, outer
}

// EndVariant skips what is left of a variant, which is all of an unknown one.
func (d *Decoder) EndVariant(outer Outer) {
	d.c.Off = d.c.End
	d.lists = outer.lists
	d.c.SetEnd(outer.end)
}
