// Package game is the protocol of the C# tests in ../../Unit.
package game

import "time"

// Vec3 is small and plain. This comment has <markup> & more.
type Vec3 struct{ X, Y, Z float32 }

type Team uint8

const (
	TeamRed Team = iota
	TeamBlue
)

type Unit struct {
	Pos    Vec3
	Team   Team
	Name   string
	Target *uint32
	Tags   []string `wire:"ext=1,optional"`
}

//wire:union 1=Sword 2=Potion
type Item interface{ item() }

type (
	Sword  struct{ Damage int }
	Potion struct{ Doses []uint8 }
)

func (Sword) item()  {}
func (Potion) item() {}

//wire:message 2 7
type World struct {
	Units  []Unit
	Voice  []byte
	Bag    map[uint8]Item
	Owners map[int64]Unit
	Scores map[string]uint8
	Motto  string `wire:"ext=2,optional"`
}

type Badge struct{ Colors [2]uint16 }

//wire:message 1 1
type Odd struct {
	Class uint8
	Wait  time.Duration
	Badge Badge
	Key   [4]byte
	When  time.Time
	Text  string
	Code  string `wire:"fixed=4"`
	Item  Item
	Salt  [2]byte `wire:"ext=1"`
}

type Shelf struct {
	Items []string
	Bytes []byte
}

type Padded struct {
	ID  uint8
	Pad [1024]byte `wire:"ext=1,optional"`
}

//wire:message 1 2
type Hungry struct {
	Lists   [][][]uint16
	Padded  []Padded
	Maps    []map[uint8]uint8
	Shelves []Shelf
}

// Track has lists of structs that are only numbers, which have a loop of their own.
//
//wire:message 1 3
type Track struct {
	Marks []Mark
	Path  []Vec3
}

type Mark struct {
	Pos    Vec3
	Target *uint32
	Lap    *uint8
	Done   bool
}

//wire:message 3 1
type Chat struct{ Text string }

//wire:message 3 3 unreliable
type Aim struct{ Text string }

//wire:call 3 2 Answer
type Ask struct{ Text string }

type Answer struct{ Text string }

//wire:snapshot 2 1
type Clock struct{ Tick uint8 }

// Crate contains itself, has retired some fields, and has keys that are byte arrays.
//
//wire:message 9 200
type Crate struct {
	Inner  []Crate
	_      []uint16 `wire:"was=Marks"`
	_      Unit     `wire:"was=Guard"`
	Owners map[[2]byte]uint8
}
