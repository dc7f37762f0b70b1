//go:build interop

// This test builds the generator again, from a vendored copy, so only .ci/run runs it.

package main

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// Neither of the module's packages compiles until it has been generated, and
// the importer comes first.
func TestFromAVendoringModule(t *testing.T) {
	dir := inModule(t, files{
		"main.go": "package main\nimport \"game/vec\"\n" + generateLine + "-type Move -cs Move.cs -ts move.ts\n" + `
			type Move struct{ To vec.Vec; Note *string 'wire:"ext=1"' }
			func main() {
				b, err := Move{To: vec.Vec{X: 65, Y: 66}}.MarshalBinary()
				println(string(b), err == nil)
			}`,
		"vec/was_wire.go": job{types: []string{"Was"}}.header() + "\npackage vec\nfunc (Was) MarshalBinary() {}",
		"vec/vec.go":      "package vec\n" + generateLine + "-type Vec\ntype Vec struct{ X, Y byte }\nvar _ = Vec.MarshalBinary",
	})
	goCommand(t, dir, "mod", "vendor")
	goCommand(t, dir, "generate", "./...")
	wiretest.Equal(t, "AB true\n", goCommand(t, dir, "run", "."))
	contains(t, readFiles(t, dir)["Move.cs"], "namespace MainMove")
}
