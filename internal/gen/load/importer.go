package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// importer reads imported packages from source. Those of go/importer give up on a
// package that does not compile, as one may not until wiregen has run there.
type importer struct {
	*Package
	dir      string
	listings map[string]*listing
	err      error // of running the go command
}

// listing is what go list says of one package.
type listing struct {
	ImportPath, Dir, Name             string
	Standard                          bool
	GoFiles, CgoFiles, IgnoredGoFiles []string
	checked                           *types.Package
}

// check works out what it can of a package's declarations.
func (im *importer) check(path string, files []*ast.File, keepComplaints bool) *types.Package {
	config := types.Config{
		Importer: im, IgnoreFuncBodies: true, FakeImportC: true, Sizes: types.SizesFor("gc", "amd64"),
		Error: func(err error) {
			if keepComplaints {
				im.complaints = append(im.complaints, err.(types.Error))
			}
		},
	}
	pkg, _ := config.Check(path, im.fset, files, nil) // Error has had the errors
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
	if l != nil && l.checked == nil {
		delete(im.listings, path) // so that an import cycle ends
		if files := im.parse(l); len(files) > 0 {
			l.checked, im.listings[path] = im.check(path, files, !l.Standard), l
		}
	}
	if l == nil || l.checked == nil {
		return nil, errors.New("go list does not find it")
	}
	return l.checked, nil
}

// parse reads the files of every build. The standard library has too many, so it
// is read as on one system, and its constrained types are refused when they are used.
func (im *importer) parse(l *listing) (files []*ast.File) {
	names := l.GoFiles
	if !l.Standard {
		names = slices.Sorted(slices.Values(slices.Concat(l.GoFiles, l.CgoFiles, l.IgnoredGoFiles)))
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(im.fset, filepath.Join(l.Dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil && !isIgnored(file) && (l.Name == "" || file.Name.Name == l.Name) {
			files = append(files, file)
			im.remember(file, l.Standard)
		}
	}
	if len(files) > 0 && !l.Standard {
		im.dropAmbiguous(files, files[0].Name.Name+".", nil)
	}
	return files
}

// list asks the go command, which knows of modules, workspaces and vendoring, where
// everything that the package imports is. It always asks about the same system.
func (im *importer) list() error {
	im.listings = map[string]*listing{}
	args := []string{"list", "-e", "-deps", "-tags=", "-json=ImportPath,Dir,Name,Standard,GoFiles,CgoFiles,IgnoredGoFiles", "--"}
	for _, file := range im.files {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			args = append(args, path)
		}
	}
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = im.dir, &stderr, append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0")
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
