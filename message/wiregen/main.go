// Wiregen writes the Go, C# and TypeScript codecs of a protocol that is declared as
// Go types.
//
//	//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs Messages.cs -ts messages.ts
//
//	//wire:message 2 1
//	type Move struct {
//		To   Vec3 `wire:"step=0.01"`
//		Dash bool `wire:"ext=1,optional"`
//	}
//
// It writes wire_gen.go with the methods of each type that has a directive, and
// wire.json, which describes them. Its flags are:
//
//	-cs File.cs       also write C#, and its runtime beside it
//	-namespace N      the C# namespace
//	-ts file.ts       also write TypeScript, and its runtime beside it
//	-rename Old=New   give a type another name in clients
//	-type A,B         structs that get methods without a directive; clients get only these
//	-against OLD.json write nothing, and list each change that breaks that version
//
// If a type cannot be sent, wiregen says why and writes nothing. The reference is
// docs/wiregen.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/gamewire/gamewire/internal/gen/load"
	"github.com/gamewire/gamewire/internal/schema"

	// go mod vendor copies only what is imported, and it runs before there is any
	// generated code to import this.
	_ "github.com/gamewire/gamewire/message/wiregen/wire"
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
	if err := run(j); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

func run(j job) error {
	pkg, err := load.Open(j.dir, j.pkg, j.file)
	if err != nil {
		return err
	}
	p := newPlan(j, pkg)
	protocol, err := pkg.Protocol(p.request())
	if err = errors.Join(p.check(), err); err != nil {
		return err
	}
	if len(protocol.Messages) == 0 {
		return fmt.Errorf("%s: package %s has no message; put a directive such as //wire:message 1 1 above a struct, or list structs with -type", j.position(), pkg.Name())
	}
	if j.against != "" {
		return compare(j, protocol)
	}
	// Nothing is written until everything is made.
	outputs, err := p.outputs(protocol)
	if err != nil {
		return err
	}
	if err := save(outputs); err != nil {
		return err
	}
	return p.removeOutdated(outputs)
}

// compare returns an error with a line for each breaking change.
func compare(j job, protocol *schema.Protocol) error {
	text, err := os.ReadFile(j.path(j.against))
	if err != nil {
		return err
	}
	old, err := schema.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", j.against, err)
	}
	var changes []error
	for _, change := range schema.Compare(old, protocol) {
		changes = append(changes, errors.New("breaking: "+change))
	}
	return errors.Join(changes...)
}
