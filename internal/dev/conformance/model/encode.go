package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/message"
)

// Encode returns the content of a message of type t. It writes maps in the order that v has.
func (t *Type) Encode(v Value) (content []byte, f Fault) {
	f = catch(func() { content = new(encoder).content(t, v, t.Name) })
	return content, f
}

// An encoder's hooks let a [Drawer] spoil one part of a content, while the lengths
// around that part stay right. They are nil otherwise.
type encoder struct {
	spoilBytes  func([]byte) []byte
	spoilFields func([]message.Field) []message.Field
	depth       int // of the variants and bodies around the current value
}

// An outputArea collects the lists of one content while its values are written.
type outputArea struct {
	known area
	lists map[uint8]*outputList
}

type outputList struct {
	count  int
	values []byte
	needed bool // some value is not a nil pointer
	area   outputArea
}

func newOutputArea(known area) outputArea { return outputArea{known, map[uint8]*outputList{}} }

func (e *encoder) content(t *Type, v Value, path string) []byte {
	out := newOutputArea(structArea(t))
	v = e.withoutRetired(t, v)
	b := e.value(nil, out, t, v, path)
	var fields []message.Field
	for _, id := range out.known.ids() {
		x := out.known[id]
		if x.kind == message.KindList {
			fields = e.appendList(fields, out, id)
			continue
		}
		value := v.Items[slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == x.Name })]
		if x.Type.Kind == Pointer && len(value.Items) == 0 {
			continue
		} else if x.Type.Kind == Pointer {
			value = value.Items[0]
		}
		field := message.Field{ID: id, Kind: x.kind}
		if f := catch(func() { field.Value = e.ownValue(x.Type.withoutPointer(), value) }); f.Failed() {
			fail(f.Cause, path+x.path, len(appendFields(b, fields)))
		}
		fields = append(fields, field)
	}
	return e.endContent(b, fields)
}

// withoutRetired zeroes a struct's retired fields, except in a value that is meant to be spoilt.
func (e *encoder) withoutRetired(t *Type, v Value) Value {
	for i, f := range t.Fields {
		if f.Retired && e.spoilBytes == nil {
			v.Items = slices.Concat(v.Items[:i], []Value{f.Type.Zero()}, v.Items[i+1:])
		}
	}
	return v
}

// ownValue returns the bytes of an extension that is not a list.
func (e *encoder) ownValue(t *Type, v Value) []byte {
	if t.Kind != String && t.Kind != Bytes {
		return e.value(nil, outputArea{}, t, v, "")
	}
	e.checkLength(t, len(v.Text), "", 0)
	return []byte(v.Text)
}

func (e *encoder) appendList(fields []message.Field, out outputArea, id uint8) []message.Field {
	list := out.lists[id]
	if list == nil || !list.needed {
		return fields
	}
	var inner []message.Field
	for _, id := range list.area.known.ids() {
		inner = e.appendList(inner, list.area, id)
	}
	b := e.spoilt(put(nil, "", func(w *message.Writer) { w.WriteCount(list.count) }), 0)
	return append(fields, message.Field{ID: id, Kind: message.KindList, Value: e.endContent(append(b, list.values...), inner)})
}

func (e *encoder) endContent(b []byte, fields []message.Field) []byte {
	if e.spoilFields != nil {
		fields = e.spoilFields(fields)
	}
	return e.spoilt(appendFields(b, fields), 0)
}

func appendFields(b []byte, fields []message.Field) []byte {
	return put(b, "", func(w *message.Writer) {
		for _, f := range fields {
			w.WriteUint8(f.ID)
			w.WriteUint8(uint8(f.Kind))
			w.WriteString(string(f.Value))
		}
	})
}

// put appends what write writes, and blames any failure on the value at path.
func put(b []byte, path string, write func(*message.Writer)) []byte {
	w := message.NewWriter(b)
	write(w)
	longer, err := w.Bytes()
	if err != nil {
		fail(FaultOf(err).Cause, path, len(b))
	}
	return longer
}

// spoilt offers the part of b from start on to the hook.
func (e *encoder) spoilt(b []byte, start int) []byte {
	if e.spoilBytes == nil {
		return b
	}
	return append(b[:start], e.spoilBytes(b[start:])...)
}

// checkLength applies the max option, except to values that are meant to be spoilt.
func (e *encoder) checkLength(t *Type, n int, path string, offset int) {
	if n > t.limit() && e.spoilBytes == nil {
		fail(tooLarge, path, offset)
	}
}

// value appends v's fixed part to b, and adds its extensions to out.
func (e *encoder) value(b []byte, out outputArea, t *Type, v Value, path string) []byte {
	start := len(b)
	switch t.Kind {
	case String, Bytes:
		e.checkLength(t, len(v.Text), path, start)
		return e.spoilt(put(b, path, func(w *message.Writer) { writeText(w, t, v.Text) }), start)
	case ByteArray:
		return append(b, v.Text...)
	case Slice, Map, Array:
		each := 1
		if t.Kind == Map {
			each = 2
		}
		if t.Kind != Array {
			e.checkLength(t, len(v.Items)/each, path, start)
			b = e.spoilt(put(b, path, func(w *message.Writer) { writeCount(w, t, len(v.Items)/each) }), start)
		}
		for i, item := range v.Items {
			b = e.value(b, out, t.itemType(i), item, fmt.Sprintf("%s[%d]", path, i/each))
		}
		return b
	case Pointer:
		b = e.spoilt(put(b, path, func(w *message.Writer) { w.WriteBool(len(v.Items) > 0) }), start)
		if len(v.Items) == 0 {
			return b
		}
		return e.value(b, out, t.Elem, v.Items[0], path)
	case Struct:
		if t.body {
			return e.nested(b, start, t.inline(), v, path, "")
		}
		return e.fields(b, out, t, v, path)
	case Union:
		b = e.spoilt(put(b, path, func(w *message.Writer) { w.WriteUvarint32(uint32(v.Bits)) }), start)
		if variant := t.variant(v.Bits); variant != nil {
			b = e.nested(b, start, variant, v.Items[0], path, "."+variant.Name)
		}
		return b
	}
	if t.Kind == Integer && t.narrow(v.Bits) != v.Bits {
		fail(tooLarge, path, start)
	}
	return e.spoilt(put(b, path, func(w *message.Writer) { writeNumber(w, t, v) }), start)
}

// nested appends the length and the content of a variant or a body, whose value starts at start.
func (e *encoder) nested(b []byte, start int, t *Type, v Value, path, name string) []byte {
	e.depth++
	if e.depth > maxDepth {
		fail(tooLarge, path, start)
	}
	content := e.content(t, v, path+name)
	e.depth--
	return e.spoilt(put(b, path, func(w *message.Writer) { w.WriteString(string(content)) }), start)
}

func (e *encoder) fields(b []byte, out outputArea, t *Type, v Value, path string) []byte {
	v = e.withoutRetired(t, v)
	for i, f := range t.Fields {
		if !f.extension {
			b = e.value(b, out, f.Type, v.Items[i], path+"."+f.Name)
		}
	}
	for _, i := range t.extensionsByID() {
		f := t.Fields[i]
		if out.known[f.id].kind != message.KindList {
			continue
		}
		if out.lists[f.id] == nil {
			out.lists[f.id] = &outputList{area: newOutputArea(listArea(f.Type))}
		}
		list := out.lists[f.id]
		list.count++
		list.needed = list.needed || f.Type.Kind != Pointer || len(v.Items[i].Items) > 0
		list.values = append(list.values, e.value(nil, list.area, f.Type, v.Items[i], path+"."+f.Name)...)
	}
	return b
}

func writeText(w *message.Writer, t *Type, text string) {
	switch t.count {
	case "fixed":
		w.WriteFixedString(text, t.Len)
	case "cstring":
		w.WriteCString(text)
	default:
		writeCount(w, t, len(text))
		w.WriteBytes([]byte(text))
	}
}

func writeCount(w *message.Writer, t *Type, n int) {
	switch bigEndian := t.encoding == "be"; {
	case t.count == "len8":
		w.WriteCount8(n)
	case t.count == "len16" && bigEndian:
		w.WriteCount16BE(n)
	case t.count == "len16":
		w.WriteCount16(n)
	case t.count == "len32" && bigEndian:
		w.WriteCount32BE(n)
	case t.count == "len32":
		w.WriteCount32(n)
	default:
		w.WriteCount(n)
	}
}

func writeNumber(w *message.Writer, t *Type, v Value) {
	switch n, bigEndian := int64(v.Bits), t.encoding == "be"; {
	case t.Kind == Bool:
		w.WriteBool(n != 0)
	case t.Kind == Time && (t.encoding == "" || n < firstTime || n > lastTime):
		w.WriteTime(time.UnixMicro(n))
	case t.encoding == "step":
		w.WriteStep(t.float(v), t.step)
	case t.encoding == "zigzag" && t.Signed && t.Bits == 64:
		w.WriteZigzag64(n)
	case t.encoding == "zigzag" && t.Signed:
		w.WriteZigzag32(int32(n))
	case t.isVarint() && t.Bits == 64:
		w.WriteUvarint64(v.Bits)
	case t.isVarint():
		w.WriteUvarint32(uint32(n))
	case t.Bits == 8:
		w.WriteUint8(uint8(n))
	case t.Bits == 16 && bigEndian:
		w.WriteUint16BE(uint16(n))
	case t.Bits == 16:
		w.WriteUint16(uint16(n))
	case t.Bits == 32 && bigEndian:
		w.WriteUint32BE(uint32(n))
	case t.Bits == 32:
		w.WriteUint32(uint32(n))
	case bigEndian:
		w.WriteUint64BE(v.Bits)
	default:
		w.WriteUint64(v.Bits)
	}
}
