package main

import (
	"flag"
	"fmt"
	"go/ast"
	"io"
	"path/filepath"
	"regexp"
	"strings"
)

// A job is one run of the generator.
type job struct {
	types         []string
	cs, namespace string

	dir             string
	file, line, pkg string // of the go:generate line, if there is one
}

func (j job) directive() string {
	if j.file == "" {
		return "wiregen"
	}
	return filepath.Join(j.dir, j.file) + ":" + j.line
}

func (j job) goPath() string { return filepath.Join(j.dir, goName(j.types[0])) }

func (j job) csPath() string {
	if filepath.IsAbs(j.cs) {
		return j.cs
	}
	return filepath.Join(j.dir, j.cs)
}

// parse fills in j from the command's arguments, and explains any failure on stderr.
func (j *job) parse(args []string, stderr io.Writer) error {
	flags := flag.NewFlagSet("wiregen", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Func("type", "the struct `types` to write codecs for, with commas between them", func(list string) error {
		j.types = append(j.types, strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	flags.StringVar(&j.cs, "cs", "", "also write C# classes to this `file`")
	flags.StringVar(&j.namespace, "namespace", "", "the C# `namespace` (default: the names of the package and the file, joined)")
	err := flags.Parse(args)
	if err == nil && (len(j.types) == 0 || flags.NArg() > 0) {
		err = fmt.Errorf("%s: write -type A,B [-cs File.cs], with no spaces in the list of types", j.directive())
		fmt.Fprintln(stderr, err)
	}
	return err
}

var (
	generateLine = regexp.MustCompile(`^//go:generate .*?\bwiregen(?:@\S+)?\s+(-.*)`)
	argument     = regexp.MustCompile(`"([^"]*)"|(\S+)`)
)

// jobsIn returns the jobs of the go:generate lines in a file.
func (s *source) jobsIn(file *ast.File) []job {
	var jobs []job
	for _, group := range file.Comments {
		for _, comment := range group.List {
			line := generateLine.FindStringSubmatch(comment.Text)
			if line == nil {
				continue
			}
			var args []string
			for _, arg := range argument.FindAllStringSubmatch(line[1], -1) {
				args = append(args, arg[1]+arg[2])
			}
			at := s.fset.PositionFor(comment.Pos(), false)
			j := job{dir: filepath.Dir(at.Filename), file: filepath.Base(at.Filename), line: fmt.Sprint(at.Line)}
			if j.parse(args, io.Discard) == nil {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}
