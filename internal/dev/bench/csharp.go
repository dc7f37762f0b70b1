package main

import (
	"encoding"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
	"github.com/gamewire/gamewire/internal/dev/bench/rpg/variants"
)

// csharpWarmUp is long enough for .NET to recompile a contender with its profile.
var csharpWarmUp = 500 * time.Millisecond

// csharpValues are the values of one column. With too few of them the branch predictor
// learns which optionals are present and how long each name is, which no game would let it.
type csharpValues struct {
	label, message string
	count          int
	draw           func(*rand.Rand) encoding.BinaryMarshaler
}

func csharpSnapshots(label string, size int) csharpValues {
	return csharpValues{label, "Snapshot", 60_000 / size, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomSnapshot(r, size)) }}
}

func csharpCompacts(label string, size int) csharpValues {
	return csharpValues{label, "Compact", 60_000 / size, func(r *rand.Rand) encoding.BinaryMarshaler {
		return new(variants.NewCompact(rpg.RandomSnapshot(r, size)))
	}}
}

func csharpInventories(label string, size int) csharpValues {
	return csharpValues{label, "Inventory", 40_000 / size, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInventory(r, size)) }}
}

// csharpNames returns lists of 200 entities. If rename is not nil, it gives their names.
func csharpNames(label string, rename func(*rand.Rand) string) csharpValues {
	return csharpValues{label, "Names", 300, func(r *rand.Rand) encoding.BinaryMarshaler {
		s := randomSnapshot(r, 200)
		for i := 0; rename != nil && i < len(s.Entities); i++ {
			s.Entities[i].Name = rename(r)
		}
		return &s
	}}
}

func longName(r *rand.Rand) string { return randomText(r, 17, 60) }

func chineseName(r *rand.Rand) string {
	name := make([]rune, 2+r.IntN(5))
	for i := range name {
		name[i] = '一' + r.Int32N(3000)
	}
	return string(name)
}

func csharpSuites() []clientSuite {
	return slices.Concat(csharpSuitesOn("dotnet", ".NET"), csharpSuitesOn("mono", "Mono"))
}

func csharpSuitesOn(runtime, runtimeName string) (all []clientSuite) {
	program := sync.OnceValues(func() (string, error) { return buildCSharp(runtime) })
	prepare := func() error {
		_, err := program()
		return err
	}
	columns := func(job, suffix string, values ...csharpValues) (inputs []input) {
		for _, v := range values {
			inputs = append(inputs, input{v.label + suffix, func() race {
				random, contents := newRandom(), make([][]byte, v.count)
				for i := range contents {
					contents[i] = must(v.draw(random).MarshalBinary())
				}
				return externalRace(exec.Command(must(program()), job, v.message), contents, csharpWarmUp)
			}})
		}
		return inputs
	}
	prefix := "csharp-" + runtime + "-"
	table := func(name, title string, ratios []ratio, inputs ...[]input) {
		all = append(all, clientSuite{suite{prefix + name, title + " in C#, on " + runtimeName, slices.Concat(inputs...), ratios}, prepare})
	}

	snapshots, inventories, names := csharpSnapshots("Snapshot of 200", 200), csharpInventories("Inventory of 40", 40), csharpNames("200 with names", nil)
	inputs := csharpValues{"Input", "Input", 2000, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInput(r)) }}
	others := []csharpValues{
		csharpSnapshots("Snapshot of 3", 3), csharpSnapshots("Snapshot of 20,000", 20_000), csharpInventories("Inventory of 4", 4),
		csharpNames("200 with long names", longName), csharpNames("200 with Chinese names", chineseName),
	}
	byHand := []ratio{versus("gamewire", "by hand with Span"), versus("gamewire", "by hand with BinaryReader and BinaryWriter")}
	table("decode", "Decoding into a used value", byHand,
		columns("decode", "", snapshots, inventories, names, inputs), columns("decode-changing", ", all new", inventories, names))
	table("encode", "Encoding", byHand, columns("encode", "", snapshots, inventories, names, inputs))
	table("other-decode", "Decoding other sizes and texts", byHand, columns("decode", "", others...))
	table("other-encode", "Encoding other sizes and texts", byHand, columns("encode", "", others...))
	compacts := []csharpValues{csharpCompacts("3", 3), csharpCompacts("200", 200), csharpCompacts("20,000", 20_000)}
	table("compact", "Entities with varint and step", byHand, columns("decode", " decoded", compacts...), columns("encode", " encoded", compacts...))
	table("client", "One message through a client", []ratio{versus("Client", "framing by hand")},
		columns("send", ", Send", inputs, snapshots), columns("poll", ", Poll", inputs, snapshots))
	alone := func(job, message, name string, contents [][]byte) race {
		return externalRace(exec.Command(must(program()), job, message, name), contents, csharpWarmUp)
	}
	for _, s := range formSuites(prefix, "in C#, on "+runtimeName, alone) {
		all = append(all, clientSuite{s, prepare})
	}
	return append(all, clientSuite{csharpSnapshotSuite(prefix+"apply", runtimeName, program), prepare})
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
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, args := range [][]string{
		{"go", "-C", "rpg", "run", wiregen, "-cs", in("Rpg.cs"), "-namespace", "Rpg"},
		{"go", "-C", "rpg/variants", "run", wiregen, "-cs", in("Variants.cs"), "-namespace", "Variants"},
		{"go", "-C", "forms", "run", wiregen, "-cs", in("Forms.cs"), "-namespace", "Forms"},
		{"go", "-C", "entity", "run", wiregen, "-type", "Snapshot", "-cs", in("Names.cs"), "-namespace", "Names"},
		{"go", "-C", "../traces", "run", wiregen, "-cs", in("Traces.cs"), "-namespace", "Traces"},
		{"bash", "../../../.ci/csc", runtime, program, "../../clients/csharp/bench/*.cs", in("*.cs")},
	} {
		if said, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%v, which must run in internal/dev/bench: %w\n%s", args, err, said)
		}
	}
	return program, nil
}
