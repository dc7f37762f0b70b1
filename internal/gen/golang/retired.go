package golang

import "github.com/gamewire/gamewire/internal/schema"

// Go code cannot reach a blank field. So a retired one is written from a variable that stays
// zero, and read into one that is dropped, by the same code as any other field.

// memberOrZero returns a field of the struct at a place, or the zero variable of a retired one.
func (f *file) memberOrZero(at place, field *schema.Field) place {
	member := at.member(field)
	if field.Retired {
		member.expr = f.helper("zero", at.Struct.Name+"_"+field.Name, func(name string) {
			f.line("\nvar %s %s", name, f.code(field.GoType))
		})
	}
	return member
}

// source returns the place from which a field of the struct at a place is written.
func (f *function) source(at place, field *schema.Field) place {
	if field.Retired {
		f.line("_ = %s // which may have no other use", at.pointer())
	}
	return f.memberOrZero(at, field)
}

// target returns the place into which a field of the struct at a place is read.
func (f *function) target(at place, field *schema.Field) place {
	member := f.source(at, field)
	if field.Retired {
		dropped := f.local("retired")
		f.line("%s := $wire.NewPointee(%s)\n_ = %[1]s", dropped, member.pointer())
		member.expr = "(*" + dropped + ")"
	}
	return member
}
