package golang

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

func (f *file) tablesName() string { return f.Prefix + "Tables" }

// printTables prints the wire.Tables of the file's extension areas.
func (f *file) printTables() {
	if len(f.tables.Areas) == 0 {
		return
	}
	f.line("\nvar %s = $wire.Tables{\nAreas: []$wire.Area{", f.tablesName())
	for i, a := range f.tables.Areas {
		f.line("%d: {", i)
		if a.HasLists() {
			f.line("Before: %s,", f.element(f.tables.Before(a)))
		}
		f.line("Extensions: []$wire.Extension{")
		for _, x := range a.Extensions {
			f.line("{%s},", f.extension(x))
		}
		f.line("},\n},")
	}
	f.line("},")
	if len(f.tables.Steps) > 0 {
		f.line("Steps: []$wire.Step{")
		for i, step := range f.tables.Steps {
			f.line("%d: {%s},", i, f.skipStep(step))
		}
		f.line("},")
	}
	f.line("}")
}

func (f *file) extension(x schema.Extension) string {
	fields := f.expr("ID: %d, Kind: $message.Kind%s, Path: %q", x.Ext, gen.Title(message.Kind(x.Kind).String()), x.Path)
	if x.Required {
		fields += ", Required: true"
	}
	switch {
	case x.Kind == schema.ExtensionList && f.tables.Index(x.Area) < 0:
		fields += f.expr(", Area: $wire.NoArea")
	case x.Kind == schema.ExtensionList:
		fields += fmt.Sprint(", Area: ", f.tables.Index(x.Area))
	case x.Value.Count == schema.CountFixed:
		fields += fmt.Sprint(", Size: ", x.Value.Length)
	case x.Value.Max > 0:
		fields += fmt.Sprint(", Max: ", x.Value.Max)
	}
	return fields
}

func (f *file) element(e schema.Element) string {
	if e.Sequence < 0 {
		return f.expr("$wire.Element{Sequence: -1, Size: %d}", e.Size)
	}
	return f.expr("$wire.Element{Sequence: %d}", e.Sequence)
}

func (f *file) skipStep(s schema.Step) string {
	switch s.Op {
	case schema.OpEnd:
		return f.expr("Op: $wire.End")
	case schema.OpVarint:
		return f.expr("Op: $wire.SkipVarint")
	case schema.OpCString:
		return f.expr("Op: $wire.SkipCString")
	case schema.OpUnion:
		return f.expr("Op: $wire.SkipUnion")
	case schema.OpTimes:
		return f.expr("Op: $wire.SkipTimes, Times: %d, Element: %s", s.Times, f.element(s.Element))
	case schema.OpFlag:
		return f.expr("Op: $wire.SkipOptional, Element: %s", f.element(s.Element))
	}
	return f.expr("Op: $wire.SkipCounted, Form: %s, Element: %s", f.formOf(s.Op), f.element(s.Element))
}
