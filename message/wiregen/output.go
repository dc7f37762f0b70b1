package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const goSuffix = "_wire.go"

// checkOutputs refuses a job whose files are not its own to replace.
func (s *source) checkOutputs(j job) error {
	err := s.oneLineOnly("write "+goName(j.types[0])+"; join the lines, or put another type first", func(other job) bool {
		return goName(other.types[0]) == goName(j.types[0])
	})
	for _, name := range j.types {
		err = cmp.Or(err, s.oneLineOnly("write the methods of "+name+"; list it once", func(other job) bool {
			return slices.Contains(other.types, name)
		}))
	}
	if err != nil || j.cs == "" {
		return err
	}
	if filepath.Ext(j.cs) != ".cs" {
		return fmt.Errorf("%s: -cs takes a file's name; write one such as Messages.cs", j.directive())
	}
	if err := s.oneLineOnly("write "+j.cs+"; join the lines, or name two files", func(other job) bool {
		return filepath.Clean(other.cs) == filepath.Clean(j.cs)
	}); err != nil {
		return err
	}
	old, err := os.ReadFile(j.csPath())
	if len(bytes.TrimSpace(old)) > 0 && !bytes.Contains(old, []byte(marker)) {
		return notOurs(j.csPath())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// oneLineOnly fails if several of the package's go:generate lines match.
func (s *source) oneLineOnly(clash string, match func(job) bool) error {
	var lines []string
	for _, other := range s.jobs {
		if match(other) {
			lines = append(lines, other.directive())
		}
	}
	if len(lines) > 1 {
		return fmt.Errorf("%s would both %s", strings.Join(lines, " and "), clash)
	}
	return nil
}

// emptyOrphans empties the earlier outputs that would keep the package from
// compiling now that a type has been renamed or another one comes first. It
// cannot delete them: go generate has listed the files, and fails if one is gone.
func (s *source) emptyOrphans(j job) error {
	stub := fmt.Appendf(nil, "%s. DO NOT EDIT.\n// Its methods are now in another file, so this one can be deleted.\n\npackage %s\n", marker, s.pkg.Name())
	for path, types := range s.outputs {
		owned := path == j.goPath() || slices.ContainsFunc(s.jobs, func(other job) bool { return other.goPath() == path })
		if !owned && slices.ContainsFunc(types, func(name string) bool { return slices.Contains(j.types, name) || s.names[name] == token.NoPos }) {
			if err := save(path, stub); err != nil {
				return err
			}
		}
	}
	return nil
}

// goName returns the name of the Go file whose first type is given.
func goName(firstType string) string {
	// The go command passes over a file whose name starts with an underscore.
	return strings.TrimLeft(strings.ToLower(firstType), "_") + goSuffix
}

func notOurs(path string) error {
	return fmt.Errorf("%s:1: wiregen did not write this file and will not replace it; rename or delete it", path)
}

// save leaves a file that is up to date alone, so that Unity does not import it again.
func save(path string, code []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, code) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, code, 0o666)
}
