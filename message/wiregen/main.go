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
)

func main() {
	j := job{dir: ".", file: os.Getenv("GOFILE"), line: os.Getenv("GOLINE"), pkg: os.Getenv("GOPACKAGE")}
	os.Exit(command(j, os.Args[1:], os.Stderr))
}

// command completes j from the arguments, runs it and returns the exit status.
func command(j job, args []string, stderr io.Writer) int {
	if err := j.parse(args, stderr); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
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
	if err := save(j.goPath(), goCode); err != nil {
		return err
	}
	return src.emptyOrphans(j)
}
