package golang

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// direction prints the line that moves a bool, a number or a byte array to or from
// the slice b at that offset.
type direction func(at place, b string, offset int64)

// maxUnrolled is the longest array of numbers that gets no loop.
const maxUnrolled = 4

// move prints the lines that move a Flat value to or from b.
func (f *function) move(at place, dir direction, b string, offset int64) {
	switch {
	case at.MinSize == 0:
	case at.Kind == schema.KindStruct:
		f.moveFields(at, at.Struct.Fields, dir, b, offset)
	case at.Kind != schema.KindArray:
		dir(at, b, offset)
	case at.Elem.Kind.Width() > 0 && at.Length <= maxUnrolled:
		for i := range at.Length {
			dir(place{Type: at.Elem, expr: fmt.Sprintf("%s[%d]", at.expr, i)}, b, offset+i*at.Elem.MinSize)
		}
	default:
		f.moveElements(at, dir, b, offset)
	}
}

func (f *function) moveFields(of place, fields []*schema.Field, dir direction, b string, offset int64) {
	for _, field := range fields {
		f.move(of.member(field), dir, b, offset)
		offset += field.Type.MinSize
	}
}

// moveElements is move for the Flat elements of a list or an array.
func (f *function) moveElements(at place, dir direction, b string, offset int64) {
	f.loop(at, func(elem place) {
		own, start := f.local("b"), fmt.Sprintf("%d*%s", elem.MinSize, elem.indexes[len(elem.indexes)-1])
		if offset > 0 {
			start = fmt.Sprint(offset, "+", start)
		}
		f.line("%s := %s[%s:%[3]s+%d:%[3]s+%[4]d]", own, b, start, elem.MinSize)
		f.move(elem, dir, own, 0)
	})
}

func (f *file) byteOrder(t *schema.Type) string {
	if t.Encoding == schema.BigEndian {
		return f.expr("$binary.BigEndian")
	}
	return f.expr("$binary.LittleEndian")
}

// convert returns the value at a place as the predeclared type to.
func (f *file) convert(at place, to string) string {
	switch {
	case at.Kind == schema.KindTime:
		return fmt.Sprintf("%s(%s.UnixMicro())", to, f.time(at))
	case at.Go.Named || at.Go.Native || string(at.Kind) != to:
		return to + "(" + at.expr + ")"
	}
	return at.expr
}

func (f *file) time(at place) string {
	if at.Go.Named {
		return f.expr("$time.Time(%s)", at.expr)
	}
	return at.expr
}

// put is the direction of writing.
func (f *function) put(at place, b string, offset int64) {
	switch bits := 8 * at.MinSize; {
	case at.Kind == schema.KindBytes:
		f.line("*(*[%d]byte)(%s[%d:]) = %s", at.Length, b, offset, at.expr)
	case at.Kind == schema.KindBool:
		f.line("%s[%d] = $wire.Bit(%s)", b, offset, f.convert(at, "bool"))
	case at.Kind.IsFloat():
		f.line("%s.PutUint%d(%s[%d:], $math.Float%[2]dbits(%[5]s))", f.byteOrder(at.Type), bits, b, offset, f.convert(at, string(at.Kind)))
	case !at.Kind.IsInteger():
		f.unknown(at.Type)
	case bits == 8:
		f.line("%s[%d] = %s", b, offset, f.convert(at, "uint8"))
	default:
		f.line("%s.PutUint%d(%s[%d:], %s)", f.byteOrder(at.Type), bits, b, offset, f.convert(at, fmt.Sprint("uint", bits)))
	}
}

// get is the direction of reading.
func (f *function) get(at place, b string, offset int64) {
	bits := 8 * at.MinSize
	load := func() string {
		if bits == 8 {
			return fmt.Sprintf("%s[%d]", b, offset)
		}
		return fmt.Sprintf("%s.Uint%d(%s[%d:])", f.byteOrder(at.Type), bits, b, offset)
	}
	switch {
	case at.Kind == schema.KindBytes:
		f.line("%s = [%d]byte(%s[%d:])", at.expr, at.Length, b, offset)
	case at.Kind == schema.KindBool:
		f.line("%s = %s != 0", at.expr, load())
	case at.Kind.IsFloat():
		f.setNumber(at, f.expr("$math.Float%dfrombits(%s)", bits, load()), string(at.Kind))
	case !at.Kind.IsInteger():
		f.unknown(at.Type)
	case at.Kind.IsSigned():
		signed := fmt.Sprint("int", bits)
		f.setNumber(at, signed+"("+load()+")", signed)
	default:
		f.setNumber(at, load(), string(at.Kind))
	}
}

// setNumber stores a value of the predeclared type from at a place.
func (f *function) setNumber(at place, value, from string) {
	if at.Go.Named || at.Go.Native || string(at.Kind) != from {
		f.line("$wire.Set(%s, %s)", at.pointer(), value)
	} else {
		f.line("%s = %s", at.expr, value)
	}
}
