package worlds

import "time"

// Old is a first version, and Grown is the same snapshot after each of its structs has
// gained extensions. A replica of either must follow a source of the other.
//
//wire:snapshot 2 1
type Old struct {
	Tick  uint32
	Ships []OldShip
	Trail []OldPoint
}

// OldShip is Old's entity.
type OldShip struct {
	ID       uint16 `wire:"key"`
	Pos, Aim OldPoint
	Pet      *OldPoint
	Guns     map[uint8]OldPoint
}

// OldPoint is used in several places of one row.
type OldPoint struct{ X int16 }

// Grown is described with [Old].
//
//wire:snapshot 2 2
type Grown struct {
	Tick   uint32
	Ships  []GrownShip
	Trail  []GrownPoint
	Wind   uint8       `wire:"ext=1,optional"`
	Shots  []GrownShip `wire:"ext=2,optional"`
	Height [65]int8    `wire:"ext=255,optional"`
}

// GrownShip is OldShip with extensions of every kind.
type GrownShip struct {
	ID       uint16 `wire:"key"`
	Pos, Aim GrownPoint
	Pet      *GrownPoint
	Guns     map[uint8]GrownPoint
	Shield   *uint16      `wire:"ext=0"`
	Name     string       `wire:"ext=4,optional"`
	Seen     time.Time    `wire:"ext=5,optional"`
	Home     GrownPoint   `wire:"ext=6,optional"`
	Route    []GrownPoint `wire:"ext=7,optional"`
	Cargo    []Unit       `wire:"ext=8,optional"`
}

// GrownPoint is OldPoint with an extension.
type GrownPoint struct {
	X int16
	Y int16 `wire:"ext=3,optional"`
}

// Strict is [Simple] with a required extension, which Simple's snapshots lack.
//
//wire:snapshot 2 3
type Strict struct {
	Tick  uint8
	Units []StrictUnit `wire:"max=200"`
}

// StrictUnit is Strict's entity.
type StrictUnit struct {
	ID    uint16  `wire:"key"`
	X     float32 `wire:"step=0.5"`
	Name  string  `wire:"max=8"`
	Level uint8   `wire:"ext=1"`
}
