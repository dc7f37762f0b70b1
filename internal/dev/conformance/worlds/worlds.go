// Package worlds declares snapshots with every awkward shape, to test the source and the
// replica of each language with. Every key is a field named ID, which is how the tests
// find it.
package worlds

import (
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/worlds/foreign"
)

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs generated/Worlds.cs -namespace Worlds

// Simple is the world of the examples in docs/wire-formats.md and of most vectors.
//
//wire:snapshot 1 1
type Simple struct {
	Tick  uint8
	Units []Unit `wire:"max=200"`
}

// Unit is Simple's entity.
type Unit struct {
	ID   uint16  `wire:"key"`
	X    float32 `wire:"step=0.5"`
	Name string  `wire:"max=8"`
}

// Nothing has no columns.
//
//wire:snapshot 1 2
type Nothing struct{ None [0]int32 }

// Numbers has every kind of word, both in the message's own row and in a list.
//
//wire:snapshot 1 3
type Numbers struct {
	Own  Words
	Rows []Words
}

// Words has a key in the middle, which is an ordinary field outside a list.
type Words struct {
	Bool     bool
	Int8     int8
	Uint8    uint8
	Int16    int16  `wire:"zigzag"`
	Uint16   uint16 `wire:"be"`
	ID       int32  `wire:"key"`
	Uint32   uint32 `wire:"varint"`
	Int      int
	Uint     uint
	Small    int8  `wire:"varint"`
	Int64    int64 `wire:"zigzag"`
	Uint64   uint64
	Float32  float32
	Float64  float64
	Step32   float32 `wire:"step=0.01"`
	Step64   float64 `wire:"step=0.3"`
	Time     time.Time
	Duration time.Duration
	Mood     Mood
	Color    [3]byte
}

// Mood is an enum.
type Mood int16

// The moods.
const (
	MoodSad Mood = iota - 1
	MoodCalm
)

// Keys has every kind of key.
//
//wire:snapshot 1 4
type Keys struct {
	Signed   []Keyed[int8]
	Wide     []Keyed[int64]
	Unsigned []Keyed[uint64]
	Pointers []*Keyed[uint32]
	Embedded []Monster
	Map      map[int16]Vec `wire:"max=300"`
	WideMap  map[uint64]bool
	Set      map[Mood]struct{}
	Optional map[uint8]*Vec
	Names    map[int]string
}

// Keyed is an entity with a key of any type.
type Keyed[K any] struct {
	ID    K `wire:"key"`
	Value uint8
}

// Monster takes its key from the struct that it embeds.
type Monster struct {
	Health uint8
	Base
}

// Base is what all entities of a game have.
type Base struct {
	ID  uint32 `wire:"key"`
	Pos Vec
}

// Vec is a position.
type Vec struct {
	X, Y float32 `wire:"step=0.01"`
}

// Nested has tables within tables, optionals and arrays.
//
//wire:snapshot 1 5
type Nested struct {
	Teams []Team
	Sides [2][]Unit
	Boss  *Team
	Grid  [33][2]bool
	Long  [65]int8
}

// Team has a table of tables.
type Team struct {
	ID      int64    `wire:"key"`
	Players []Player `wire:"len8"`
	Flag    *Vec
	Corners [2]*Vec
	Extra   *[70]bool
}

// Player is two tables deep.
type Player struct {
	ID    int8 `wire:"key"`
	Items map[uint16]Item
}

// Item is three tables deep.
type Item struct {
	Count uint8
	Label *string
}

// Blobs has every kind of value that is sent as bytes.
//
//wire:snapshot 1 6
type Blobs struct {
	Own    Texts
	Rows   []Texts
	Sealed foreign.Sealed
	Rooms  []Room
	ByName map[string][]*Keyed[int8]
}

// Texts has no word but its key.
type Texts struct {
	ID      uint8 `wire:"key"`
	String  string
	Short   string `wire:"len8,max=40"`
	Fixed   string `wire:"fixed=4"`
	CString string `wire:"cstring"`
	Bytes   []byte `wire:"max=300"`
	Hash    [65]byte
	Path    []Vec
	Scores  map[string]int16
	Times   []time.Time
	Action  Action
	Pair    [2]string
}

// Room is in a list with no key, so the keyed list within it is no table.
type Room struct{ Units []Unit }

// Action is a union.
//
//wire:union 1=Walk 2=Summon
type Action interface{ action() }

// Walk is a variant.
type Walk struct{ To Vec }

// Summon is a variant that holds a keyed list.
type Summon struct{ Monsters []Monster }

func (Walk) action()   {}
func (Summon) action() {}

// Hungry takes far more memory than it sends.
//
//wire:snapshot 1 7
type Hungry struct {
	Mutex  sync.Mutex `wire:"-"`
	Rows   []HungryRow
	Stores []Store
}

// HungryRow is large in memory, but only in Go.
type HungryRow struct {
	ID    uint32        `wire:"key"`
	Cache [1 << 14]byte `wire:"-"`
}

// Store has a content that is large in memory, but only in Go.
type Store struct {
	ID    uint32 `wire:"key"`
	Loose []Loose
}

// Loose is HungryRow with no key.
type Loose struct {
	Value uint8
	Cache [1 << 14]byte `wire:"-"`
}
