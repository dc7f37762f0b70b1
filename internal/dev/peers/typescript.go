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

// typescriptTools is the npm project that has the rivals, and the contenders' source.
const typescriptTools = "../../gen/typescript"

// typescriptWarmUp is long enough for V8 to optimize a contender.
var typescriptWarmUp = 150 * time.Millisecond

func typescriptSuites() []clientSuite {
	table := func(job, title string) clientSuite {
		// Each column has enough different values that no branch predictor learns them.
		column := func(label, message string, count int, draw func(*rand.Rand) encoding.BinaryMarshaler) input {
			return input{label, func() race {
				random, contents := newRandom(), make([][]byte, count)
				for i := range contents {
					contents[i] = must(draw(random).MarshalBinary())
				}
				return typescriptRace(job, message, contents)
			}}
		}
		names := func(size int) func(*rand.Rand) encoding.BinaryMarshaler {
			return func(r *rand.Rand) encoding.BinaryMarshaler { return new(randomSnapshot(r, size)) }
		}
		inventory := func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInventory(r, 40)) }
		return clientSuite{suite{"typescript-" + job, title, []input{
			column("Snapshot of 200", "Snapshot", 30, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomSnapshot(r, 200)) }),
			column("Inventory of 40", "Inventory", 150, inventory),
			column("the same, with a list for the rivals' map", "ListedInventory", 150, inventory),
			column("200 with names", "Names", 30, names(200)),
			column("Input", "Input", 2000, func(r *rand.Rand) encoding.BinaryMarshaler { return new(rpg.RandomInput(r)) }),
			column("1 with a name", "Names", 2000, names(1)),
		}, []ratio{versus("gamewire", "protobufjs", "msgpackr")}}, prepareTypeScript}
	}
	return []clientSuite{table("decode", "Decoding in TypeScript, on Node"), table("encode", "Encoding in TypeScript, on Node"), replicaSuite()}
}

// typescriptRace starts a process for each library, for the reason in bench/main.ts.
func typescriptRace(job, message string, contents [][]byte) race {
	var races []race
	for _, library := range []string{"gamewire", "protobufjs", "msgpackr"} {
		command := exec.Command("node", "--import", "./strip.js", "bench/main.ts", job, message, library)
		command.Dir = typescriptTools
		races = append(races, externalRace(command, contents, typescriptWarmUp))
	}
	return joinRaces(races...)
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
		return fmt.Errorf("run this command in internal/dev/peers, after `npm ci --ignore-scripts` in %s: %w", typescriptTools, err)
	}
	return generateTypeScript()
}

// generateTypeScript writes the codecs that the contenders import, which are not committed.
var generateTypeScript = sync.OnceValue(func() error {
	for _, dir := range []string{"rpg", "entity", "../traces"} {
		if said, err := exec.Command("go", "-C", dir, "generate").CombinedOutput(); err != nil {
			return fmt.Errorf("go generate in %s: %w\n%s", dir, err, said)
		}
	}
	return nil
})
