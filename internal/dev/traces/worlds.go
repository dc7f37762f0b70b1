// Package traces has made-up games, tick by tick, for the tests and benchmarks of snapshots
// in every language. Each depends only on its arguments.
package traces

//go:generate go run github.com/gamewire/gamewire/message/wiregen -ts ../bench/generated/traces.ts

// Crowd is a world of positions.
//
//wire:snapshot 1 1
type Crowd struct{ Walkers []Walker }

// Walker is a position in metres.
type Walker struct {
	ID      uint32  `wire:"key"`
	X, Y, Z float32 `wire:"step=0.01"`
}

// Pile is a world of rigid bodies.
//
//wire:snapshot 1 2
type Pile struct{ Bodies []Body }

// Body is a position in metres and a rotation.
type Body struct {
	ID             uint32  `wire:"key"`
	X, Y, Z        float32 `wire:"step=0.01"`
	QX, QY, QZ, QW float32 `wire:"step=0.002"`
}

// Battle is a world of fighters.
//
//wire:snapshot 1 3
type Battle struct {
	Tick     uint32
	Fighters []Fighter
}

// Fighter has fields that change every tick, now and then, and almost never.
type Fighter struct {
	ID        uint32  `wire:"key"`
	X, Y      float32 `wire:"step=0.01"`
	Heading   uint8   // in 256ths of a turn
	Health    uint16
	Team      uint8
	Attacking bool
	Name      string
}
