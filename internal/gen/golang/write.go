package golang

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the second pass of encoding, which appends to a dst that has room.

// writeContent writes a message or a variant, with its extension area.
func (f *function) writeContent(at place) {
	f.writeFields(at)
	for _, x := range at.Struct.Area.Extensions {
		if x.Kind == schema.ExtensionList {
			f.line("dst = %s.AppendList(dst) // extension %d", f.encoder, x.Ext)
			continue
		}
		alone := func(value place) {
			header := []byte{x.Ext, byte(x.Kind)} // the value's own count follows
			if value.Fixed {
				header = fieldHeader(x.Ext, x.Kind, value.MinSize)
			}
			f.line("dst = append(dst, %s) // extension %d", strings.ReplaceAll(strings.Trim(fmt.Sprint(header), "[]"), " ", ", "), x.Ext)
			f.write(value)
		}
		if value := f.source(at, x.Field); x.Value == value.Type {
			alone(value)
		} else {
			f.ifPresent(value, alone)
		}
	}
}

func fieldHeader(id uint8, kind schema.ExtensionKind, size int64) []byte {
	return cursor.AppendFieldHeader(nil, id, uint8(kind), int(size))
}

// extend lengthens dst by size bytes, and returns the variable that holds them.
func (f *function) extend(size string) string {
	b := f.local("b")
	f.line("%s := $wire.Spare(dst, %s)\ndst = dst[:len(dst)+len(%[1]s)]", b, size)
	return b
}

func (f *function) writeFields(at place) {
	for _, piece := range at.Struct.Pieces {
		if !piece.Run {
			f.write(f.source(at, piece.Fields[0]))
		} else if piece.Size > 0 {
			f.moveFields(at, piece.Fields, f.put, f.extend(fmt.Sprint(piece.Size)), 0)
		}
	}
}

// writesNothing reports whether t has no bytes in the fixed part.
func writesNothing(t *schema.Type) bool { return t.Fixed && t.MinSize == 0 }

func (f *function) write(at place) {
	switch {
	case writesNothing(at.Type):
		return
	case at.Flat, at.Kind == schema.KindTime && at.Fixed:
		f.move(at, f.put, f.extend(fmt.Sprint(at.MinSize)), 0)
		return
	}
	switch at.Kind {
	case schema.KindStruct:
		if at.IsBody() {
			f.line("dst = %s(%s, dst, %s)", f.bodyWriter(at.Struct), f.encoder, at.pointer())
		} else if hasFunctions(at.Type) {
			f.line("dst = %s(%s, dst, %s)", f.writer(at.Type), f.encoder, at.argument())
		} else {
			f.writeFields(at)
		}
	case schema.KindUnion:
		f.line("dst = %s(%s, dst, %s)", f.unionWriter(at.Union), f.encoder, at.expr)
	case schema.KindOptional:
		f.line("if %s == nil {\ndst = append(dst, 0)\n} else {\ndst = append(dst, 1)", at.expr)
		f.write(at.pointee(at.expr))
		f.line("}")
	case schema.KindArray:
		f.writeElements(at)
	case schema.KindList:
		f.writeCount(at)
		f.writeElements(at)
	case schema.KindMap:
		f.writeCount(at)
		pairs, order := f.sortedPairs(f.expr("$wire.Sorted(%s, %s)", f.encoder, at.expr))
		if f.encodesEarly(at.Type) {
			f.line("dst, %s = %s.AppendEarly(dst, %[1]s)", order, f.encoder)
		}
		f.eachPair(at, pairs, order, func(key, value place) {
			f.write(key)
			f.write(value)
		})
	case schema.KindString, schema.KindBytes:
		f.writeText(at)
	default:
		f.line("dst = $wire.AppendUvarint(dst, %s)", f.varint(at))
	}
}

func (f *file) writer(t *schema.Type) string {
	return f.structFunction("write", t, func(name, param string, each func(*function, func(place))) {
		fn := f.function("")
		f.line("\nfunc %s(e *$wire.Encoder, dst []byte, %s) []byte {", name, param)
		each(fn, fn.writeFields)
		f.line("return dst\n}")
	})
}

func (f *function) writeCount(at place) {
	f.line("dst = $wire.AppendCount(dst, %s, len(%s))", f.form(at.Type), at.expr)
}

func (f *function) writeElements(at place) {
	switch {
	case at.Elem.Flat:
		f.moveElements(at, f.put, f.extend(fmt.Sprintf("%d*len(%s)", at.Elem.MinSize, at.expr)), 0)
	case hasFunctions(at.Elem):
		f.line("dst = %s(%s, dst, %s)", f.writer(at.Type), f.encoder, at.argument())
	default:
		f.loop(at, f.write)
	}
}

func (f *function) writeText(at place) {
	switch {
	case at.Count == schema.CountFixed:
		f.line("dst = $wire.AppendFixed(dst, %s, %d)", at.text(), at.Length)
	case at.Count == schema.CountCString:
		f.line("dst = append(append(dst, %s...), 0)", at.expr)
	case at.Count == schema.CountUvarint && at.Kind == schema.KindString:
		f.line("dst = $wire.AppendString(dst, %s)", at.text())
	default:
		f.writeCount(at)
		f.line("dst = append(dst, %s...)", at.expr)
	}
}
