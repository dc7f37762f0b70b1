package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// An importer reads imported packages from source. Those of go/importer give up
// on a package that does not compile, as one may not until wiregen has run there.
type importer struct {
	fset     *token.FileSet
	dir      string
	roots    []*ast.File
	listings map[string]*listing
	err      error // of running the go command
}

// A listing is what go list says of one package.
type listing struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	checked           *types.Package
}

// check works out what it can of a package's declarations.
func (im *importer) check(path string, files []*ast.File, complain func(error)) *types.Package {
	config := types.Config{Importer: im, IgnoreFuncBodies: true, FakeImportC: true, Error: complain}
	pkg, _ := config.Check(path, im.fset, files, nil) // complain has had the errors
	return pkg
}

// Import implements [types.Importer].
func (im *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if im.listings == nil {
		im.err = im.list()
	}
	l := im.listings[path]
	if l == nil || len(l.GoFiles)+len(l.CgoFiles) == 0 {
		return nil, errors.New("go list does not find it")
	}
	if l.checked == nil {
		delete(im.listings, path) // so that an import cycle ends
		var files []*ast.File
		for _, name := range append(l.GoFiles, l.CgoFiles...) {
			if file, err := parser.ParseFile(im.fset, filepath.Join(l.Dir, name), nil, parser.SkipObjectResolution); err == nil {
				files = append(files, file)
			}
		}
		l.checked, im.listings[path] = im.check(path, files, func(error) {}), l
	}
	return l.checked, nil
}

// list asks the go command, which knows of modules, workspaces and vendoring,
// where everything that the roots import is.
func (im *importer) list() error {
	im.listings = map[string]*listing{}
	args := []string{"list", "-e", "-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles", "--"}
	for _, file := range im.roots {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			args = append(args, path)
		}
	}
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = im.dir, &stderr
	out, err := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		l := new(listing)
		err = decoder.Decode(l)
		im.listings[l.ImportPath] = l
	}
	if err != nil {
		return fmt.Errorf("go list: %w\n%s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}
