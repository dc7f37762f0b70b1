package model

import (
	"bytes"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/message"
)

// Decode reads the content of a message of type t. Maps keep the order of the
// bytes. The model has no memory budget.
func (t *Type) Decode(content []byte) (v Value, f Fault) {
	f = catch(func() { v = readContent(&cursor{data: content}, t, t.Name) })
	return v, f
}

// KeysMerge reports whether content would read otherwise if the string keys of its
// maps were compared after convert, which may make two of them one.
func (t *Type) KeysMerge(content []byte, convert func(string) string) bool {
	_, f := t.Decode(content)
	return f != catch(func() { readContent(&cursor{data: content, convertKey: convert}, t, t.Name) })
}

// A cursor reads data from at on. Its data always starts where the whole input
// does, so that at is an error's offset.
type cursor struct {
	data  []byte
	at    int
	depth int // of the variants and bodies around data

	convertKey func(string) string // nil but in KeysMerge
}

// between returns a cursor that cannot leave data[start:end].
func (c *cursor) between(start, end int) *cursor {
	return &cursor{c.data[:end], start, c.depth, c.convertKey}
}

func (c *cursor) left() int { return len(c.data) - c.at }

// take moves past what read reads, and blames any failure on the value at path.
func (c *cursor) take(path string, read func(*message.Reader)) {
	r := message.NewReader(c.data[c.at:])
	read(r)
	if r.Err() != nil {
		fail(FaultOf(r.Err()).Cause, path, c.at)
	}
	c.at = len(c.data) - r.Len()
}

// inner moves past n bytes, and returns a cursor that cannot leave them.
func (c *cursor) inner(n int, path string) *cursor {
	start := c.at
	c.take(path, func(r *message.Reader) { r.View(n) })
	return c.between(start, c.at)
}

func (c *cursor) rest() string { return string(c.data[c.at:]) }

// value reads a value's fixed part from c, and its extensions from the lists of in.
func (c *cursor) value(in *inputArea, t *Type, path string) (v Value) {
	switch t.Kind {
	case String, Bytes:
		v.Text = c.text(t, path)
	case ByteArray:
		v.Text = c.inner(t.Len, path).rest()
	case Slice, Array:
		n := t.Len
		if t.Kind == Slice {
			n = c.count(t, t.limit(), path)
		} else if t.isPlain() && t.minSize() > c.left() {
			fail(truncated, path, c.at)
		}
		for i := range n {
			v.Items = append(v.Items, c.value(in, t.Elem, fmt.Sprintf("%s[%d]", path, i)))
		}
	case Map:
		seen := map[mapKey]bool{}
		for i := range c.count(t, t.limit(), path) {
			start, pair := c.at, fmt.Sprintf("%s[%d]", path, i)
			key := c.value(in, t.Key, pair)
			v.Items = append(v.Items, key, c.value(in, t.Elem, pair))
			if c.convertKey != nil && t.Key.Kind == String {
				key.Text = c.convertKey(key.Text)
			}
			if seen[key.asKey()] {
				fail(malformed, pair, start)
			}
			seen[key.asKey()] = true
		}
	case Pointer:
		if c.flag(path) {
			v.Items = []Value{c.value(in, t.Elem, path)}
		}
	case Struct:
		if t.body {
			start := c.at
			return readContent(c.body(path).deeper(start, path), t.inline(), path)
		}
		v = t.Zero()
		for i, f := range t.Fields {
			if !f.extension {
				v.Items[i] = c.value(in, f.Type, path+"."+f.Name)
			}
		}
		for _, i := range t.extensionsByID() {
			v.Items[i] = in.next(t.Fields[i], path+"."+t.Fields[i].Name)
		}
		for i, f := range t.Fields {
			if f.Retired {
				v.Items[i] = f.Type.Zero()
			}
		}
	case Union:
		start := c.at
		number, content := c.variant(path)
		if variant := t.variant(number); variant != nil {
			return Value{Bits: number, Items: []Value{readContent(content.deeper(start, path), variant, path+"."+variant.Name)}}
		}
	default:
		start := c.at
		if t.Kind == Integer && t.isVarint() && t.Bits <= 32 && c.passes32Bits() {
			fail(tooLarge, path, start)
		}
		c.take(path, func(r *message.Reader) { v = readNumber(r, t) })
		if t.outOfRange(v) {
			fail(tooLarge, path, start)
		}
	}
	return v
}

// skip moves past a value's fixed part. It checks no limit and no range.
func (c *cursor) skip(t *Type) {
	switch {
	case t.body:
		c.body("")
	case t.Kind == Struct:
		for _, f := range t.Fields {
			if !f.extension {
				c.skip(f.Type)
			}
		}
	case t.Kind == Array:
		for range t.Len {
			c.skip(t.Elem)
		}
	case t.Kind == Slice, t.Kind == Map:
		for range c.count(t, math.MaxInt32, "") {
			if t.Kind == Map {
				c.skip(t.Key)
			}
			c.skip(t.Elem)
		}
	case t.Kind == Pointer:
		if c.flag("") {
			c.skip(t.Elem)
		}
	case t.Kind == Union:
		c.variant("")
	case t.count == "cstring":
		c.take("", func(r *message.Reader) { r.ReadCString() })
	case t.Kind == Bytes, t.Kind == String && t.count != "fixed":
		c.inner(c.count(t, math.MaxInt32, ""), "")
	case t.isVarint():
		c.take("", func(r *message.Reader) {
			for r.ReadUint8() >= 0x80 {
			}
		})
	default:
		c.inner(t.minSize(), "")
	}
}

// passes32Bits reports whether the next varint has more bits than that.
func (c *cursor) passes32Bits() bool {
	r := message.NewReader(c.data[c.at:])
	r.ReadUvarint32()
	return FaultOf(r.Err()).Cause == malformed
}

func (c *cursor) flag(path string) (set bool) {
	c.take(path, func(r *message.Reader) { set = r.ReadBool() })
	return set
}

// variant reads a union's number and, unless that is 0, moves past its content.
func (c *cursor) variant(path string) (number uint64, content *cursor) {
	c.take(path, func(r *message.Reader) { number = uint64(r.ReadUvarint32()) })
	if number == 0 {
		return 0, nil
	}
	return number, c.body(path)
}

// body moves past a length and that many bytes.
func (c *cursor) body(path string) *cursor {
	return c.inner(c.count(&Type{Kind: Bytes}, math.MaxInt32, path), path)
}

// deeper counts c as the content of a variant or a body, whose value starts at start.
func (c *cursor) deeper(start int, path string) *cursor {
	c.depth++
	if c.depth > maxDepth {
		fail(tooLarge, path, start)
	}
	return c
}

func (c *cursor) count(t *Type, limit int, path string) int {
	form := Type{Kind: Integer, Bits: 32, encoding: "varint"}
	if bits := map[string]int{"len8": 8, "len16": 16, "len32": 32}[t.count]; bits > 0 {
		form = Type{Kind: Integer, Bits: bits, encoding: t.encoding}
	}
	start := c.at
	var n uint64
	c.take(path, func(r *message.Reader) { n = readNumber(r, &form).Bits })
	switch {
	case n > math.MaxInt32:
		fail(malformed, path, start)
	case n > uint64(limit):
		fail(tooLarge, path, start)
	case n*uint64(t.elementSize()) > uint64(c.left()):
		fail(truncated, path, start)
	}
	return int(n)
}

func (c *cursor) text(t *Type, path string) (text string) {
	switch t.count {
	case "fixed":
		c.take(path, func(r *message.Reader) { text = r.ReadFixedString(t.Len) })
	case "cstring":
		if beforeZero, _, _ := bytes.Cut(c.data[c.at:], []byte{0}); len(beforeZero) > t.limit() {
			fail(tooLarge, path, c.at)
		}
		c.take(path, func(r *message.Reader) { text = r.ReadCString() })
	default:
		text = c.inner(c.count(t, t.limit(), path), path).rest()
	}
	return text
}

// readNumber leaves a varint 32 bits wide, even if t is narrower.
func readNumber(r *message.Reader, t *Type) Value {
	var bits uint64
	switch bigEndian := t.encoding == "be"; {
	case t.Kind == Bool:
		if r.ReadBool() {
			return Value{Bits: 1}
		}
		return Value{}
	case t.Kind == Time && t.encoding == "":
		return signed(r.ReadTime().UnixMicro())
	case t.encoding == "step":
		return t.writableFloat(r.ReadStep(t.step))
	case t.encoding == "zigzag" && t.Signed && t.Bits == 64:
		return signed(r.ReadZigzag64())
	case t.encoding == "zigzag" && t.Signed:
		return signed(int64(r.ReadZigzag32()))
	case t.isVarint() && t.Bits == 64:
		return Value{Bits: r.ReadUvarint64()}
	case t.isVarint() && t.Signed:
		return signed(int64(int32(r.ReadUvarint32())))
	case t.isVarint():
		return Value{Bits: uint64(r.ReadUvarint32())}
	case t.Bits == 8:
		bits = uint64(r.ReadUint8())
	case t.Bits == 16 && bigEndian:
		bits = uint64(r.ReadUint16BE())
	case t.Bits == 16:
		bits = uint64(r.ReadUint16())
	case t.Bits == 32 && bigEndian:
		bits = uint64(r.ReadUint32BE())
	case t.Bits == 32:
		bits = uint64(r.ReadUint32())
	case bigEndian:
		bits = r.ReadUint64BE()
	default:
		bits = r.ReadUint64()
	}
	return Value{Bits: t.narrow(bits)}
}

// writableFloat rounds x to t's precision. If the nearest float32 has too many steps to be
// written again, it takes the next one towards zero.
func (t *Type) writableFloat(x float64) Value {
	v := t.ofFloat(x)
	var w message.Writer
	w.WriteStep(t.float(v), t.step)
	if _, err := w.Bytes(); err != nil {
		return t.ofFloat(float64(math.Nextafter32(float32(x), 0)))
	}
	return v
}
