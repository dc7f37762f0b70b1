package main

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/delta"
	"github.com/gamewire/gamewire/internal/dev/bench/distance/shooter"
	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

// A game is a match that was worked out beforehand, whatever the type of its world.
type game struct {
	name     string
	protocol *message.Protocol
	interval time.Duration // between ticks
	ticks    []tick
	// hasInputs is true if the client sends the shooter's Inputs on each tick.
	hasInputs bool

	// newBroadcaster returns a function that sends the world of a tick to the players.
	newBroadcaster func() func(players []*peer.Conn, tick int) error
	// watch has a client report the checksum of each world that it gets.
	watch func(client *peer.Client, got func(checksum uint32))
}

type tick struct {
	// A trace's world does not say which tick it is, so the client tells by its checksum.
	checksum uint32
	byHand   []byte // the varint delta from the tick before
	kills    []shooter.Kill
	chats    []shooter.Chat
}

// newGame returns the game of those worlds. byHand returns the varint delta between two.
func newGame[T any, P peer.Snapshot[T]](name string, rate int, worlds []T, byHand func(now, last *T) []byte) game {
	checksum := func(world *T) uint32 { return crc32.ChecksumIEEE(byHand(world, new(T))) }
	g := game{name: name, protocol: P(new(T)).WireProtocol(), interval: time.Second / time.Duration(rate)}
	last := new(T)
	for i := range worlds {
		g.ticks = append(g.ticks, tick{checksum: checksum(&worlds[i]), byHand: byHand(&worlds[i], last)})
		last = &worlds[i]
	}
	g.newBroadcaster = func() func([]*peer.Conn, int) error {
		source := snapshot.NewSource[T, P]()
		return func(players []*peer.Conn, tick int) error {
			return peer.BroadcastSnapshot[T, P](source, players, &worlds[tick])
		}
	}
	g.watch = func(client *peer.Client, got func(uint32)) {
		peer.OnSnapshot[T, P](client, func(world *T, _, _ iter.Seq[snapshot.Entity]) { got(checksum(world)) })
	}
	return g
}

// cutTo returns the game without the ticks after that time.
func (g game) cutTo(length time.Duration) game {
	g.ticks = g.ticks[:min(len(g.ticks), int(length/g.interval))]
	return g
}

func traceGame[T any, P peer.Snapshot[T]](name string, rate int, shape delta.Shape[T], worlds []T) game {
	return newGame[T, P](name, rate, worlds, func(now, last *T) []byte {
		return delta.Append(nil, shape.Quantise(nil, now), shape.Quantise(nil, last), shape.Fields)
	})
}

// madeUpTraces have the sizes and rates of the recorded ones.
func madeUpTraces() []game {
	return []game{
		traceGame("75 walk", 16, delta.Crowd, traces.Walk(75, 480)),
		traceGame("22 walk", 20, delta.Crowd, traces.Walk(22, 600)),
		traceGame("901 roll", 60, delta.Pile, traces.Roll(901, 360)),
	}
}

func recordedTraces(dir string) ([]game, error) {
	crowd, err := traces.ReadCrowd(dir, "crowd")
	if err != nil {
		return nil, err
	}
	football, err := traces.ReadCrowd(dir, "football")
	if err != nil {
		return nil, err
	}
	cubes, err := traces.ReadPile(dir, "cubes")
	if err != nil {
		return nil, err
	}
	return []game{
		traceGame("crowd", 16, delta.Crowd, crowd),
		traceGame("football", 20, delta.Crowd, football),
		traceGame("cubes", 60, delta.Pile, cubes),
	}, nil
}

func calmShooter() game { return shooterGame("shooter", func(int) bool { return false }) }

func shooterWithFight() game {
	return shooterGame("shooter with a fight", func(tick int) bool {
		second := tick / shooter.TickRate
		return 10 <= second && second < 15
	})
}

func shooterGame(name string, isFight func(tick int) bool) game {
	match := shooter.Simulate(60*shooter.TickRate, isFight)
	worlds := make([]shooter.World, len(match))
	for i := range match {
		worlds[i] = match[i].World
	}
	g := newGame(name, shooter.TickRate, worlds, shooterByHand)
	g.hasInputs = true
	for i := range match {
		g.ticks[i].kills = match[i].Kills
		g.ticks[i].chats = match[i].Chats
	}
	return g
}

// shooterByHand writes the change of the tick, and then each list's delta after its length.
func shooterByHand(now, last *shooter.World) []byte {
	b := binary.AppendUvarint(nil, uint64(now.Tick-last.Tick))
	before := shooterRows(last)
	for i, rows := range shooterRows(now) {
		list := delta.Append(nil, rows, before[i], 5)
		b = binary.AppendUvarint(b, uint64(len(list)))
		b = append(b, list...)
	}
	return b
}

func shooterRows(world *shooter.World) (lists [3][]delta.Row) {
	add := func(list int, id uint32, fields ...int32) {
		row := delta.Row{ID: id}
		copy(row.Fields[:], fields)
		lists[list] = append(lists[list], row)
	}
	for _, p := range world.Players {
		add(0, uint32(p.ID), delta.Steps(p.X, 0.02), delta.Steps(p.Y, 0.02), int32(p.Aim), int32(p.HP), int32(p.Score))
	}
	for _, b := range world.Bullets {
		add(1, b.ID, delta.Steps(b.X, 0.02), delta.Steps(b.Y, 0.02), int32(b.Aim), int32(b.Owner), int32(b.Born))
	}
	for _, p := range world.Pickups {
		add(2, uint32(p.ID), delta.Steps(p.X, 0.1), delta.Steps(p.Y, 0.1), int32(p.Kind))
	}
	return lists
}
