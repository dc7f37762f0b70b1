// Package golang prints a schema as Go code, which runs on package
// message/wiregen/wire.
//
// A message's own fields are written out in its methods. Every named struct and
// union within it gets functions of its own, so the code grows in line with the
// schema. Only fixed runs are flattened, and a list's loop is inside its element's
// function, so that neither costs a call for each value.
package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/build/constraint"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// Options says what a file is, beyond its messages.
type Options struct {
	// Header is the file's first line.
	Header string
	// Prefix starts the names that the file declares for its own use. It must differ
	// between the files of a package.
	Prefix string
	// Declaration returns where the package declares a name, or "" if it is free.
	Declaration func(name string) string
}

// builtins are the predeclared names that generated code uses.
var builtins = strings.Fields("append bool byte error false float32 float64 int16 int32 int64 int8 len nil string true uint16 uint32 uint64")

// Generate returns a Go file with the methods of p's messages.
func Generate(p *schema.Protocol, o Options) ([]byte, error) {
	f := &file{
		Options: o, imports: map[string]string{}, declared: map[string]bool{},
		tables: schema.NewTables(p.Only(isOurs)), facts: newFacts(),
	}
	for _, name := range builtins {
		if at := o.Declaration(name); at != "" {
			f.err = errors.Join(f.err, fmt.Errorf("%s: %s: this hides Go's own, which the generated code needs; rename it", at, name))
		}
	}
	f.line("// This file needs a runtime of its own version.\nconst _ = $wire.RunGoGenerateUnlessVersion3")
	for _, m := range p.Messages {
		if isOurs(m) {
			f.message(m)
		}
	}
	f.protocol(p)
	for i := 0; i < len(f.pending); i++ { // each may ask for more
		f.pending[i]()
	}
	f.printTables()
	constraints := f.restate(p)
	if f.err != nil {
		return nil, f.err
	}
	return format.Source(fmt.Appendf(nil, "%s\n\n%s\n\npackage %s\n\n%s\n\n%s", o.Header, buildLine(constraints), p.Package, f.importBlock(), &f.body))
}

// isOurs reports whether m gets its methods from this package.
func isOurs(m *schema.Message) bool { return !m.Elsewhere }

// file is the state of one output.
type file struct {
	Options
	body     strings.Builder
	imports  map[string]string // names by path
	declared map[string]bool   // the helpers that are printed or pending
	pending  []func()
	tables   *schema.Tables
	*facts
	err error
}

// packages are those that a format string can name after a $.
var packages = map[string]string{
	"wire":    "github.com/gamewire/gamewire/message/wiregen/wire",
	"message": "github.com/gamewire/gamewire/message",
	"binary":  "encoding/binary",
	"bytes":   "bytes",
	"math":    "math",
	"time":    "time",
}

var packageName = regexp.MustCompile(`\$[a-z]+`)

// expr is fmt.Sprintf for a format in which $wire and the like stand for imports.
func (f *file) expr(format string, args ...any) string {
	return fmt.Sprintf(packageName.ReplaceAllStringFunc(format, func(marked string) string { return f.importName(packages[marked[1:]]) }), args...)
}

func (f *file) line(format string, args ...any) { f.body.WriteString(f.expr(format, args...) + "\n") }

// code returns a type or a constant from the schema, and imports what it names.
func (f *file) code(c schema.GoCode) string {
	parts := strings.Split(string(c), "\x00")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = f.importName(parts[i])
	}
	return strings.Join(parts, "")
}

var notInName = regexp.MustCompile(`[^a-z]`)

// importName imports a package, under a name that hides nothing and that nothing hides.
func (f *file) importName(importPath string) string {
	if f.imports[importPath] == "" {
		name := notInName.ReplaceAllString(strings.ToLower(path.Base(importPath)), "")
		if packages[path.Base(importPath)] != importPath {
			name += "pkg" // unlike every keyword, builtin and local variable
		}
		for f.Declaration(name) != "" || slices.Contains(slices.Collect(maps.Values(f.imports)), name) {
			name += "pkg"
		}
		f.imports[importPath] = name
	}
	return f.imports[importPath]
}

func (f *file) importBlock() string {
	var standard, others string
	for _, importPath := range slices.Sorted(maps.Keys(f.imports)) {
		line := fmt.Sprintf("%q\n", importPath)
		if name := f.imports[importPath]; packages[name] != importPath {
			line = name + " " + line
		}
		if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
			others += line
		} else {
			standard += line
		}
	}
	return "import (\n" + standard + "\n" + others + ")"
}

// helper returns the name of a function or type that print declares, once.
func (f *file) helper(verb, subject string, print func(name string)) string {
	name := f.Prefix + gen.Title(verb) + "_" + subject
	if !f.declared[name] {
		f.declared[name], f.pending = true, append(f.pending, func() { print(name) })
	}
	return name
}

// unknown fails the file for a node that this back end does not know.
func (f *file) unknown(t *schema.Type) {
	f.err = cmp.Or(f.err, fmt.Errorf("the Go generator does not know the type %v", t))
}

// buildLine returns the go:build line under which all those expressions hold.
func buildLine(constraints []string) string {
	var all constraint.Expr
	for _, text := range slices.Compact(slices.Sorted(slices.Values(constraints))) {
		term, _ := constraint.Parse("//go:build " + text) // the loader has parsed it before
		if all != nil {
			term = &constraint.AndExpr{X: all, Y: term}
		}
		all = term
	}
	if all == nil {
		return ""
	}
	return "//go:build " + all.String()
}
