package golang

import "github.com/gamewire/gamewire/internal/schema"

// This file has what makes the loops over lists and maps faster.

// fitsInLoop reports whether the code for t's fields may be printed inside a loop, in
// place of a call. The struct must be small and hold no map, or repeating its code at each
// use could make the output far larger than the declarations.
func (f *facts) fitsInLoop(t *schema.Type) bool {
	const maxFields = 12
	return hasFunctions(t) && len(t.Struct.Fields) <= maxFields && !f.traitsOf(t).encoder
}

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
	for _, field := range elem.Struct.AllFields() {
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
