package main

import (
	"encoding/binary"
	"os/exec"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message/snapshot"
)

// csharpSnapshotSuite times the C# replica with the program that build returns.
func csharpSnapshotSuite(name, runtime string, build func() (string, error)) suite {
	column := func(label, message string, ticks func() [][]byte) input {
		return input{label, func() race {
			return externalRace(exec.Command(must(build()), "apply", message), ticks(), csharpWarmUp)
		}}
	}
	return suite{name, "Decoding one tick to a value in C#, on " + runtime, []input{
		column("20 walk", "Crowd", func() [][]byte { return replayedTicks(traces.Walk(20, 400), false) }),
		column("200 fight", "Battle", func() [][]byte { return replayedTicks(traces.Fight(200, 400), false) }),
		column("1,000 roll", "Pile", func() [][]byte { return replayedTicks(traces.Roll(1000, 100), false) }),
		column("10,000 walk", "Crowd", func() [][]byte { return replayedTicks(traces.Walk(10_000, 20), false) }),
	}, []ratio{versus("Apply", "ReadFrom of the plain message")}}
}

// replayedTicks returns three parts for each state, each after its length as a uint32: its
// snapshot when the trace is first played, its snapshot on every replay, and its plain message.
func replayedTicks[T any, P snapshot.Declared[T]](states []T, patches bool) [][]byte {
	source := snapshot.NewSource[T, P]()
	viewer := snapshot.Viewer{Patches: patches}
	var snapshots [][]byte
	for i, state := range slices.Concat(states, states) {
		check(source.Publish(&state))
		snapshots = append(snapshots, source.Append(nil, &viewer))
		viewer.Ack(uint32(i + 1))
	}
	ticks := make([][]byte, len(states))
	for i := range states {
		for _, part := range [][]byte{snapshots[i], snapshots[len(states)+i], must(P(&states[i]).AppendBinary(nil))} {
			ticks[i] = append(binary.LittleEndian.AppendUint32(ticks[i], uint32(len(part))), part...)
		}
	}
	return ticks
}
