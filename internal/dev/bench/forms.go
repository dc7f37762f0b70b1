package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/bench/forms"
	"github.com/gamewire/gamewire/message/snapshot"
)

// A formStarter starts a client's program with one contender, which has that name. The program checks its
// own results, since the forms differ in their bytes, and its checksum is the number of contents handled.
type formStarter func(job, message, name string, contents [][]byte) race

// formSuites returns the tables that time a client against itself, with the same data in another form.
func formSuites(prefix, where string, start formStarter) []suite {
	delivery := func(name, job string, size int) input {
		return input{fmt.Sprintf("%s %d bytes", job, size), func() race {
			contents := drawValues(min(500, 2_000_000/size), func(r *rand.Rand) []byte {
				return must(new(forms.Parcel{Data: []byte(randomText(r, size, size))}).MarshalBinary())
			})
			return joinRaces(start(job, "Parcel", name, contents), start(job, "Parcel", "plain stream", contents))
		}}
	}
	tree := func(job string, size int) input {
		return input{fmt.Sprintf("%s %d nodes", job, size), func() race {
			trees, lists := drawTrees(size)
			var nested, flat [][]byte
			for i := range trees {
				nested = append(nested, must(trees[i].MarshalBinary()))
				flat = append(flat, must(lists[i].MarshalBinary()))
			}
			return joinRaces(start(job, "Tree", "tree", nested), start(job, "Flat", "flat list", flat))
		}}
	}
	return []suite{
		{prefix + "resumable", "One message in a session that can resume, " + where, []input{
			delivery("session", "send", 16), delivery("session", "send", 100_000),
			delivery("session", "receive", 16), delivery("session", "receive", 100_000),
		}, []ratio{versus("session", "plain stream")}},
		{prefix + "datagrams", "One message in datagrams, without the socket, " + where, []input{
			delivery("datagrams", "send", 16), delivery("datagrams", "send", 1100),
			delivery("datagrams", "receive", 16), delivery("datagrams", "receive", 1100), delivery("datagrams", "receive", 4000),
		}, []ratio{versus("datagrams", "plain stream")}},
		{prefix + "patches", "Applying one snapshot that has patches, " + where, []input{
			patchColumn("75 unions, 5 move", start, "ByUnion", byUnion, skirmish{creatures: 75, moving: 5}),
			patchColumn("1,000 unions, all move", start, "ByUnion", byUnion, skirmish{creatures: 1000, moving: 1000}),
			patchColumn("75 long texts, 5 change", start, "ByUnion", byUnion, skirmish{creatures: 75, writing: 5}),
			patchColumn("16 by name, 1 moves", start, "ByName", byName, skirmish{creatures: 16, moving: 1}),
			patchColumn("1,000 by name, 5 move", start, "ByName", byName, skirmish{creatures: 1000, moving: 5}),
		}, []ratio{versus("patched", "sent whole"), versus("patched", "behind pointers")}},
		{prefix + "tree", "A recursive type " + where, []input{
			tree("decode", 5), tree("decode", 5000), tree("encode", 5), tree("encode", 5000),
		}, []ratio{versus("tree", "flat list")}},
	}
}

func treeSuites() []suite {
	var workloads []workload
	for _, size := range []int{5, 5000} {
		workloads = append(workloads, workload{fmt.Sprint(size, " nodes"), func() (int, []codec) {
			trees, lists := drawTrees(size)
			return len(trees), []codec{
				treeCodec(trees),
				structCodec("flat list", lists, func(buf []byte, v *forms.Flat) []byte { return must(v.AppendBinary(buf)) },
					func(b []byte, v *forms.Flat) error { return v.UnmarshalBinary(b) }),
			}
		}})
	}
	return codecSuites("tree", "a recursive type", workloads, versus("tree", "flat list"))
}

func treeCodec(trees []forms.Tree) codec {
	into := new(forms.Tree)
	return codec{
		name:    "tree",
		encode:  func(buf []byte, i int) []byte { return must(trees[i].AppendBinary(buf)) },
		decode:  into.UnmarshalBinary,
		decoded: func(i int) bool { return sameTree(*into, trees[i]) },
	}
}

// sameTree is needed because a leaf that once had children keeps an empty slice, which DeepEqual tells from nil.
func sameTree(a, b forms.Tree) bool {
	return a.Node == b.Node && slices.EqualFunc(a.Children, b.Children, sameTree)
}

// drawTrees returns trees of random shapes with that many nodes, and the nodes of each as a list.
func drawTrees(size int) (trees []forms.Tree, lists []forms.Flat) {
	random := newRandom()
	labels := drawValues(20, func(r *rand.Rand) string { return randomText(r, 3, 12) })
	for range 40_000 / size {
		nodes := make([]forms.Node, size)
		for i := range nodes {
			nodes[i] = forms.Node{ID: random.Uint32(), Weight: random.Float32(), Label: labels[random.IntN(len(labels))]}
		}
		trees = append(trees, growTree(random, nodes))
		lists = append(lists, forms.Flat{Nodes: nodes})
	}
	return trees, lists
}

func growTree(random *rand.Rand, nodes []forms.Node) forms.Tree {
	tree := forms.Tree{Node: nodes[0]}
	for rest := nodes[1:]; len(rest) > 0; {
		size := 1 + random.IntN(len(rest))
		tree.Children = append(tree.Children, growTree(random, rest[:size]))
		rest = rest[size:]
	}
	return tree
}

// A skirmish is a game in which some creatures move in each tick, and some change a word of a long status.
type skirmish struct{ creatures, moving, writing int }

func (s skirmish) ticks() (ticks [][]forms.Creature) {
	random := newRandom()
	all := make([]forms.Creature, s.creatures)
	for i := range all {
		all[i] = forms.Creature{Status: randomText(random, 4, 12), X: float32(random.IntN(200)), Y: float32(random.IntN(200)), Health: 5000}
		if s.writing > 0 {
			all[i].Status = randomText(random, 200, 600)
		}
		for slot := range all[i].Equipment {
			all[i].Equipment[slot] = random.Uint32N(3000)
		}
	}
	for range min(100, 20_000/s.creatures) {
		for _, i := range random.Perm(len(all))[:s.moving] {
			all[i].X += float32(i%7-3) / 16
			all[i].Y += float32(i%4+1) / 16
		}
		for _, i := range random.Perm(len(all))[:s.writing] {
			at := random.IntN(150)
			all[i].Status = all[i].Status[:at] + randomText(random, 3, 7) + all[i].Status[at+5:]
		}
		ticks = append(ticks, slices.Clone(all))
	}
	return ticks
}

func patchColumn[T any, P snapshot.Declared[T]](label string, start formStarter, message string, form func([]forms.Creature) T, game skirmish) input {
	return input{label, func() race {
		var states []T
		var pointers []forms.ByPointers
		for _, creatures := range game.ticks() {
			states = append(states, form(creatures))
			pointers = append(pointers, byPointers(creatures))
		}
		return joinRaces(
			start("apply", message, "patched", replayedTicks[T, P](states, true)),
			start("apply", message, "sent whole", replayedTicks[T, P](states, false)),
			start("apply", "ByPointers", "behind pointers", replayedTicks(pointers, true)),
		)
	}}
}

func byUnion(creatures []forms.Creature) (world forms.ByUnion) {
	for i, c := range creatures {
		roles := [...]forms.Role{forms.Knight{Creature: c}, forms.Beast{Creature: c}}
		world.Actors = append(world.Actors, forms.UnionActor{ID: uint32(i), Role: roles[i%2]})
	}
	return world
}

func byName(creatures []forms.Creature) forms.ByName {
	world := forms.ByName{Players: map[string]forms.Creature{}}
	for i, c := range creatures {
		world.Players[fmt.Sprint("player ", i)] = c
	}
	return world
}

func byPointers(creatures []forms.Creature) (world forms.ByPointers) {
	for i, c := range creatures {
		var roles [2]*forms.Creature
		roles[i%2] = &c
		world.Actors = append(world.Actors, forms.PointerActor{ID: uint32(i), Knight: roles[0], Beast: roles[1]})
	}
	return world
}
