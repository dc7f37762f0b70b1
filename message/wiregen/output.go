package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const goSuffix = "_wire.go"

var (
	firstTypeFlag = regexp.MustCompile(`^//go:generate .*wiregen.* --?type[ =]"?([^ ",]+)`)
	csFlag        = regexp.MustCompile(`^//go:generate .*wiregen.* --?cs[ =]"?([^ "]+)`)
)

// checkOutputs refuses a job whose files are not its own to replace.
func (s *source) checkOutputs(j job) error {
	if lines := s.directives(firstTypeFlag, goName, j.types[0]); len(lines) > 1 {
		return fmt.Errorf("%s would both write %s; join the lines, or put another type first", strings.Join(lines, " and "), goName(j.types[0]))
	}
	if j.cs == "" {
		return nil
	}
	if filepath.Ext(j.cs) != ".cs" {
		return fmt.Errorf("%s: -cs takes a file's name; write one such as Messages.cs", j.directive())
	}
	if lines := s.directives(csFlag, filepath.Clean, j.cs); len(lines) > 1 {
		return fmt.Errorf("%s would both write %s; join the lines, or name two files", strings.Join(lines, " and "), j.cs)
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

// directives returns the go:generate lines whose flag leads to the same output as value does.
func (s *source) directives(flag *regexp.Regexp, output func(string) string, value string) []string {
	var lines []string
	for _, file := range s.files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if m := flag.FindStringSubmatch(comment.Text); m != nil && output(m[1]) == output(value) {
					lines = append(lines, s.where(comment.Pos()))
				}
			}
		}
	}
	return lines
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
