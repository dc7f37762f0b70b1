package golang

import "github.com/gamewire/gamewire/internal/schema"

// forgetter returns the name of a function that zeroes a value's slices, maps and pointers
// after a failed decode. A reused value could otherwise gather memory without limit, with
// each bad message leaving its allocations in a different element.
func (f *file) forgetter(s *schema.Struct) string {
	return f.helper("forget", s.ID, func(name string) {
		f.line("\nfunc %s(v *%s, err error) error {", name, f.code(s.Go.Code))
		f.function("").forgetFields(whole(s, "(*v)", ""))
		f.line("return err\n}")
	})
}

func (f *function) forgetFields(at place) {
	for _, field := range at.Struct.LiveFields() {
		f.forget(at.member(field))
	}
}

// forget zeroes what holds memory at a place, but no field that is tagged "-".
func (f *function) forget(at place) {
	switch {
	case !f.traitsOf(at.Type).memory:
	case !at.Go.Skips:
		f.line("$wire.Zero(%s)", at.pointer())
	case at.Kind == schema.KindArray:
		f.loop(at, f.forget)
	case hasFunctions(at.Type):
		f.line("%s(%s, nil)", f.forgetter(at.Struct), at.pointer())
	default:
		f.forgetFields(at)
	}
}
