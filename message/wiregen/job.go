package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// A job is one run of the generator.
type job struct {
	types, renames    []string
	cs, namespace, ts string
	csRuntime         string
	against           []string

	dir             string
	file, line, pkg string // of the go:generate line, if there is one
	from            string // that line's position, for a job other than this run
}

// position returns the file and line to blame for the job's flags.
func (j job) position() string {
	if j.file == "" {
		return cmp.Or(j.from, "wiregen")
	}
	return filepath.Join(j.dir, j.file) + ":" + j.line
}

// path returns where a file that a flag names is.
func (j job) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(j.dir, name)
}

// parse fills in j from the command's arguments, and explains any failure on stderr.
func (j *job) parse(args []string, stderr io.Writer) error {
	flags := flag.NewFlagSet("wiregen", flag.ContinueOnError)
	flags.SetOutput(stderr)
	list := func(items *[]string) func(string) error {
		return func(text string) error {
			given := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
			if len(given) == 0 {
				return errors.New("the list is empty")
			}
			*items = append(*items, given...)
			return nil
		}
	}
	flags.Func("type", "struct `types` that get methods without a directive, with commas between them; clients get only these", list(&j.types))
	flags.Func("rename", "other names for types in clients, as `Old=New` with commas between them", list(&j.renames))
	flags.StringVar(&j.cs, "cs", "", "also write C# to this `file`, and its runtime beside it")
	flags.StringVar(&j.csRuntime, "csruntime", "", "write the C# runtime in this `folder`, which several protocols can share")
	flags.StringVar(&j.namespace, "namespace", "", "the C# `namespace` (default: the names of the package and the file, joined)")
	flags.StringVar(&j.ts, "ts", "", "also write TypeScript to this `file`, and its runtime beside it")
	flags.Func("against", "write nothing, and list each change that breaks the version in this wire.json `file`; give it once for each version", func(name string) error {
		if name == "" { // an unset variable in a script must not pass for a check
			return errors.New("it names no file")
		}
		j.against = append(j.against, name)
		return nil
	})
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%s: %q is no flag; run wiregen in the package's folder, and put no spaces in a list such as -type A,B", j.position(), flags.Arg(0))
		fmt.Fprintln(stderr, err)
	}
	return err
}
