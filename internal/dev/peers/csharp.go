package main

import (
	"encoding"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/peers/rpg"
)

// csharpWarmUp is long enough for .NET to recompile a contender with its profile.
var csharpWarmUp = 500 * time.Millisecond

func csharpSuites() []clientSuite {
	var all []clientSuite
	for _, runtime := range []struct{ command, name string }{{"dotnet", ".NET"}, {"mono", "Mono"}} {
		program := sync.OnceValues(func() (string, error) { return buildCSharp(runtime.command) })
		prepare := func() error {
			_, err := program()
			return err
		}
		// Each column has enough different values that no branch predictor learns them.
		column := func(job, label, message string, count int, draw func(*rand.Rand) encoding.BinaryMarshaler) input {
			return input{label, func() race {
				random, contents := newRandom(), make([][]byte, count)
				for i := range contents {
					contents[i] = must(draw(random).MarshalBinary())
				}
				return externalRace(exec.Command(must(program()), job, message), contents, csharpWarmUp)
			}}
		}
		snapshot := func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomSnapshot(r, 200)) }
		inventory := func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInventory(r, 40)) }
		names := func(r *rand.Rand) encoding.BinaryMarshaler { return new(randomSnapshot(r, 200)) }
		columns := func(job string) []input {
			return []input{
				column(job, "Snapshot of 200", "Snapshot", 30, snapshot),
				column(job, "Inventory of 40", "Inventory", 150, inventory),
				column(job, "200 with names", "Names", 30, names),
				column(job, "Input", "Input", 2000, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInput(r)) }),
			}
		}
		table := func(job, title string, inputs []input) {
			all = append(all, clientSuite{suite{"csharp-" + runtime.command + "-" + job, title + " in C#, on " + runtime.name, inputs, []ratio{
				versus("gamewire", "by hand with Span"), versus("gamewire", "by hand with BinaryReader and BinaryWriter"),
			}}, prepare})
		}
		table("decode", "Decoding into a used value", append(columns("decode"),
			column("decode-changing", "Inventory, every item new", "Inventory", 150, inventory),
			column("decode-changing", "200, every name new", "Names", 150, names)))
		table("encode", "Encoding", columns("encode"))
		all = append(all, clientSuite{csharpSnapshotSuite("csharp-"+runtime.command+"-apply", runtime.name, program), prepare})
	}
	return all
}

// buildCSharp generates the codecs, compiles the program in csharp/ for that
// runtime, and returns its command. All of that goes in the user's cache.
func buildCSharp(runtime string) (string, error) {
	dir := filepath.Join(must(os.UserCacheDir()), "gamewire", "peers", runtime)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	const wiregen = "github.com/gamewire/gamewire/message/wiregen"
	program := filepath.Join(dir, "contenders")
	generated := []string{filepath.Join(dir, "Rpg.cs"), filepath.Join(dir, "Names.cs"), filepath.Join(dir, "Traces.cs"), filepath.Join(dir, "Gamewire.cs")}
	for _, args := range [][]string{
		{"go", "-C", "rpg", "run", wiregen, "-cs", generated[0], "-namespace", "Rpg"},
		{"go", "-C", "entity", "run", wiregen, "-type", "Snapshot", "-cs", generated[1], "-namespace", "Names"},
		{"go", "-C", "../traces", "run", wiregen, "-cs", generated[2], "-namespace", "Traces"},
		append([]string{"bash", "../../../.ci/csc", runtime, program, "csharp/*.cs"}, generated...),
	} {
		if said, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%v, which must run in internal/dev/peers: %w\n%s", args, err, said)
		}
	}
	return program, nil
}
