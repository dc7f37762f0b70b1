package golang

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file has what makes the loops over lists and maps faster.

// encodesEarly reports whether a map's pairs go through a wire.Early.
func (f *facts) encodesEarly(t *schema.Type) bool {
	return !t.Elem.Fixed && !f.traitsOf(t.Elem).encoder
}

// declareBlocks prints a wire.Block for each optional number of a struct, before a
// loop that reads it. It returns their names by the optional's type.
func (f *function) declareBlocks(elem *schema.Type) map[*schema.Type]string {
	// The field's type may be unexported in another package, so the generated code infers
	// it from a zero struct. A large struct would take too long to zero.
	const quickToZero = 1 << 10
	if elem.Go.Size > quickToZero {
		return nil
	}
	blocks := map[*schema.Type]string{}
	for _, field := range elem.Struct.LiveFields() {
		if t := field.Type; t.Kind == schema.KindOptional && t.Elem.Kind.Width() > 0 && t.Elem.Kind != schema.KindTime && blocks[t] == "" {
			blocks[t] = f.local("block")
			f.line("%s := $wire.BlockFor(%s{}.%s)", blocks[t], f.variantType(elem.Struct), field.Name)
		}
	}
	return blocks
}

// newPointee returns a call that points an optional at new memory.
func (f *function) newPointee(at place) string {
	if block := f.blocks[at.Type]; block != "" {
		return f.expr("$wire.NewIn(&%s, %d, %s)", block, 16/at.Elem.Go.Size, at.pointer())
	}
	return f.expr("$wire.New(%s)", at.pointer())
}

// stringGaps returns, for each string of a list's element, the number of bytes between it
// and the previous string. It returns nil unless all the other fields have a fixed size.
func stringGaps(s *schema.Struct) (gaps []byte) {
	var gap, total int64
	for _, field := range s.Fields {
		switch t := field.Type; {
		case t.Plain, t.Fixed && t.Kind == schema.KindTime:
			gap, total = gap+t.MinSize, total+t.MinSize
		case t.Kind == schema.KindString && (t.Count == schema.CountUvarint || t.Count == schema.Count8):
			gaps, gap = append(gaps, byte(gap)), 0
		default:
			return nil
		}
	}
	if gaps == nil || total > math.MaxUint8 {
		return nil
	}
	gaps[0] += byte(gap) // the end of the element before
	return gaps
}

// readGappedString reads the next string of an element that has gaps.
func (f *function) readGappedString(at place) {
	read := f.stringsRead
	left := fmt.Sprintf("%d*(len(all)-%s)-%d", len(f.gaps), at.indexes[0], read)
	f.line("if gapped {")
	f.setString(at, fmt.Sprintf("d.StringAfterGap(%s, %s, %q, %s)", f.form(at.Type), f.limit(at.Type), slices.Concat(f.gaps[read:], f.gaps[:read]), left))
	f.line("} else {")
	f.setString(at, fmt.Sprintf("d.String(%s, %s)", f.form(at.Type), f.limit(at.Type)))
	f.line("}")
	f.stringsRead++
}
