package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// decoder reads values by their schema, and writes each as it goes. A method that
// returns false has met a fault. Its callers add their parts of the field's path as they
// return, so that good bytes pay nothing for it.
type decoder struct {
	writer
	// skipping says that the decoder only seeks the end of a content's fixed part.
	skipping bool
	// Values that take no bytes, such as empty structs, could make a short message take
	// any time. emptiesLeft is how many more of them there may be.
	emptiesLeft int64
	depth       int // of the variants and bodies around the value

	fault *cursor.Fault
	path  string
}

// start prepares d for an input of that size.
func (d *decoder) start(size int) {
	d.emptiesLeft, d.depth, d.fault, d.path = 1<<16+8*int64(size), 0, nil, ""
}

// ok reports whether all reads from c have succeeded.
func (d *decoder) ok(c *cursor.Cursor) bool {
	if c.Failed() {
		d.fault, d.path = c.Fault(), ""
	}
	return !c.Failed()
}

func (d *decoder) fail(at int, cause error, format string, args ...any) bool {
	d.fault, d.path = cursor.Faultf(cause, format, args...), ""
	d.fault.Offset = at
	return false
}

// within puts part before the path of the fault, and returns false.
func (d *decoder) within(part string) bool {
	d.path = part + d.path
	return false
}

// err returns the fault, as one in the message with that name.
func (d *decoder) err(name string) *message.Error {
	field := name + d.path
	return &message.Error{Subject: field, Field: field, Offset: int64(d.fault.Offset), Reason: d.fault.Reason, Err: d.fault.Cause}
}

// spendEmpty counts a value that takes no bytes.
func (d *decoder) spendEmpty(at int) bool {
	d.emptiesLeft--
	return d.emptiesLeft >= 0 || d.fail(at, cursor.ErrTooLarge, "too many values take no bytes")
}

// value reads a value's fixed part from c, and the extensions of its structs from in.
func (d *decoder) value(c *cursor.Cursor, in lists, t *schema.Type) bool {
	if t.MinSize == 0 && !d.spendEmpty(c.Off) {
		return false
	}
	if (d.muted > 0 && t.Plain || d.skipping && t.Fixed) && t.MinSize <= int64(c.Len()) {
		c.Off += int(t.MinSize)
		return true
	}
	switch t.Kind {
	case schema.KindString, schema.KindBytes:
		d.blob(readText(c, t), t.Kind == schema.KindString)
	case schema.KindStruct:
		if t.IsBody() {
			return d.bodyStruct(c, t.Struct)
		}
		d.both("{")
		if !d.fields(c, in, t.Struct) {
			return false
		}
		d.both("}")
	case schema.KindList, schema.KindArray, schema.KindMap:
		return d.elements(c, in, t)
	case schema.KindOptional:
		if c.Byte() != 0 {
			return d.value(c, in, t.Elem)
		}
		d.null()
	case schema.KindUnion:
		return d.union(c, t.Union)
	default:
		d.number(t, readNumber(c, t))
	}
	return d.ok(c)
}

// fields reads a struct's fixed fields, and those of its extensions that travel in lists.
// An extension that was not sent is left out.
func (d *decoder) fields(c *cursor.Cursor, in lists, s *schema.Struct) bool {
	for _, f := range s.Fields {
		d.member(f.Name)
		if !d.value(c, in, f.Type) {
			return d.within("." + f.Name)
		}
	}
	for _, f := range s.Extensions {
		if list := in.find(f.Ext); list != nil && list.next() {
			d.member(f.Name)
			if !d.value(&list.values, list.inner, f.Type) {
				return d.within("." + f.Name)
			}
		}
	}
	return true
}

// mapKey is an integer, a string or bytes.
type mapKey struct {
	bits uint64
	text string
}

// elements reads a list, an array or a map.
func (d *decoder) elements(c *cursor.Cursor, in lists, t *schema.Type) bool {
	n := int(t.Length)
	if t.Kind != schema.KindArray {
		n = readCount(c, t)
	}
	var seen map[mapKey]bool
	if t.Kind == schema.KindMap {
		seen = map[mapKey]bool{}
	}
	d.both("[")
	shown, muted := d.shown(n, 1), d.muted
	for i := range n {
		if i == shown {
			d.muted++
		}
		d.next()
		if seen == nil && !d.value(c, in, t.Elem) || seen != nil && !d.pair(c, in, t, seen) {
			d.muted = muted
			return d.within("[" + strconv.Itoa(i) + "]")
		}
	}
	d.muted = muted
	d.more(n - shown)
	d.both("]")
	return d.ok(c)
}

func (d *decoder) pair(c *cursor.Cursor, in lists, t *schema.Type, seen map[mapKey]bool) bool {
	at := c.Off
	var key mapKey
	d.beginPair()
	if !t.Key.Kind.IsInteger() {
		key.text = readText(c, t.Key)
		d.blob(key.text, t.Key.Kind == schema.KindString)
	} else {
		key.bits = readNumber(c, t.Key)
		d.number(t.Key, key.bits)
	}
	d.beginValue()
	if !d.ok(c) || !d.value(c, in, t.Elem) {
		return false
	}
	d.endPair()
	if seen[key] {
		return d.fail(at, cursor.ErrMalformed, "the key comes twice")
	}
	seen[key] = !d.skipping
	return true
}

func (d *decoder) bodyStruct(c *cursor.Cursor, s *schema.Struct) bool {
	at := c.Off
	content := c.View(c.Count(cursor.Uvarint, cursor.MaxCount, 1))
	if c.Failed() || d.skipping {
		return d.ok(c)
	}
	inner := justRead(c, content)
	return d.nested(at, &inner, s, "")
}

// nested reads all of c as a variant or a body, whose value starts at that offset. part is
// what it adds to the path of a fault within it.
func (d *decoder) nested(at int, c *cursor.Cursor, s *schema.Struct, part string) bool {
	if d.depth == cursor.MaxDepth {
		return d.fail(at, cursor.ErrTooLarge, "%s", cursor.DepthFault().Reason)
	}
	d.depth++
	ok := d.content(c, s)
	d.depth--
	return ok || d.within(part)
}

func (d *decoder) union(c *cursor.Cursor, u *schema.Union) bool {
	at := c.Off
	number := c.Uvarint(32)
	if number == 0 {
		d.null()
		return d.ok(c)
	}
	content := c.View(c.Count(cursor.Uvarint, cursor.MaxCount, 1))
	if c.Failed() || d.skipping {
		return d.ok(c)
	}
	i := slices.IndexFunc(u.Variants, func(v *schema.Variant) bool { return uint64(v.Number) == number })
	if i < 0 {
		d.beginTagged(fmt.Sprint("$variant", number))
		d.blob(string(content), false)
	} else {
		variant, inner := u.Variants[i], justRead(c, content)
		d.beginTagged(variant.Name)
		if !d.nested(at, &inner, variant.Struct, "."+variant.Name) {
			return false
		}
	}
	d.endTagged()
	return true
}

// justRead returns a cursor over the bytes that c has just passed. It keeps c's offsets,
// so that a fault is placed within the whole message.
func justRead(c *cursor.Cursor, view []byte) cursor.Cursor {
	inner := cursor.New(c.Buf[:c.Off])
	inner.Off = c.Off - len(view)
	return inner
}

// readNumber returns an integer widened with its sign, a bool as 0 or not, a float's own
// bits, a time's microseconds since 1970 or a duration's nanoseconds.
func readNumber(c *cursor.Cursor, t *schema.Type) (bits uint64) {
	at, size := c.Off, int(t.Kind.Width())
	switch varintWidth := uint(max(8*size, 32)); t.Encoding {
	case schema.Stepped:
		return steppedBits(t, readSteps(c))
	case schema.Zigzag:
		bits = uint64(cursor.Unzigzag(c.Uvarint(varintWidth)))
	case schema.Varint:
		bits = c.Uvarint(varintWidth)
		if varintWidth == 32 && t.Kind.IsSigned() {
			bits = uint64(int32(bits))
		}
	default:
		if size == 1 {
			return widen(t, uint64(c.Byte()))
		}
		bits = widen(t, c.Uint(size, t.Encoding == schema.BigEndian))
	}
	if size <= 4 && (c.Failed() || widen(t, bits) != bits) {
		c.FailNarrow(at, uint(8*size))
	} else if t.Kind == schema.KindTime {
		c.Time(at, int64(bits))
	}
	return bits
}

// widen keeps the low bits that t has room for, and extends a signed integer's sign.
func widen(t *schema.Type, bits uint64) uint64 {
	spare := 64 - 8*t.Kind.Width()
	if t.Kind.IsSigned() && !t.Kind.IsFloat() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

func readSteps(c *cursor.Cursor) int32 { return int32(cursor.Unzigzag(c.Uvarint(32))) }

// steppedBits returns the bits of the float that a number of steps stands for.
func steppedBits(t *schema.Type, steps int32) uint64 {
	least, most, _ := t.StepRange()
	x := float64(float64(wire.Clamp(steps, least, most)) * t.Step)
	if t.Kind == schema.KindFloat32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// readText reads a string or bytes.
func readText(c *cursor.Cursor, t *schema.Type) string {
	switch {
	case t.Count == schema.CountCString:
		return c.CString(int(t.Limit()))
	case t.Count != schema.CountFixed:
		return string(c.View(readCount(c, t)))
	case t.Kind == schema.KindString:
		return c.FixedString(int(t.Length))
	}
	return string(c.View(int(t.Length)))
}

var countForms = [...]cursor.Form{
	schema.OpCount: cursor.Uvarint, schema.OpCount8: cursor.Len8,
	schema.OpCount16: cursor.Len16, schema.OpCount16BE: cursor.Len16BE,
	schema.OpCount32: cursor.Len32, schema.OpCount32BE: cursor.Len32BE,
}

func readCount(c *cursor.Cursor, t *schema.Type) int {
	return c.Count(countForms[t.CountOp()], int(t.Limit()), int(min(t.ElemMinSize(), cursor.MaxCount)))
}
