package csharp

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// areaOf returns the expression for an area that has extensions.
func (g *generator) areaOf(a *schema.Area) string {
	return fmt.Sprint(g.tableName, ".Area", g.tables.Index(a))
}

// declareTables prints the extension areas. They have a class of their own because
// IL2CPP checks for a static constructor in the methods of a class that has one.
func (g *generator) declareTables() {
	if len(g.tables.Areas) == 0 {
		return
	}
	g.blank()
	g.open("static class %s", g.tableName)
	if slices.ContainsFunc(g.tables.Areas, (*schema.Area).HasLists) {
		g.line("// Each step is an Op, its times, and its element's sequence and size.")
		g.line("static readonly int[] Steps =")
		g.line("{")
		for steps := range slices.Chunk(g.tables.Steps, 6) {
			var cells []string
			for _, s := range steps {
				cells = append(cells, fmt.Sprintf("%d, %d, %d, %d,", s.Op, s.Times, s.Sequence, saturate(s.Size)))
			}
			g.line("    %s", strings.Join(cells, "  "))
		}
		g.line("};")
	}
	for i, a := range g.tables.Areas {
		g.line("internal static readonly runtime::Area Area%d = new runtime::Area(new runtime::Extension[]", i)
		g.line("{")
		for _, x := range a.Extensions {
			g.line("    new runtime::Extension(%d, %d, %q%s),", x.Ext, x.Kind, x.Path, g.extensionOptions(x))
		}
		before := g.tables.Before(a)
		if a.HasLists() {
			g.line("}, Steps, %d, %d);", before.Sequence, saturate(before.Size))
		} else {
			g.line("});")
		}
	}
	g.close()
}

func (g *generator) extensionOptions(x schema.Extension) (options string) {
	if x.Required {
		options += ", required: true"
	}
	switch {
	case g.tables.Index(x.Area) >= 0:
		options += fmt.Sprint(", inner: Area", g.tables.Index(x.Area))
	case x.Value == nil:
	case isArray(x.Value):
		options += fmt.Sprint(", length: ", x.Value.Length)
	case x.Value.Limit() < math.MaxInt32:
		options += fmt.Sprint(", limit: ", x.Value.Limit())
	}
	return options
}
