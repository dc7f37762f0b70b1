package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamewire/gamewire/internal/gen/csharp"
	"github.com/gamewire/gamewire/internal/schema"
)

// csharpFiles returns the file that -cs names, and the parts of the runtime that it needs.
func (p *plan) csharpFiles(protocol *schema.Protocol) ([]output, error) {
	path := p.path(p.cs)
	neighbours, err := csharpNeighbours(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.position(), err)
	}
	text, fileErr := csharp.File(protocol, csharp.Options{Path: path, Header: p.header(), Namespace: p.namespace, Neighbours: neighbours})
	runtime, runtimeErr := p.csharpRuntime(csharp.Runtime(protocol), neighbours)
	if err := errors.Join(fileErr, runtimeErr); err != nil {
		return nil, fmt.Errorf("%s: %w", p.position(), err)
	}
	return append(runtime, output{path, text}), nil
}

// csharpRuntime returns the parts to write in the runtime's folder. One that another
// protocol has put there is written too, so that all the parts are of one release.
func (p *plan) csharpRuntime(parts []csharp.RuntimeFile, neighbours []csharp.Neighbour) (outputs []output, err error) {
	dir := filepath.Dir(p.path(p.cs))
	switch {
	case filepath.Ext(p.csRuntime) == ".cs":
		return nil, errors.New("-csruntime takes a folder; write one such as Assets/Net")
	case p.csRuntime != "":
		dir = p.path(p.csRuntime)
	case !fileExists(filepath.Join(dir, parts[0].Name)):
		if err := p.refuseSecondRuntime(parts[0].Name, neighbours); err != nil {
			return nil, err
		}
	}
	for _, part := range parts {
		if strings.EqualFold(filepath.Base(p.cs), part.Name) {
			return nil, fmt.Errorf("the file name %s belongs to the runtime; write another, such as Messages.cs", part.Name)
		}
		path := filepath.Join(dir, part.Name)
		if part.Needed || fileExists(path) {
			outputs = append(outputs, output{path, part.Text})
		}
	}
	return outputs, nil
}

// refuseSecondRuntime fails if a neighbour has that name, which is the runtime's.
func (p *plan) refuseSecondRuntime(name string, neighbours []csharp.Neighbour) error {
	for _, n := range neighbours {
		if filepath.Base(n.Path) != name {
			continue
		}
		dir := filepath.Dir(n.Path)
		home, _ := filepath.Abs(p.dir) // if this fails, so does Rel
		if relative, err := filepath.Rel(home, dir); err == nil {
			dir = relative
		}
		return fmt.Errorf("the project already has a runtime, %s, and two do not compile together; add -csruntime %s to share it", n.Path, filepath.ToSlash(dir))
	}
	return nil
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
