package golang

import "github.com/gamewire/gamewire/internal/schema"

// A body is a variant with no number, so its functions wrap those of a variant.

func (f *file) bodyMeasurer(s *schema.Struct) string {
	return f.helper("measureBody", s.ID, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, size int64, v *%s) (int64, error) {", name, f.code(s.Go.Code))
		f.enterWhileMeasuring()
		f.line("content, err := %s(e, v)\ne.Leave()", f.variantMeasurer(s))
		f.line("return size + $wire.Framed(content), err\n}")
	})
}

func (f *file) enterWhileMeasuring() {
	f.line("if !e.Enter() {\nreturn 0, $wire.At($wire.TooDeep(), size, \"\")\n}")
}

func (f *file) bodyWriter(s *schema.Struct) string {
	return f.helper("writeBody", s.ID, func(name string) {
		f.line("\nfunc %s(e *$wire.Encoder, dst []byte, v *%s) []byte {", name, f.code(s.Go.Code))
		f.line("dst = append(dst, 0) // for the length")
		f.line("return $wire.EndVariant(%s(e, dst, v), len(dst))\n}", f.variantWriter(s))
	})
}

func (f *file) bodyReader(s *schema.Struct) string {
	return f.helper("readBody", s.ID, func(name string) {
		f.line("\nfunc %s(d *$wire.Decoder, v *%s) error {", name, f.code(s.Go.Code))
		f.line("outer := d.BeginBody()\nif d.Failed() {\nreturn d.Err(\"\")\n}")
		f.line("if err := %s(d, v); err != nil {\nreturn err\n}", f.variantReader(s))
		f.line("d.EndBody(outer)\nreturn nil\n}")
	})
}
