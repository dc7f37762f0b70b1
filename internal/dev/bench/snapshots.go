package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/bench/delta"
	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message/snapshot"
)

var recordedDir = flag.String("traces", "", "run the snapshot suites on crowd, football and cubes.csv.gz in this `folder`, in place of made-up traces")

// A trace is one game, whatever the type of its world.
type trace struct {
	label          string
	publish, apply func() race
	// sizes returns the mean bytes a tick of a plain message, and then of the hand-written
	// coder and of ours at each lag.
	sizes func(lags ...int) []float64
}

func snapshotTraces() (all []trace, credit string) {
	if dir := *recordedDir; dir != "" {
		return []trace{
			traceOf("crowd", delta.Crowd, func() []traces.Crowd { return must(traces.ReadCrowd(dir, "crowd")) }),
			traceOf("football", delta.Crowd, func() []traces.Crowd { return must(traces.ReadCrowd(dir, "football")) }),
			traceOf("cubes", delta.Pile, func() []traces.Pile { return must(traces.ReadPile(dir, "cubes")) }),
		}, " (" + traces.Credit + ")"
	}
	return []trace{
		traceOf("20 walk", delta.Crowd, func() []traces.Crowd { return traces.Walk(20, 400) }),
		traceOf("200 walk", delta.Crowd, func() []traces.Crowd { return traces.Walk(200, 400) }),
		traceOf("1,000 roll", delta.Pile, func() []traces.Pile { return traces.Roll(1000, 200) }),
		traceOf("10,000 walk", delta.Crowd, func() []traces.Crowd { return traces.Walk(10_000, 80) }),
	}, ""
}

func snapshotSuites() []suite {
	all, credit := snapshotTraces()
	var publishing, applying, scaling []input
	for _, t := range all {
		publishing, applying = append(publishing, input{t.label, t.publish}), append(applying, input{t.label, t.apply})
	}
	for _, n := range []int{100, 1000, 10_000} {
		scaling = append(scaling, input{fmt.Sprint(n, " entities"), func() race { return scalingRace(n) }})
	}
	return []suite{
		{"snapshot-publish", "Quantising and encoding one tick for one viewer" + credit, publishing, []ratio{versus("Publish and Append", handDelta)}},
		{"snapshot-apply", "Decoding one tick to a value" + credit, applying, []ratio{versus("Apply", handDelta)}},
		{"snapshot-scale", "One tick of fighters: Publish, and an Append for each viewer", scaling, nil},
	}
}

const handDelta = "varint delta by hand"

// sequenceMask has the bits of a sequence number that a snapshot's first two bytes hold.
const sequenceMask = 1<<15 - 1

func traceOf[T any, P snapshot.Declared[T]](label string, shape delta.Shape[T], load func() []T) trace {
	return trace{
		label:   label,
		publish: func() race { return publishRace[T, P](shape, load()) },
		apply:   func() race { return applyRace[T, P](shape, load()) },
		sizes: func(lags ...int) []float64 {
			states := load()
			var plain [][]byte
			for i := range states {
				plain = append(plain, must(P(&states[i]).AppendBinary(nil)))
			}
			sizes := []float64{traces.MeanSize(plain)}
			for _, lag := range lags {
				sizes = append(sizes, traces.MeanSize(delta.Messages(shape, states, lag)), traces.MeanSize(must(traces.Snapshots[T, P](states, lag))))
			}
			return sizes
		},
	}
}

// printSnapshotSizes prints a table of bytes, which needs no timing.
func printSnapshotSizes(w io.Writer) {
	all, credit := snapshotTraces()
	fmt.Fprintf(w, "\n### Mean bytes a tick, with acknowledgements 1 and 6 ticks old%s\n\n", credit)
	fmt.Fprintln(w, "| `-run snapshot-bytes` | plain message | varint delta, lag 1 | **ours, lag 1** | varint delta, lag 6 | **ours, lag 6** |")
	fmt.Fprintln(w, "| --- | ---: | ---: | ---: | ---: | ---: |")
	for _, t := range all {
		fmt.Fprintf(w, "| %s |", t.label)
		for _, size := range t.sizes(1, 6) {
			fmt.Fprintf(w, " %.1f |", size)
		}
		fmt.Fprintln(w)
	}
}

// A publisher plays states to viewers whose acknowledgements are 1 to lags ticks old.
type publisher[T any] struct {
	source  *snapshot.Source[T]
	viewers []snapshot.Viewer
	lags    int
	seq     uint32
	out     []byte
}

func (p *publisher[T]) play(states []T) (ticks int) {
	for tick := range states {
		check(p.source.Publish(&states[tick]))
		p.seq++
		for i := range p.viewers {
			p.out = p.source.Append(p.out[:0], &p.viewers[i])
			p.viewers[i].Ack(p.seq - uint32(i%p.lags))
		}
		// Counting the ticks saves decoding them, as long as the numbers stay in step.
		if binary.BigEndian.Uint16(p.out)&sequenceMask == uint16(p.seq)&sequenceMask {
			ticks++
		}
	}
	return ticks
}

func publishing[T any, P snapshot.Declared[T]](name string, states []T, viewers, lags int) contender {
	p := &publisher[T]{source: snapshot.NewSource[T, P](), viewers: make([]snapshot.Viewer, viewers), lags: lags}
	return timed(name, func() int { return p.play(states) })
}

func publishRace[T any, P snapshot.Declared[T]](shape delta.Shape[T], states []T) race {
	var now, last []delta.Row
	var out []byte
	return race{ops: len(states), contenders: []contender{
		publishing[T, P]("Publish and Append", states, 1, 1),
		timed(handDelta, func() int {
			for tick := range states {
				now, last = shape.Quantise(last, &states[tick]), now
				out = delta.Append(out[:0], now, last, shape.Fields)
			}
			return len(states)
		}),
	}}
}

func applyRace[T any, P snapshot.Declared[T]](shape delta.Shape[T], states []T) race {
	// A replica refuses a snapshot twice, and a new one has yet to allocate its history. So
	// each run renumbers the same snapshots to follow the last run's.
	snapshots, byHand := must(traces.Snapshots[T, P](slices.Concat(states, states), 1)), delta.Messages(shape, states, 1)
	replica := snapshot.NewReplica[T, P]()
	var world T
	var seq uint32
	for _, data := range snapshots[:len(states)] {
		seq = must(replica.Apply(data, &world))
	}
	var now, last []delta.Row
	return race{ops: len(states), contenders: []contender{
		timed("Apply", func() (sum int) {
			for _, data := range snapshots[len(states):] {
				binary.BigEndian.PutUint16(data, binary.BigEndian.Uint16(data)&^sequenceMask|uint16(seq+1)&sequenceMask)
				seq = must(replica.Apply(data, &world))
				sum += shape.Checksum(&world)
			}
			return sum
		}),
		timed(handDelta, func() (sum int) {
			now = now[:0]
			for _, data := range byHand {
				now, last = delta.Apply(last[:0], now, data), now
				shape.Restore(&world, now)
				sum += shape.Checksum(&world)
			}
			return sum
		}),
	}}
}

func scalingRace(entities int) race {
	states := traces.Fight(entities, 40)
	shuffled := traces.Fight(entities, 40)
	for _, b := range shuffled {
		rand.New(rand.NewPCG(*seed, uint64(b.Tick))).Shuffle(len(b.Fighters), func(i, j int) { b.Fighters[i], b.Fighters[j] = b.Fighters[j], b.Fighters[i] })
	}
	return race{ops: len(states), contenders: []contender{
		publishing("1 viewer", states, 1, 1),
		publishing("1 viewer, entities shuffled", shuffled, 1, 1),
		publishing("100 viewers", states, 100, 1),
		publishing("1,000 viewers", states, 1000, 1),
		publishing("1,000 viewers at 6 different lags", states, 1000, 6),
	}}
}
