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
//	-csruntime DIR    write the C# runtime there instead
//	-namespace N      the C# namespace
//	-ts file.ts       also write TypeScript, and its runtime beside it
//	-rename Old=New   give a type another name in clients
//	-type A,B         structs that get methods without a directive; clients get only these
//	-against OLD.json write nothing, and list each change that breaks that version; may be repeated
//
// docs/wiregen.md lists the directives, types and tags. The rest of this page is finer points.
//
// # Files
//
// The package need not compile, and may call the methods before they exist. The output
// takes over the build constraints of the files that declare its types. With -type A,B the
// Go file is a_wire.go. The default C# namespace joins the package's and the file's names,
// as in LobbyMessages.
//
// wiregen removes its own outdated Go files. go generate fails if a file that it has yet
// to read vanishes, so such a file is first emptied, and goes on the next run.
//
// # Types
//
// A named type is sent as the type under it, and its own methods are not called. An int
// or a uint that does not fit 32 bits is ErrTooLarge. Clients get an enum's unexported
// constants only if it is of this package and has no exported one. The zero time.Time
// survives the trip.
//
// A union's variant can be sent as a struct or as a pointer to it. It is read as a pointer
// if the directive has a *, or if only that fits the interface. Writing a nil pointer, or a
// type that is not listed, is ErrMalformed.
//
// A variant that is also an enum, such as Color, is ColorVariant in clients.
//
// A field's own option wins over one that reaches it from outside. Decoding leaves a field
// that is tagged "-" alone, but zeroes it inside slices, maps, pointers, unions and absent
// extensions.
//
// In clients, Box[Item] is BoxOfItem, an anonymous struct is named after its field, and
// imported types with one name gain their packages', as in ShopItem.
//
// # Generated Go
//
// AppendBinary checks the whole value first, and then grows dst at most once or leaves it
// untouched. UnmarshalBinary gives pointers and maps new memory, and leaves the value partly
// overwritten if it fails. A struct that holds a lock has its methods on the pointer. If the
// package already has a Protocol, the variable is WireProtocol.
//
// # Refusals
//
// Each of these is reported with its line and the fix, and nothing is written:
//
//   - an unexported field that is tagged neither "send" nor "-", or a blank one with no "was"
//   - a function, channel, complex number, uintptr, or interface that is not a union
//   - a pointer to a pointer or to a union
//   - a type that contains itself with no struct or union on the way, or structs over 100 deep
//   - a slice of arrays of length 0
//   - a struct that embeds a message and is not one itself
//   - a route or an extension ID that is used twice, or two messages with one name
//   - an earlier name that another message, variant, constant or field has or had
//   - a misspelt or misplaced tag or directive, or an option that changes nothing
//   - a type or constant that differs between builds
//   - a package that hides a builtin such as len or byte
//   - an output file that wiregen did not write, or that two lines would write
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/gamewire/gamewire/internal/gen/load"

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
	if err := run(j, stderr); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

// run does the job, and prints to notes what the user should know even if it succeeds.
func run(j job, notes io.Writer) error {
	pkg, err := load.Open(j.dir, j.pkg, j.file)
	if err != nil {
		return err
	}
	p := newPlan(j, pkg)
	protocol, err := pkg.Protocol(p.request())
	if err := errors.Join(p.check(), err); err != nil {
		return err
	}
	if len(protocol.Messages) == 0 {
		return fmt.Errorf("%s: package %s has no message; put a directive such as //wire:message 1 1 above a struct, or list structs with -type", j.position(), pkg.Name())
	}
	for _, note := range pkg.Notes {
		fmt.Fprintln(notes, "note:", note)
	}
	if len(j.against) > 0 {
		return p.compare(protocol, notes)
	}
	// Nothing is written until everything is made.
	outputs, err := p.outputs(protocol)
	if err != nil {
		return err
	}
	kindChanges := csharpKindChanges(outputs) // while the earlier files are still there
	if err := save(outputs); err != nil {
		return err
	}
	for _, note := range kindChanges {
		fmt.Fprintln(notes, "note:", note)
	}
	return p.removeOutdated(outputs)
}
