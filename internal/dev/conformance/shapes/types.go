package shapes

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
)

// The classes of the messages. A directive may name them.
const (
	ClassReleased = iota
	ClassTypes
	ClassOptions
	ClassGrowth
	ClassOthers

	flagEnums uint8 = 2
)

// Scalars has the numbers whose Go type is not their type on the wire.
//
//wire:message ClassTypes 1
type Scalars struct {
	Int    int
	Uint   uint
	Score  Score
	When   time.Time
	Wait   time.Duration
	Ints   []int
	Uints  [2]uint
	Span   [2]time.Time
	Log    []time.Time
	Delays []time.Duration
	Stamp  Stamp
	Packed []Stamp `wire:"zigzag"`
	Stamps []struct {
		At   time.Time
		Code string `wire:"fixed=2"`
		Size uint
	}
}

// Stamp is a named time.
type Stamp time.Time

// Score is a named int with no constants.
type Score int

// Enums of every width.
type (
	Tilt   int8
	Mood   uint8
	Depth  int16
	Port   uint16
	Zone   int32
	Mask   uint32
	Debt   int64
	Rights uint64
	Phase  int
	Lane   uint
)

// Their constants include aliases, negative values and the ends of each range.
const (
	TiltLeft    Tilt   = math.MinInt8
	TiltRight   Tilt   = math.MaxInt8
	MoodCalm    Mood   = 0
	MoodAngry   Mood   = 1
	MoodDefault        = MoodCalm
	moodHidden  Mood   = 255
	DepthSea    Depth  = -1
	PortGame    Port   = 25565
	ZoneNone    Zone   = math.MinInt32
	MaskAll     Mask   = math.MaxUint32
	DebtWorst   Debt   = math.MinInt64
	DebtOdd     Debt   = 1<<53 + 1
	RightsAll   Rights = math.MaxUint64
	PhaseBefore Phase  = -1
	PhaseDuring Phase  = 0
	LaneLast    Lane   = math.MaxUint32
)

// Enums has each enum alone, and some within other types.
//
//wire:message ClassTypes flagEnums
type Enums struct {
	Tilt    Tilt
	Mood    Mood
	Depth   Depth
	Port    Port
	Zone    Zone
	Mask    Mask
	Debt    Debt
	Rights  Rights
	Phase   Phase
	Lane    Lane
	Faction other.Faction
	Moods   []Mood
	Pair    [2]Mood
	Debts   []Debt `wire:"zigzag"`
	Maybe   *Rights
}

// Pointers points to every kind of value.
//
//wire:message ClassTypes 3
type Pointers struct {
	Bool   *bool
	Int    *int
	Float  *float32
	When   *time.Time
	Wait   *time.Duration
	Name   *Name
	Bytes  *[]byte
	Digest Maybe
	Vec    *other.Vec
	Entity *Entity
	Empty  *Empty
	List   *[]int16
	Array  *[2]string
	Table  *map[uint8]bool
	Holes  []*int32
	Slots  [2]*other.Vec
	Boxed  Slot[*Slot[uint16]]
}

// Maps has every kind of key, and most kinds of value.
//
//wire:message ClassTypes 4
type Maps struct {
	Flags    map[uint8]bool
	Signed   map[int16]string
	Ints     map[int]uint
	Wide     map[uint64]float32
	Negative map[int64]time.Time
	Words    map[string]int32
	Names    map[Name][]byte
	Moods    map[Mood]other.Vec
	Debts    map[Debt]*Entity
	Set      map[uint32]struct{}
	Nested   map[Tilt]map[string][]uint16
	Rows     []Table
	Grids    map[other.Team][2]Slot[Name]
}

// Table is a named map.
type Table map[Port]Depth

// Item is a union with variants of every form.
//
//wire:union 1=Sword 2=Scroll 3=*Coin 4=Junk 300=Chest 2147483647=Gem
type Item interface{ isItem() }

// Loot shares Coin and Junk with Item, under other numbers.
//
//wire:union 1=Junk 7=Coin
type Loot interface{ isLoot() }

// The variants of Item and Loot.
type (
	// Sword is one fixed run.
	Sword struct {
		Damage int
		Speed  float32
	}
	// Scroll is an Item only by its pointer.
	Scroll struct {
		Text  string `wire:"max=200"`
		Runes []uint16
	}
	// Coin is an Item by its pointer because the directive says so, and a Loot by value.
	Coin struct{ Worth uint8 }
	// Junk takes no bytes.
	Junk struct{}
	// Chest holds a union within a union.
	Chest struct {
		Loot   []Loot
		Opened *time.Time
	}
	// Gem has the names that a client might use to tell variants apart.
	Gem struct {
		Kind, Type, Variant, Tag uint8
	}
)

func (Sword) isItem()   {}
func (*Scroll) isItem() {}
func (Coin) isItem()    {}
func (Junk) isItem()    {}
func (Chest) isItem()   {}
func (Gem) isItem()     {}
func (Coin) isLoot()    {}
func (Junk) isLoot()    {}

// Unions has unions alone and within other types, and a variant as a plain field.
//
//wire:message ClassTypes 5
type Unions struct {
	Item  Item
	Loot  Loot
	Bag   []Item
	Hands [2]Item
	Slots map[uint8]Item
	Spare Slot[Loot]
	Coin  Coin
	After uint8
}

// Large has plain structs with too many values to be written out in place.
//
//wire:message ClassTypes 6
type Large struct {
	Before uint8
	Pose   Pose
	After  uint16
	Pair   [2]Pose
	Poses  []Pose
	Maybe  *Pose
	Voids  [3]Void
	Void   Void
	Last   bool
}

// Pose has 19 values.
type Pose struct {
	Head, Chest, Hips, LeftHand, RightHand, LeftFoot, RightFoot, Gaze other.Vec

	Frame  int
	Moving bool
	Skin   [3]byte
}

// Void has 17 values, and takes no bytes.
type Void struct{ A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q Empty }

// Question is a call.
//
//wire:call ClassTypes 7 Answer
type Question struct{ Text string }

// Answer is a message only because it is a reply.
type Answer struct{ Yes *bool }

// Arena is a snapshot with a keyed list.
//
//wire:snapshot ClassTypes 8
type Arena struct {
	Tick     uint32
	Fighters []Fighter
}

// Fighter has a key and a renamed field, neither of which changes its bytes.
type Fighter struct {
	ID     uint16    `wire:"key"`
	Pos    other.Vec `wire:"step=0.01"`
	Health uint8     `wire:"was=HP"`
}
