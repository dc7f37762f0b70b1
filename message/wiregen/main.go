// Wiregen writes the Go and C# codecs of messages that are declared as Go structs.
//
//	//go:generate go run github.com/gamewire/gamewire/message/wiregen -type Login,Move -cs Messages.cs
//
// That line writes login_wire.go, named after the first type, with AppendBinary,
// MarshalBinary and UnmarshalBinary for each type. The bytes are those that
// message.Writer would give field by field. With -cs it also writes the same
// messages as C# classes, in the namespace that -namespace gives.
//
// A field may be a bool, a sized integer, a float, a string, an array, a slice,
// a struct, or a named type over one of these. It may have one of these tags:
//
//	wire:"len8"      a uint8 count for a string or slice; also len16 and len32
//	wire:"fixed=20"  a string as C's char[20]
//	wire:"ext=2"     extension field 2: optional if a pointer, else required
//	wire:"-"         not sent
//
// Anything else is refused, and then no file is written. The reference is
// docs/wiregen.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

func main() {
	j := job{dir: ".", file: os.Getenv("GOFILE"), line: os.Getenv("GOLINE"), pkg: os.Getenv("GOPACKAGE")}
	os.Exit(command(j, os.Args[1:], os.Stderr))
}

// command completes j from the arguments, runs it and returns the exit status.
func command(j job, args []string, stderr io.Writer) int {
	flags := flag.NewFlagSet("wiregen", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Func("type", "the struct `types` to write codecs for, with commas between them", func(list string) error {
		j.types = append(j.types, strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	flags.StringVar(&j.cs, "cs", "", "also write C# classes to this `file`")
	flags.StringVar(&j.namespace, "namespace", "", "the C# `namespace` (default: the names of the package and the file, joined)")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if len(j.types) == 0 || flags.NArg() > 0 {
		fmt.Fprintf(stderr, "%s: write -type A,B [-cs File.cs], with no spaces in the list of types\n", j.directive())
		return 2
	}
	if err := generate(j); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

// generate writes nothing until it has made everything.
func generate(j job) error {
	src, err := load(j)
	if err != nil {
		return err
	}
	if err := src.checkOutputs(j); err != nil {
		return err
	}
	s, err := newSchema(src, j.types)
	if err != nil {
		return err
	}
	goCode, err := goFile(s, j)
	if err != nil {
		return err
	}
	if j.cs != "" {
		csCode, err := csFile(s, j)
		if err != nil {
			return err
		}
		// First, as the likelier of the two to be out of reach.
		if err := save(j.csPath(), csCode); err != nil {
			return err
		}
	}
	return save(j.goPath(), goCode)
}
