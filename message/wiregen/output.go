package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gamewire/gamewire/internal/gen"
)

// An output is a file to write.
type output struct {
	path string
	text []byte
}

// save writes the files, unless one of them would replace a file of the user's.
func save(outputs []output) error {
	var stale []output
	var refusals []error
	for _, o := range outputs {
		switch old, err := os.ReadFile(o.path); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			refusals = append(refusals, err)
		case !isOurs(old):
			refusals = append(refusals, fmt.Errorf("%s:1: wiregen did not write this file and will not replace it; rename or delete it", o.path))
		case !bytes.Equal(old, o.text): // a fresh file is left alone, so that Unity does not import it again
			stale = append(stale, o)
		}
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	for _, o := range stale {
		if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(o.path, o.text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

var (
	schemaVersion = regexp.MustCompile(`"wiregen":\s*\d`)
	emptied       = regexp.MustCompile(`^\s*(package \S+\s*)?$`)
)

// isOurs reports whether wiregen wrote a file, or someone has emptied it.
func isOurs(text []byte) bool {
	return bytes.Contains(text, []byte(gen.Marker)) || schemaVersion.Match(text) || emptied.Match(text)
}

// isPlanned reports whether this run or a go:generate line writes a Go file.
func (p *plan) isPlanned(path string) bool {
	return path == p.listedPath() || slices.ContainsFunc(p.lines, func(other job) bool { return other.listedPath() == path })
}

// isOutdated reports whether an earlier output has lost its purpose. One that no
// line writes is kept only as the work of a run by hand, for types that still exist
// and that nothing else lists.
func (p *plan) isOutdated(path string) bool {
	code := p.source.Outputs[path]
	if p.isPlanned(path) || !bytes.Contains(code, []byte(gen.Marker)) {
		return false
	}
	types := headerTypes(code)
	return len(types) == 0 || slices.ContainsFunc(types, func(name string) bool {
		lists := func(j job) bool { return slices.Contains(j.types, name) }
		return p.source.Declaration(name) == "" || p.source.IsDeclaredMessage(name) || lists(p.job) || slices.ContainsFunc(p.lines, lists)
	})
}

// removeOutdated removes the Go files that would keep the package from compiling,
// now that a type has been renamed or has moved to another file.
//
// go generate lists a package's files first, reads them in the order of their names,
// and fails if one is gone. A file that it has yet to read is therefore emptied and
// left out of every build, and so out of that list, for the next run to remove.
func (p *plan) removeOutdated(written []output) error {
	stub := fmt.Appendf(nil, "%s. DO NOT EDIT.\n// This file is outdated, and the next run removes it.\n\n%s\n\npackage %s\n", gen.Marker, neverBuilt, p.source.Name())
	for path, code := range p.source.Outputs {
		if slices.ContainsFunc(written, func(o output) bool { return o.path == path }) || !p.isOutdated(path) && path != p.listedPath() {
			continue
		}
		var err error
		stillListed := !bytes.Contains(code, []byte(neverBuilt)) || !p.isFirstLine()
		if p.file != "" && filepath.Base(path) > p.file && stillListed {
			err = os.WriteFile(path, stub, 0o666)
		} else {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const neverBuilt = "//go:build ignore"

// isFirstLine reports whether no other line has run before this one, in the same go
// generate. If one has, it may have only just emptied a file that is still listed.
func (p *plan) isFirstLine() bool { return len(p.lines) == 0 || p.lines[0].position() == p.position() }
