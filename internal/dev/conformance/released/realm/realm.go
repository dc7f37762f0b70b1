// Package realm is the protocol that the vectors in testdata/d6cb0cb were recorded with, and
// that the clients of that release are generated from. Its declarations must never change.
package realm

import "time"

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Say goes both ways.
//
//wire:message 1 1
type Say struct {
	Text  string `wire:"max=200"`
	Shout bool   `wire:"ext=1,optional"`
}

// Buy asks for goods.
//
//wire:call 1 2 Receipt
type Buy struct {
	Ware  string
	Count uint16 `wire:"varint"`
}

// Receipt answers a Buy.
type Receipt struct {
	Price int64 `wire:"zigzag"`
	Gift  Gear
	Note  string `wire:"ext=1,optional"`
}

// Realm has something of everything that a snapshot can hold.
//
//wire:snapshot 2 1
type Realm struct {
	Tick    uint32 `wire:"varint"`
	Now     time.Time
	Units   []Unit
	Scores  map[int16]int32
	Guilds  map[string]Guild
	Heights [66]int8
	Log     []Line
	Flag    *Point
	Weather *string `wire:"ext=1"`
	Season  uint8   `wire:"ext=2,optional"`
}

// Unit is a row of a keyed list, and has keyed lists of its own.
type Unit struct {
	ID       uint32 `wire:"key"`
	Name     string
	At       Point
	Speed    float32
	Gold     int64
	Mood     Mood
	Alive    bool
	Cooldown time.Duration
	Colour   [3]uint16
	Hand     Gear
	Target   *uint32
	Items    []Item
	Shield   uint16 `wire:"ext=3,optional"`
	Buffs    []Buff `wire:"ext=4,optional"`
}

// Point has stepped floats.
type Point struct {
	X, Y float32 `wire:"step=0.25"`
}

// Mood is an enum.
type Mood uint8

// The moods.
const (
	Calm Mood = iota
	Angry
)

// Item is a row of a nested keyed list.
type Item struct {
	Slot  int8   `wire:"key"`
	Count uint16 `wire:"varint"`
	Label string `wire:"ext=5,optional"`
}

// Buff is a row of a keyed list that is an extension.
type Buff struct {
	ID    uint64 `wire:"key"`
	Power int16  `wire:"zigzag"`
}

// Guild is a value of a map with string keys, which the release sent whole.
type Guild struct {
	Level uint8
	Motto string `wire:"ext=6,optional"`
}

// Line is an element of a list with no key, which the release sent whole.
type Line struct {
	Data   []byte
	Author *uint32 `wire:"ext=7"`
}

// Gear is a union, which the release sent whole.
//
//wire:union 1=Sword 2=Potion
type Gear interface{ gear() }

// Sword is a variant with an extension.
type Sword struct {
	Damage uint16
	Rune   uint8 `wire:"ext=1,optional"`
}

// Potion is a variant.
type Potion struct{ Heals float64 }

func (Sword) gear()  {}
func (Potion) gear() {}

// Terrain has rows that take almost no bytes, so that the release padded its snapshots.
//
//wire:snapshot 2 2
type Terrain struct {
	Chunks []Chunk
	Cells  []Cell
}

// Chunk takes far more memory than bytes.
type Chunk struct {
	ID    uint16      `wire:"key"`
	Cache [60000]byte `wire:"-"`
}

// Cell takes less than a bit if it follows the one before.
type Cell struct {
	ID uint16 `wire:"key"`
}
