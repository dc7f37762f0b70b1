package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen/csharp"
	"github.com/gamewire/gamewire/internal/schema"
)

// csharpFiles returns the file that -cs names, the runtime, and any other generated
// file that must change because it shares the namespace.
func (p *plan) csharpFiles(protocol *schema.Protocol) ([]output, error) {
	files, err := csharp.Files(protocol, csharp.Options{Path: p.path(p.cs), Header: p.header(), Namespace: p.namespace, ImportPath: p.importPath()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.position(), err)
	}
	var outputs []output
	for _, path := range slices.Sorted(maps.Keys(files)) {
		outputs = append(outputs, output{path, files[path]})
	}
	return outputs, nil
}

// csharpKindChanges returns a line for each C# type that the outputs turn from a struct
// into a class, or back, in the files that they replace.
func csharpKindChanges(outputs []output) (lines []string) {
	for _, o := range outputs {
		if filepath.Ext(o.path) != ".cs" {
			continue
		}
		earlier, _ := os.ReadFile(o.path) // there may be none, and save reports any other fault
		for _, change := range csharp.KindChangesInFile(earlier, o.text) {
			lines = append(lines, o.path+": "+change)
		}
	}
	return lines
}

// importPath returns the path by which others import the package. Outside a module
// nobody can, and its name serves.
func (p *plan) importPath() string {
	list := exec.Command("go", "list", "-e", "-find", "-f", "{{if .Module}}{{.ImportPath}}{{end}}", ".")
	list.Dir = p.dir
	out, _ := list.Output()
	return cmp.Or(strings.TrimSpace(string(out)), p.source.Name())
}
