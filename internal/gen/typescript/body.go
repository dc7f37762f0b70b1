package typescript

import "github.com/gamewire/gamewire/internal/schema"

// A body is a variant with no number, so its functions wrap those of a content.

func (g *generator) bodyReader(s *schema.Struct) string {
	name := "readBody$" + s.ID
	return g.helper(name, name, func(out *printer) {
		out.open("function %s(r: $.Reader): %s {", name, g.names[s.Name])
		out.line("const end = $.beginReadingBody(r);")
		out.line("const value = %s(r);", g.contentReader(s, ""))
		out.line("$.endReadingBody(r, end);")
		out.line("return value;")
		out.close("}")
	})
}

func (g *generator) bodyWriter(s *schema.Struct) string {
	name := "writeBody$" + s.ID
	return g.helper(name, name, func(out *printer) {
		out.open("function %s(w: $.Writer, value: %s): void {", name, g.names[s.Name])
		out.line("const outerOrigin = $.beginWritingBody(w);")
		out.line("%s(w, value);", g.contentWriter(s))
		out.line("$.endWritingBody(w, outerOrigin);")
		out.close("}")
	})
}
