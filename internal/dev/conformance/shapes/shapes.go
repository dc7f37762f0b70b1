package shapes

import (
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
)

// Release 0.1.0 had the messages in this file, so their bytes must never change.

// Named types over each of the others.
type (
	Flag   bool
	Level  int16
	Ratio  float32
	Name   string
	Blob   []byte
	Digest [5]byte
	Levels []Level
	Maybe  *Digest
)

const slots = 2 * 3

// Numbers is one run of fixed fields.
//
//wire:message ClassReleased 1
type Numbers struct {
	Bool    bool
	Int8    int8
	Uint8   uint8
	Int16   int16
	Uint16  uint16
	Int32   int32
	Uint32  uint32
	Int64   int64
	Uint64  uint64
	Float32 float32
	Float64 float64
	Flag    Flag
	Level   Level
	Ratio   Ratio
	Team    other.Team
	Wait    time.Duration
	Digest  Digest
	Color   [3]uint16
	Slots   [slots]int32
	Box     [other.Corners]other.Vec
	Grid    [2][slots]Flag
	None    [0]string
	Nothing Empty
}

// Texts has each kind of string and byte slice.
//
//wire:message ClassReleased 2
type Texts struct {
	Plain   string
	Short   string `wire:"len8"`
	Medium  string `wire:"len16"`
	Long    string `wire:"len32"`
	Fixed   string `wire:"fixed=20"`
	Name    Name
	Tag     Name `json:"tag" wire:"fixed=4"`
	Bytes   []byte
	Bytes8  Blob    `wire:"len8"`
	Bytes16 []uint8 `wire:"len16"`
	Bytes32 []byte  `wire:"len32"`
}

// Lists nests slices, arrays and structs.
//
//wire:message ClassReleased 3
type Lists struct {
	Levels  Levels
	Teams   []other.Team  `wire:"len8"`
	Path    []other.Vec   `wire:"len16"`
	Badges  []other.Badge `wire:"len32"`
	Rows    [][]uint32
	Words   [][]string
	Digests []Digest
	Pair    [2]string
	Players []Player
	Owner   Player
	Score   struct{ Home, Away uint8 }
	Hashes  [2]Digest
	Tiles   [][2]struct {
		Corners [5]other.Vec
		Names   [2][]Name
	}
}

// Player has embedded, unexported and skipped fields.
type Player struct {
	other.Vec
	secret uint16 `wire:"send"`
	Items  []Slot[Name]
	Seen   uint32 `wire:"-"`
}

// Slot is generic.
type Slot[T any] struct {
	Item  T
	Count uint8
}

// Snapshot is a typical list of entities.
//
//wire:message ClassReleased 4
type Snapshot struct {
	Tick     uint64
	Entities []Entity
}

// Entity is both a message and a nested struct.
//
//wire:message ClassReleased 7
type Entity struct {
	ID     uint32
	Pos    other.Vec
	Name   string
	Health int16
	Alive  bool
}

// Empty has no bytes of its own.
//
//wire:message ClassReleased 5
type Empty struct{}

// Extended has extensions of each kind, declared out of order.
//
//wire:message ClassReleased 6
type Extended struct {
	Rule     uint8 `wire:"ext=2"`
	Title    string
	Password [20]byte   `wire:"ext=1"`
	Motto    Name       `wire:"ext=3"`
	Avatar   []byte     `wire:"ext=4"`
	Last     *Blob      `wire:"ext=255"`
	Bool     *bool      `wire:"ext=0"`
	Int8     *int8      `wire:"ext=10"`
	Uint16   *uint16    `wire:"ext=11"`
	Level    *Level     `wire:"ext=12"`
	Uint32   *uint32    `wire:"ext=13"`
	Int32    *int32     `wire:"ext=14"`
	Uint64   *uint64    `wire:"ext=15"`
	Int64    *int64     `wire:"ext=16"`
	Ratio    *Ratio     `wire:"ext=17"`
	Float64  *float64   `wire:"ext=18"`
	Note     *string    `wire:"ext=19"`
	Key      *[130]byte `wire:"ext=20"`
	Digest   Maybe      `wire:"ext=21"`
}

// Awkward has names that C#, or the generated Go, uses for something else.
//
//wire:message ClassReleased 8
type Awkward struct {
	class, event, value, r uint8 `wire:"send"`
	Awkward, Awkward_      uint8
	Read, Write, Wire      uint8
	ToString, GetType      uint8
	System                 System
	BinaryReader           []Exception
	Exception              [2]Read
	List                   wire
	名前                     string `wire:"send"`
}

// Structs whose names C# has a use for.
type (
	System    struct{ Equals bool }
	Exception struct{ Message string }
	Read      struct{ Finalize string }
	wire      struct{ IO message }
	message   struct{ Math v }
	v         int8
)
