package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// area returns the name of the table by which the runtime reads a.
func (g *generator) area(a *schema.Area) string {
	name := fmt.Sprint("area$", g.tables.Index(a))
	return g.helper(name, name, func(out *printer) {
		out.open("const %s: $.Area = {", name)
		out.open("extensions: [")
		for _, x := range a.Extensions {
			out.line("{ %s },", g.extension(x))
		}
		out.close("],")
		if a.HasLists() {
			out.line("before: %s,", g.layout(g.tables.Before(a)))
		}
		out.close("};")
	})
}

// extension returns the properties of the runtime's Extension.
func (g *generator) extension(x schema.Extension) string {
	text := fmt.Sprintf("id: %d, kind: %d, path: %q", x.Ext, x.Kind, x.Path)
	if x.Required {
		text += ", required: true"
	}
	switch {
	case x.Kind > schema.ExtensionList:
		g.unknown("extension kind", fmt.Sprint(x.Kind))
	case x.Kind == schema.ExtensionList:
		if len(x.Area.Extensions) > 0 {
			text += ", area: " + g.area(x.Area)
		}
	case x.Value.Count == schema.CountFixed:
		text += fmt.Sprint(", size: ", x.Value.Length)
	case x.Value.Max > 0:
		text += fmt.Sprint(", max: ", x.Value.Max)
	}
	return text
}

// layout returns the runtime's Layout of e. Each sequence of steps is a constant of
// its own, so that a bundler keeps only those of the messages that are used.
func (g *generator) layout(e schema.Element) string {
	if e.Sequence < 0 {
		return fmt.Sprint(e.Size)
	}
	name := fmt.Sprint("layout$", e.Sequence)
	return g.helper(name, name, func(out *printer) {
		var steps []string
		for _, step := range g.tables.Steps[e.Sequence:] {
			if step.Op == schema.OpEnd {
				break
			}
			steps = append(steps, g.step(step))
		}
		out.line("const %s: $.Layout = [%s];", name, strings.Join(steps, ", "))
	})
}

func (g *generator) step(step schema.Step) string {
	switch {
	case step.Op == schema.OpVarint, step.Op == schema.OpCString, step.Op == schema.OpUnion:
		return fmt.Sprintf("[%d]", step.Op)
	case step.Op == schema.OpTimes:
		return fmt.Sprintf("[%d, %s, %d]", step.Op, g.layout(step.Element), step.Times)
	case step.Op == schema.OpFlag, countForms[step.Op] != "":
		return fmt.Sprintf("[%d, %s]", step.Op, g.layout(step.Element))
	}
	return g.unknown("step", fmt.Sprint(step.Op))
}

// listed returns the extensions of s that travel as lists: all of them, unless s is
// a content's own struct and area is that content's.
func listed(s *schema.Struct, area *schema.Area) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(s.Extensions), func(f *schema.Field) bool {
		x, _ := area.Find(f.Ext)
		return x.Value != nil
	})
}

// noArea stands for the area of a struct that is nested in another content.
var noArea = &schema.Area{}
