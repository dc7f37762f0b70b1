// Package variants declares the RPG's Snapshot in two other ways, to show what
// growth and the compact encodings cost.
package variants

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
)

//go:generate go run github.com/gamewire/gamewire/message/wiregen -ts ../../generated/variants.ts

// Grown is a Snapshot whose entities gained two of their fields after a release.
//
//wire:message 2 2
type Grown struct {
	Tick     uint32
	Time     time.Time
	Entities []GrownEntity
}

// GrownEntity is an [rpg.Entity] with two extensions.
type GrownEntity struct {
	ID       rpg.EntityID
	Kind     rpg.EntityKind
	Pos, Vel rpg.Vec3
	Yaw      float32
	HP       uint16
	MaxHP    uint16 `wire:"ext=1,optional"`
	Anim     rpg.Anim
	Target   *rpg.EntityID `wire:"ext=2"`
}

// Compact is a Snapshot in fewer bytes.
//
//wire:message 2 3
type Compact struct {
	Tick     uint32
	Time     time.Time
	Entities []CompactEntity
}

// CompactEntity is an [rpg.Entity] with varints, and floats in steps.
type CompactEntity struct {
	ID        rpg.EntityID   `wire:"varint"`
	Kind      rpg.EntityKind `wire:"varint"`
	Pos, Vel  rpg.Vec3       `wire:"step=0.0625"`
	Yaw       float32        `wire:"step=0.0625"`
	HP, MaxHP uint16         `wire:"varint"`
	Anim      rpg.Anim
	Target    *rpg.EntityID `wire:"varint"`
}

// NewGrown returns the values of s as a Grown.
func NewGrown(s rpg.Snapshot) Grown {
	grown := Grown{Tick: s.Tick, Time: s.Time}
	for _, e := range s.Entities {
		grown.Entities = append(grown.Entities, GrownEntity(e))
	}
	return grown
}

// NewCompact returns the values of s as a Compact, with each float on a step.
func NewCompact(s rpg.Snapshot) Compact {
	compact := Compact{Tick: s.Tick, Time: s.Time}
	for _, e := range s.Entities {
		for _, x := range []*float32{&e.Pos.X, &e.Pos.Y, &e.Pos.Z, &e.Vel.X, &e.Vel.Y, &e.Vel.Z, &e.Yaw} {
			*x = float32(math.Round(float64(*x)*16) / 16)
		}
		compact.Entities = append(compact.Entities, CompactEntity(e))
	}
	return compact
}
