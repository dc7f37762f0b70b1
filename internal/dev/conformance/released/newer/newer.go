// Package newer is package realm after it has grown in every compatible way: it has more
// extensions, and another message, variant and constant.
package newer

import "time"

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Say is a version of realm.Say.
//
//wire:message 1 1
type Say struct {
	Text  string  `wire:"max=200"`
	Shout bool    `wire:"ext=1,optional"`
	To    *uint32 `wire:"ext=2"`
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
	Note  string  `wire:"ext=1,optional"`
	Tax   *uint32 `wire:"ext=2"`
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
	Weather *string `wire:"ext=1"`
	Season  uint8   `wire:"ext=2,optional"`
	Portals []Cell  `wire:"ext=8,optional"`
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
	Shield   uint16 `wire:"ext=3,optional"`
	Buffs    []Buff `wire:"ext=4,optional"`
	Mana     int32  `wire:"ext=9,optional"`
	Title    string `wire:"ext=10,optional"`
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
	Sleepy
)

// Item is a version of realm.Item.
type Item struct {
	Slot  int8   `wire:"key"`
	Count uint16 `wire:"varint"`
	Label string `wire:"ext=5,optional"`
	Worn  bool   `wire:"ext=11,optional"`
}

// Buff is a version of realm.Buff.
type Buff struct {
	ID    uint64 `wire:"key"`
	Power int16  `wire:"zigzag"`
}

// Guild is a version of realm.Guild.
type Guild struct {
	Level uint8
	Motto string `wire:"ext=6,optional"`
	Rank  uint16 `wire:"ext=12,optional"`
}

// Line is a version of realm.Line.
type Line struct {
	Data   []byte
	Author *uint32 `wire:"ext=7"`
	Pinned bool    `wire:"ext=13,optional"`
}

// Gear is a version of realm.Gear.
//
//wire:union 1=Sword 2=Potion 3=Wand
type Gear interface{ gear() }

// Sword is a version of realm.Sword.
type Sword struct {
	Damage uint16
	Rune   uint8 `wire:"ext=1,optional"`
	Edge   uint8 `wire:"ext=2,optional"`
}

// Potion is a version of realm.Potion.
type Potion struct{ Heals float64 }

// Wand is a new variant.
type Wand struct{ Charges uint8 }

func (Wand) gear()   {}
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

// Emote is a new message.
//
//wire:message 1 3
type Emote struct{ Face uint8 }
