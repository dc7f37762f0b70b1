package csharp

import "github.com/gamewire/gamewire/internal/schema"

// A body is a variant with no number, so its methods wrap those of a content.

func (g *generator) bodyReader(s *schema.Struct) string {
	return g.member("read body "+s.ID, "ReadBody"+s.ID, func(name string) {
		declaration, v := g.parameter(s, "ref")
		g.open("static int %s(%s, %s)", name, readParameters, declaration)
		g.line("int start = r.Count(b, at, runtime::Op.Count, int.MaxValue, 1, out int size);")
		g.line("if (start < 0 || !r.Enter(at)) return -1;")
		g.line("return r.Leave(%s(b.Slice(0, start + size), start, ref r, %s));", g.contentReader(s), v)
		g.close()
	})
}

func (g *generator) bodyWriter(s *schema.Struct) string {
	return g.member("write body "+s.ID, "WriteBody"+s.ID, func(name string) {
		declaration, _ := g.parameter(s, "in")
		g.open("static int %s(%s, %s)", name, writeParameters, declaration)
		g.line("if (!w.Enter(at)) return -1;")
		g.line("at = w.BeginSized(at);")
		g.line(`return w.Leave(w.EndVariant(at, %s(ref w, at, v), ""));`, g.contentWriter(s))
		g.close()
	})
}
