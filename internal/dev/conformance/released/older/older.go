// Package older is package realm as it would have been before it had any extension.
package older

import "time"

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Say is a version of realm.Say.
//
//wire:message 1 1
type Say struct {
	Text string `wire:"max=200"`
}

// Buy is a version of realm.Buy.
//
//wire:call 1 2 Receipt
type Buy struct {
	Ware  string
	Count uint16 `wire:"varint"`
}

// Receipt is a version of realm.Receipt.
type Receipt struct {
	Price int64 `wire:"zigzag"`
	Gift  Gear
}

// Realm is a version of realm.Realm.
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
}

// Unit is a version of realm.Unit.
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
}

// Point is a version of realm.Point.
type Point struct {
	X, Y float32 `wire:"step=0.25"`
}

// Mood is a version of realm.Mood.
type Mood uint8

// The moods.
const (
	Calm Mood = iota
	Angry
)

// Item is a version of realm.Item.
type Item struct {
	Slot  int8   `wire:"key"`
	Count uint16 `wire:"varint"`
}

// Guild is a version of realm.Guild.
type Guild struct {
	Level uint8
}

// Line is a version of realm.Line.
type Line struct {
	Data []byte
}

// Gear is a version of realm.Gear.
//
//wire:union 1=Sword 2=Potion
type Gear interface{ gear() }

// Sword is a version of realm.Sword.
type Sword struct {
	Damage uint16
}

// Potion is a version of realm.Potion.
type Potion struct{ Heals float64 }

func (Sword) gear()  {}
func (Potion) gear() {}

// Terrain is a version of realm.Terrain.
//
//wire:snapshot 2 2
type Terrain struct {
	Chunks []Chunk
	Cells  []Cell
}

// Chunk is a version of realm.Chunk.
type Chunk struct {
	ID    uint16      `wire:"key"`
	Cache [60000]byte `wire:"-"`
}

// Cell is a version of realm.Cell.
type Cell struct {
	ID uint16 `wire:"key"`
}
