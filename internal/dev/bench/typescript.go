package main

import (
	"encoding"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
	"github.com/gamewire/gamewire/internal/dev/bench/rpg/variants"
)

const (
	// typescriptTools is the npm project that has the rivals, and the contenders' source.
	typescriptTools = "../../clients/typescript"
	// typescriptBundles is within that project, so that Node finds the rivals from there.
	typescriptBundles = typescriptTools + "/node_modules/.cache/bench"
)

// typescriptWarmUp is long enough for V8 to optimize a contender.
var typescriptWarmUp = 150 * time.Millisecond

// A typescriptColumn is count random values of one message. There are enough of them that
// no branch predictor learns them.
type typescriptColumn struct {
	label, message string
	count          int
	draw           func(*rand.Rand) encoding.BinaryMarshaler
}

func (c typescriptColumn) contents() [][]byte {
	random, contents := newRandom(), make([][]byte, c.count)
	for i := range contents {
		contents[i] = must(c.draw(random).MarshalBinary())
	}
	return contents
}

func typescriptSuites() []clientSuite {
	type value = encoding.BinaryMarshaler
	entities := func(size int) func(*rand.Rand) value {
		return func(r *rand.Rand) value { return new(rpg.RandomSnapshot(r, size)) }
	}
	grown := func(size int) func(*rand.Rand) value {
		return func(r *rand.Rand) value { return new(variants.NewGrown(rpg.RandomSnapshot(r, size))) }
	}
	names := func(size int) func(*rand.Rand) value {
		return func(r *rand.Rand) value { return new(randomSnapshot(r, size)) }
	}
	// texts gives 200 entities names of least to most letters, from the 26 that start at first.
	texts := func(least, most int, first rune) func(*rand.Rand) value {
		return func(r *rand.Rand) value {
			s := randomSnapshot(r, 200)
			for i := range s.Entities {
				s.Entities[i].Name = strings.Map(func(letter rune) rune { return letter - 'a' + first }, randomText(r, least, most))
			}
			return &s
		}
	}
	inventory := typescriptColumn{"Inventory of 40", "Inventory", 150, func(r *rand.Rand) value { return new(rpg.RandomInventory(r, 40)) }}
	oneInput := typescriptColumn{"Input", "Input", 2000, func(r *rand.Rand) value { return new(rpg.RandomInput(r)) }}
	snapshot := typescriptColumn{"Snapshot of 200", "Snapshot", 30, entities(200)}

	usual := []typescriptColumn{
		snapshot, inventory,
		{"the same, with a list for the rivals' map", "ListedInventory", inventory.count, inventory.draw},
		{"200 with names", "Names", 30, names(200)},
		oneInput,
		{"1 with a name", "Names", 2000, names(1)},
	}
	others := []typescriptColumn{
		{"Snapshot of 20,000", "Snapshot", 1, entities(20_000)},
		{"200 grown", "Grown", 30, grown(200)},
		{"1 grown", "Grown", 2000, grown(1)},
		{"200 with varint and step", "Compact", 30, func(r *rand.Rand) value { return new(variants.NewCompact(rpg.RandomSnapshot(r, 200))) }},
		{"200 Chinese names", "Names", 30, texts(2, 8, '一')},
		{"200 English lines", "Names", 30, texts(20, 200, 'a')},
		{"200 Russian lines", "Names", 30, texts(10, 80, 'а')},
	}
	codecs := func(name, job, title string, columns []typescriptColumn) clientSuite {
		var inputs []input
		for _, c := range columns {
			inputs = append(inputs, input{c.label, func() race {
				return typescriptRace(c.contents(), "main", []string{job, c.message}, "gamewire", "protobufjs", "msgpackr")
			}})
		}
		return clientSuite{suite{name, title, inputs, []ratio{versus("gamewire", "protobufjs", "msgpackr")}}, prepareTypeScript}
	}
	client := func(label, job string, c typescriptColumn) input {
		return input{label, func() race {
			return typescriptRace(c.contents(), "client", []string{job, c.message}, "Client", "framing by hand")
		}}
	}
	all := []clientSuite{
		codecs("typescript-decode", "decode", "Decoding in TypeScript, on Node", usual),
		codecs("typescript-encode", "encode", "Encoding in TypeScript, on Node", usual),
		codecs("typescript-other-decode", "decode", "Decoding other kinds of data in TypeScript, on Node", others),
		codecs("typescript-other-encode", "encode", "Encoding other kinds of data in TypeScript, on Node", others),
		{suite{"typescript-client", "A message through the TypeScript Client and a fake socket, on Node", []input{
			client("receive Input", "receive", oneInput),
			client("the same, 16 to a WebSocket message", "receive-batched", oneInput),
			client("receive Snapshot of 200", "receive", snapshot),
			client("send Input", "send", oneInput),
			client("send Inventory of 40", "send", inventory),
		}, []ratio{versus("Client", "framing by hand")}}, prepareTypeScript},
		replicaSuite(),
	}
	alone := func(job, message, name string, contents [][]byte) race {
		return typescriptRace(contents, "forms", []string{job, message}, name)
	}
	for _, s := range formSuites("typescript-", "in TypeScript, on Node", alone) {
		all = append(all, clientSuite{s, prepareTypeScript})
	}
	return all
}

// typescriptRace runs a script with its arguments once for each library, whose name is the
// last argument. bench/main.ts says why each needs a process of its own.
func typescriptRace(contents [][]byte, script string, arguments []string, libraries ...string) race {
	var races []race
	for _, library := range libraries {
		command := typescriptCommand(script, slices.Concat(arguments, []string{library})...)
		races = append(races, externalRace(command, contents, typescriptWarmUp))
	}
	return joinRaces(races...)
}

// typescriptCommand runs the bundle of a script in bench/.
func typescriptCommand(script string, arguments ...string) *exec.Cmd {
	return exec.Command("node", append([]string{filepath.Join(typescriptBundles, script+".mjs")}, arguments...)...)
}

// joinRaces returns one race of the contenders of several processes.
func joinRaces(races ...race) race {
	all := race{ops: races[0].ops, stop: func() {
		for _, one := range races {
			one.stop()
		}
	}}
	for _, one := range races {
		all.contenders = append(all.contenders, one.contenders...)
	}
	return all
}

func prepareTypeScript() error {
	if err := needProgram("node", "install Node 20 or later"); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(typescriptTools, "node_modules")); err != nil {
		return fmt.Errorf("run this command in internal/dev/bench, after `npm ci --ignore-scripts` in %s: %w", typescriptTools, err)
	}
	return buildTypeScript()
}

// buildTypeScript writes the codecs that the contenders import, which are not committed.
// Then it bundles the contenders, since that is how a page gets them.
var buildTypeScript = sync.OnceValue(func() error {
	for _, dir := range []string{"rpg", "rpg/variants", "forms", "entity", "../traces"} {
		if said, err := exec.Command("go", "-C", dir, "generate").CombinedOutput(); err != nil {
			return fmt.Errorf("go generate in %s: %w\n%s", dir, err, said)
		}
	}
	bundle := exec.Command(typescriptTools+"/node_modules/.bin/esbuild", "--bundle", "--format=esm", "--platform=node", "--packages=external",
		"--out-extension:.js=.mjs", "--outdir="+typescriptBundles)
	for _, script := range []string{"main", "client", "replica", "forms"} {
		bundle.Args = append(bundle.Args, typescriptTools+"/bench/"+script+".ts")
	}
	if said, err := bundle.CombinedOutput(); err != nil {
		return fmt.Errorf("esbuild: %w\n%s", err, said)
	}
	return nil
})
