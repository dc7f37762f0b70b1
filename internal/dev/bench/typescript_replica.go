package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message/snapshot"
)

const (
	replicaName      = "replica"
	laggingName      = "replica, with acknowledgements 6 ticks old"
	colyseusName     = "@colyseus/schema"
	replicaSizesName = "typescript-replica-bytes"
)

// A replicaTrace is one game, as the TypeScript contenders take it.
type replicaTrace struct {
	label, message string
	// load returns each tick as a plain message, and as a snapshot at lags 1 and 6.
	load func() (plain, prompt, lagging [][]byte)
}

func replicaTraceOf[T any, P snapshot.Declared[T]](label string, load func() []T) replicaTrace {
	return replicaTrace{label, reflect.TypeFor[T]().Name(), func() (plain, prompt, lagging [][]byte) {
		states := load()
		for i := range states {
			plain = append(plain, must(P(&states[i]).AppendBinary(nil)))
		}
		return plain, must(traces.Snapshots[T, P](states, 1)), must(traces.Snapshots[T, P](states, 6))
	}}
}

func replicaTraces() (all []replicaTrace, credit string) {
	if dir := *recordedDir; dir != "" {
		return []replicaTrace{
			replicaTraceOf("crowd", func() []traces.Crowd { return must(traces.ReadCrowd(dir, "crowd")) }),
			replicaTraceOf("football", func() []traces.Crowd { return must(traces.ReadCrowd(dir, "football")) }),
			replicaTraceOf("cubes", func() []traces.Pile { return must(traces.ReadPile(dir, "cubes")) }),
		}, " (" + traces.Credit + ")"
	}
	return []replicaTrace{
		replicaTraceOf("20 walk", func() []traces.Crowd { return traces.Walk(20, 400) }),
		replicaTraceOf("200 walk", func() []traces.Crowd { return traces.Walk(200, 400) }),
		replicaTraceOf("200 fight", func() []traces.Battle { return traces.Fight(200, 400) }),
		replicaTraceOf("1,000 roll", func() []traces.Pile { return traces.Roll(1000, 100) }),
		replicaTraceOf("10,000 walk", func() []traces.Crowd { return traces.Walk(10_000, 20) }),
	}, ""
}

func replicaSuite() clientSuite {
	all, credit := replicaTraces()
	var columns []input
	for _, t := range all {
		columns = append(columns, input{t.label, t.race})
	}
	ratios := []ratio{versus(replicaName, colyseusName), versus(laggingName, colyseusName)}
	return clientSuite{suite{"typescript-replica-time", "Decoding one tick in TypeScript, on Node" + credit, columns, ratios}, prepareTypeScript}
}

func (t replicaTrace) command(arguments ...string) *exec.Cmd {
	return typescriptCommand("replica", append([]string{t.message}, arguments...)...)
}

// race starts a process for each contender, and for each of Colyseus's two settings.
func (t replicaTrace) race() race {
	plain, prompt, lagging := t.load()
	return joinRaces(
		externalRace(t.command(replicaName), prompt, typescriptWarmUp),
		externalRace(t.command(laggingName), lagging, typescriptWarmUp),
		externalRace(t.command(colyseusName, "quantized"), plain, typescriptWarmUp),
		externalRace(t.command(colyseusName, "int16"), plain, typescriptWarmUp),
	)
}

// colyseusSize returns the mean size of Colyseus's patches for those states.
func (t replicaTrace) colyseusSize(plain [][]byte) float64 {
	command := t.command("bytes", "quantized")
	command.Stdin, command.Stderr = strings.NewReader(strings.Trim(fmt.Sprintf("%x", plain), "[]")), os.Stderr
	return must(strconv.ParseFloat(strings.TrimSpace(string(must(command.Output()))), 64))
}

// printReplicaSizes prints a table of bytes, which needs no timing.
func printReplicaSizes(w io.Writer) error {
	if err := prepareTypeScript(); err != nil {
		return fmt.Errorf("%s: %w", replicaSizesName, err)
	}
	all, credit := replicaTraces()
	fmt.Fprintf(w, "\n### Mean bytes a tick, beside Colyseus with 16-bit numbers%s\n\n", credit)
	fmt.Fprintf(w, "| `-run %s` | %s | **ours, lag 1** | **ours, lag 6** |\n", replicaSizesName, colyseusName)
	fmt.Fprintln(w, "| --- | ---: | ---: | ---: |")
	for _, t := range all {
		plain, prompt, lagging := t.load()
		fmt.Fprintf(w, "| %s | %.1f | %.1f | %.1f |\n", t.label, t.colyseusSize(plain), traces.MeanSize(prompt), traces.MeanSize(lagging))
	}
	return nil
}
