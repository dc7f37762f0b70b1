// Package load turns the Go types of a package into a [schema.Protocol], and
// refuses those that have no wire form.
//
// The package need not compile, since it may well call methods that are yet to be
// generated. And the result must not depend on the machine, so the files of every
// build are read together.
package load

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
)

// Package is the user's package, understood as far as it compiles.
type Package struct {
	// Lines are the package's go:generate lines that run wiregen.
	Lines []Line
	// Outputs holds the text of each Go file that wiregen has written, by its path.
	Outputs map[string][]byte

	// Notes are what the last call of [Package.Protocol] found allowed, and probably not meant.
	Notes []string

	included []included

	fset  *token.FileSet
	files []*ast.File
	pkg   *types.Package
	names map[string]token.Pos // every package-level name, in any build or test

	// These cover the imported packages too.
	parsed     map[*token.File]*sourceFile
	ambiguous  map[string]string // why a name was left undefined
	complaints []types.Error
}

// Line is one go:generate line.
type Line struct {
	Position string // its file and line
	Args     []string
}

// Open reads the package in dir. go generate gives the package's name and the
// file that it is running, and either may be empty.
func Open(dir, name, file string) (*Package, error) { return open(dir, name, file, nil) }

// open is Open for a package that the import paths in chain have led to, through //wire:include.
func open(dir, name, file string, chain []string) (*Package, error) {
	p := &Package{
		Outputs: map[string][]byte{}, fset: token.NewFileSet(), names: map[string]token.Pos{},
		parsed: map[*token.File]*sourceFile{}, ambiguous: map[string]string{},
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	homes := map[string]bool{filepath.Join(dir, file): true}
	for _, entry := range entries {
		base := entry.Name()
		if entry.IsDir() || filepath.Ext(base) != ".go" || base[0] == '_' || base[0] == '.' {
			continue
		}
		path, lines := filepath.Join(dir, base), len(p.Lines)
		if err := p.read(path, name); err != nil {
			return nil, err
		}
		homes[path] = homes[path] || len(p.Lines) > lines
	}
	if len(p.files) == 0 {
		return nil, fmt.Errorf("there is no Go source in %s; run wiregen in the package's folder", dir)
	}
	p.dropAmbiguous(p.files, "", homes)
	imports := &importer{Package: p, dir: dir}
	p.pkg = imports.check(p.files[0].Name.Name, p.files, true)
	if imports.err != nil {
		return p, imports.err
	}
	return p, p.include(imports, chain)
}

// Name returns the package's name.
func (p *Package) Name() string { return p.pkg.Name() }

// Declaration returns the file and line at which the package, in any build or
// test, declares name. It is empty if the name is free.
func (p *Package) Declaration(name string) string {
	if pos, ok := p.names[name]; ok {
		return p.where(pos)
	}
	return ""
}

func (p *Package) read(path, packageName string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mayBeOutput := strings.HasSuffix(path, gen.ListedSuffix) || filepath.Base(path) == gen.DeclaredFile
	if mayBeOutput && bytes.Contains(code, []byte(gen.Marker)) {
		p.Outputs[path] = code // in whatever state a merge or a crash has left it
		return nil
	}
	file, err := parser.ParseFile(p.fset, path, code, parser.ParseComments|parser.SkipObjectResolution)
	isTest := strings.HasSuffix(path, "_test.go")
	switch {
	case mayBeOutput && len(bytes.TrimSpace(code)) == 0:
		return nil
	case isIgnored(file), packageName != "" && file.Name.Name != packageName && err == nil:
		return nil
	case err != nil && !isTest:
		return err
	}
	for _, ident := range declared(file) {
		p.names[ident.Name] = ident.Pos()
	}
	if !isTest {
		p.files, p.Lines = append(p.files, file), append(p.Lines, p.linesIn(file)...)
		p.remember(file, false)
	}
	return nil
}

var (
	generateLine = regexp.MustCompile(`^//go:generate (?:.*?[\s/])??wiregen(?:@\S+)?(?:\s+(-.*)|\s*)$`)
	argument     = regexp.MustCompile(`"([^"]*)"|(\S+)`)
)

func (p *Package) linesIn(file *ast.File) (lines []Line) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if match := generateLine.FindStringSubmatch(comment.Text); match != nil {
				line := Line{Position: p.where(comment.Pos())}
				for _, arg := range argument.FindAllStringSubmatch(match[1], -1) {
					line.Args = append(line.Args, arg[1]+arg[2])
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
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

// dropAmbiguous blanks the names that a package declares differently for different
// builds, so that no wire form can rest on one. A declaration in one of homes, the
// files that run wiregen, stands. qualifier is how the user's code names the package.
func (p *Package) dropAmbiguous(files []*ast.File, qualifier string, homes map[string]bool) {
	byName := map[string][]*ast.Ident{}
	for _, file := range files {
		for _, ident := range declared(file) {
			byName[ident.Name] = append(byName[ident.Name], ident)
		}
	}
	for name, idents := range byName {
		if len(idents) == 1 || name == "_" || name == "init" {
			continue
		}
		why := fmt.Sprintf("%s is declared at both %s and %s; declare it once for every build",
			name, p.where(idents[0].Pos()), p.where(idents[1].Pos()))
		p.ambiguous[name], p.ambiguous[qualifier+name] = why, why
		for _, ident := range idents {
			if !homes[p.fset.File(ident.Pos()).Name()] {
				ident.Name = "_"
			}
		}
	}
}

// where returns the file and line of pos.
func (p *Package) where(pos token.Pos) string {
	at := p.fset.PositionFor(pos, false)
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}
