package golang

import (
	"go/token"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/schema"
)

// variantType returns a name for a struct, such as a variant, that no local variable hides.
func (f *file) variantType(s *schema.Struct) string {
	if code := string(s.Go.Code); token.IsIdentifier(code) && token.IsExported(code) {
		return code
	}
	return f.helper("variant", s.ID, func(name string) { f.line("\ntype %s = %s", name, f.code(s.Go.Code)) })
}

// eachCase prints a type switch's cases. A variant may be held by value or by
// pointer, and body gets a pointer to it either way.
func (f *file) eachCase(u *schema.Union, body func(v *schema.Variant, pointer string)) {
	for _, v := range u.Variants {
		if v.ValueFits {
			f.line("case %s:", f.variantType(v.Struct))
			body(v, "&x")
		}
		f.line("case *%s:", f.variantType(v.Struct))
		body(v, "x")
	}
}

func (f *file) unionMeasurer(u *schema.Union) string {
	return f.helper("measureUnion", u.Name, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, size int64, v %s) (int64, error) {", name, f.code(u.Go.Code))
		f.line("switch x := v.(type) {\ncase nil:\nreturn size + 1, nil")
		f.eachCase(u, func(v *schema.Variant, pointer string) {
			if pointer == "x" {
				f.line("if x == nil {\nreturn 0, $wire.At($wire.NilVariant(v), size, \"\")\n}")
			}
			if u.Counted {
				f.enterWhileMeasuring()
			}
			f.line("content, err := %s(e, %s)\nif err != nil {\nreturn 0, $wire.In(err, %q)\n}", f.variantMeasurer(v.Struct), pointer, "."+v.Name)
			if u.Counted {
				f.line("e.Leave()")
			}
			f.line("return size + $wire.UvarintSize(%d) + $wire.Framed(content), nil", v.Number)
		})
		f.line("}\nreturn 0, $wire.At($wire.NoVariant(v), size, \"\")\n}")
	})
}

func (f *file) variantMeasurer(s *schema.Struct) string {
	return f.helper("measureVariant", s.ID, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, v *%s) (int64, error) {\nvar size int64", name, f.code(s.Go.Code))
		if s.Area.HasLists() {
			f.line("outer := e.Begin()")
		}
		f.function("return 0, %s").measureContent(whole(s, "(*v)", ""))
		if s.Area.HasLists() {
			f.line("e.End(outer)")
		}
		f.line("return size, nil\n}")
	})
}

func (f *file) unionWriter(u *schema.Union) string {
	return f.helper("writeUnion", u.Name, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, dst []byte, v %s) []byte {\nswitch x := v.(type) {", name, f.code(u.Go.Code))
		f.eachCase(u, func(v *schema.Variant, pointer string) {
			f.line("dst = $wire.BeginVariant(dst, %d)", v.Number)
			f.line("return $wire.EndVariant(%s(e, dst, %s), len(dst))", f.variantWriter(v.Struct), pointer)
		})
		f.line("}\nreturn append(dst, 0)\n}")
	})
}

func (f *file) variantWriter(s *schema.Struct) string {
	return f.helper("writeVariant", s.ID, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, dst []byte, v *%s) []byte {", name, f.code(s.Go.Code))
		f.function("").writeContent(whole(s, "(*v)", ""))
		f.line("return dst\n}")
	})
}

func (f *file) unionReader(u *schema.Union) string {
	return f.helper("readUnion", u.Name, func(name string) {
		f.line("\nfunc %s(d *$wire.Decoder, v *%s) error {", name, f.code(u.Go.Code))
		enter, leave := "", ""
		if u.Counted {
			enter, leave = "!d.Enter(start) || ", "\nd.Leave()"
			f.line("start := d.Offset()")
		}
		f.line("number, outer := d.BeginVariant()\nswitch number {")
		for _, v := range u.Variants {
			f.line("case %d:\nif %s!d.Afford(%d) {\nbreak\n}\nvar x %s", v.Number, enter, budget.Variable(v.Struct.Go.Size), f.variantType(v.Struct))
			f.line("if err := %s(d, &x); err != nil {\nreturn $wire.In(err, %q)\n}%s", f.variantReader(v.Struct), "."+v.Name, leave)
			if v.Pointer {
				f.line("*v = &x")
			} else {
				f.line("*v = x")
			}
		}
		f.line("default:\n*v = nil\n}\nif d.Failed() {\nreturn d.Err(\"\")\n}\nd.EndVariant(outer)\nreturn nil\n}")
	})
}

func (f *file) variantReader(s *schema.Struct) string {
	return f.helper("readVariant", s.ID, func(name string) {
		f.line("\nfunc %s(d *$wire.Decoder, v *%s) error {", name, f.code(s.Go.Code))
		f.function("return %s").readContent(whole(s, "(*v)", ""))
		f.line("return nil\n}")
	})
}
