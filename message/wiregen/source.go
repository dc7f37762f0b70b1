package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// A source is the user's package, understood as far as it compiles. It need not
// compile as a whole: it may well call the methods that are yet to be written.
type source struct {
	fset       *token.FileSet
	files      []*ast.File
	pkg        *types.Package
	directive  string               // where the go:generate line is
	names      map[string]token.Pos // every package-level name, in any build or test
	ambiguous  map[string]string    // why a name was left undefined
	complaints []types.Error
	jobs       []job               // of every go:generate line
	outputs    map[string][]string // the types in each file that wiregen has written
}

// load reads the files of every build, not just this one, so that the output
// does not depend on the machine.
func load(j job) (*source, error) {
	s := &source{fset: token.NewFileSet(), directive: j.directive(), names: map[string]token.Pos{}, ambiguous: map[string]string{}, outputs: map[string][]string{}}
	entries, err := os.ReadDir(j.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || filepath.Ext(name) != ".go" || name[0] == '_' || name[0] == '.' {
			continue
		}
		if err := s.parse(filepath.Join(j.dir, name), j); err != nil {
			return nil, err
		}
	}
	if len(s.files) == 0 {
		return nil, fmt.Errorf("%s: no Go source here; run wiregen in the package's folder", s.directive)
	}
	s.dropAmbiguous(filepath.Join(j.dir, j.file))
	imports := &importer{fset: s.fset, dir: j.dir, roots: s.files}
	s.pkg = imports.check(s.files[0].Name.Name, s.files, func(err error) {
		s.complaints = append(s.complaints, err.(types.Error))
	})
	return s, imports.err
}

func (s *source) parse(path string, j job) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(s.fset, path, code, parser.ParseComments|parser.SkipObjectResolution)
	isTest := strings.HasSuffix(path, "_test.go")
	switch {
	case strings.HasSuffix(path, goSuffix) && (err != nil || bytes.Contains(code, []byte(marker)) || len(file.Decls) == 0):
		s.outputs[path] = headerTypes(code)
		return nil // an earlier output, in whatever state
	case path == j.goPath():
		return notOurs(path)
	case isIgnored(file), j.pkg != "" && file.Name.Name != j.pkg && err == nil:
		return nil
	case err != nil && !isTest:
		return err
	}
	for _, ident := range declared(file) {
		s.names[ident.Name] = ident.Pos()
	}
	if !isTest {
		s.files, s.jobs = append(s.files, file), append(s.jobs, s.jobsIn(file)...)
	}
	return nil
}

// declared returns the package-level names of file.
func declared(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names = append(names, decl.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name)
				case *ast.ValueSpec:
					names = append(names, spec.Names...)
				}
			}
		}
	}
	return names
}

// dropAmbiguous blanks the names that differ from build to build, so that no
// layout can rest on one. A declaration in the directive's own file stands.
func (s *source) dropAmbiguous(home string) {
	byName := map[string][]*ast.Ident{}
	for _, file := range s.files {
		for _, ident := range declared(file) {
			byName[ident.Name] = append(byName[ident.Name], ident)
		}
	}
	for name, idents := range byName {
		if len(idents) == 1 {
			continue
		}
		s.ambiguous[name] = fmt.Sprintf("%s is declared at both %s and %s; declare it once for every build",
			name, s.where(idents[0].Pos()), s.where(idents[1].Pos()))
		for _, ident := range idents {
			if s.fset.File(ident.Pos()).Name() != home {
				ident.Name = "_"
			}
		}
	}
}
