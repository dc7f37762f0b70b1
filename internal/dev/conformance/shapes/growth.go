package shapes

import (
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
)

// Optionals has an optional extension of each type, out of order, on the message itself.
//
//wire:message ClassGrowth 1
type Optionals struct {
	Vec   other.Vec `wire:"ext=200,optional"`
	First uint8

	// These travel under kinds of their own.
	Bool   bool          `wire:"ext=0,optional"`
	Int    int           `wire:"ext=2,optional"`
	Uint   *uint         `wire:"ext=4"`
	Mood   Mood          `wire:"ext=6,optional"`
	Wait   time.Duration `wire:"ext=8,optional"`
	Float  float32       `wire:"ext=10,optional"`
	Text   string        `wire:"ext=12,optional,max=6"`
	Bytes  []byte        `wire:"ext=14,optional,max=6"`
	Digest Digest        `wire:"ext=16,optional"`

	// These travel as lists of one value.
	When    time.Time        `wire:"ext=1,optional"`
	Until   *time.Time       `wire:"ext=3"`
	Varint  int16            `wire:"ext=5,optional,varint"`
	Zigzag  *int64           `wire:"ext=7,zigzag"`
	Port    uint16           `wire:"ext=9,optional,be"`
	Step    float64          `wire:"ext=11,optional,step=0.1"`
	Short   string           `wire:"ext=13,optional,len8"`
	Fixed   string           `wire:"ext=15,optional,fixed=4"`
	CString string           `wire:"ext=17,optional,cstring"`
	Blob    []byte           `wire:"ext=18,optional,len16"`
	List    []Name           `wire:"ext=19,optional,max=3"`
	Moods   []Mood           `wire:"ext=20,optional"`
	Array   [2]int32         `wire:"ext=21,optional"`
	Table   map[string]uint8 `wire:"ext=22,optional"`
	Item    Item             `wire:"ext=23,optional"`
	Entity  *Entity          `wire:"ext=24"`
	Empty   Empty            `wire:"ext=25,optional"`
	None    [0]byte          `wire:"ext=26,optional"`
}

// Required has extensions that a reader insists on, at several depths.
//
//wire:message ClassGrowth 2
type Required struct {
	Seals []Seal
	Count int       `wire:"ext=3"`
	When  time.Time `wire:"ext=1"`
	Loot  Loot      `wire:"ext=4"`
	Inner []Seal    `wire:"ext=5"`
}

// Seal needs its extension only where there is an instance of it.
type Seal struct {
	ID   uint8
	Mark uint8 `wire:"ext=2"`
}

// Squad is the example of growth in docs/wire-formats.md.
//
//wire:message ClassGrowth 3
type Squad struct{ Members []Member }

// Member has gained a field.
type Member struct {
	ID     uint8
	Shield uint8 `wire:"ext=5,optional"`
}

// Realm is the Realm of package released, after every struct in it has grown.
//
//wire:message ClassGrowth 4
type Realm struct {
	Tick    uint32
	Home    Spot
	Corners [2]Spot
	Towns   []Town `wire:"len8"`
	Motto   string
	Season  *uint8 `wire:"ext=1"`

	Ruler   *Citizen        `wire:"ext=2"`
	Markets map[string]Town `wire:"ext=3,optional"`
	Event   Event           `wire:"ext=4,optional"`
	Taxes   uint16          `wire:"ext=200,optional"`
}

// Town has grown within a list.
type Town struct {
	Name     string
	Gate     Spot
	Citizens []Citizen

	Founded time.Time `wire:"ext=10,optional"`
	Roads   [][]Spot  `wire:"ext=11,optional,step=0.5"`
}

// Citizen has grown within a list within a list.
type Citizen struct {
	ID   uint16
	Home Spot

	Title *string `wire:"ext=20,max=20"`
	Pet   *Pet    `wire:"ext=21"`
}

// Spot was one fixed run, and has grown in every place where it is used.
type Spot struct {
	X, Y float32

	Floor int8 `wire:"ext=30,optional"`
}

// Pet came with an extension, and has since grown in turn.
type Pet struct {
	Name string
	Bed  Spot

	Tricks []Member `wire:"ext=1,optional"`
}

// Event is a union whose variants have grown.
//
//wire:union 1=Raid 2=Truce
type Event interface{ isEvent() }

// Raid has extensions of its own and of its elements.
type Raid struct {
	Raiders []Member

	Leader string `wire:"ext=1,optional,max=8"`
	Target *Spot  `wire:"ext=2"`
}

// Truce has nothing but a required extension.
type Truce struct {
	Days uint8 `wire:"ext=1"`
}

func (Raid) isEvent()  {}
func (Truce) isEvent() {}

// Places has grown structs in the places that Realm lacks. A reader must skip values
// of every form to find their lists.
//
//wire:message ClassGrowth 5
type Places struct {
	Table   map[string]Member
	Maybe   *Member
	Holes   []*Member `wire:"len16,be"`
	Grid    [2][]Member
	Never   [0]Seal
	Events  []Event `wire:"len32"`
	Marker  Marker
	Markers [2]Marker
	Generic Tagged[Name]
	Banner  other.Banner
	Limits  Limits
	Packed  []int64 `wire:"len16,zigzag"`
	Bytes   []byte  `wire:"len32,be"`
	When    time.Time
	Member
}

// Marker has no fixed part.
type Marker struct {
	Note  *Name `wire:"ext=6"`
	Empty Empty `wire:"ext=7,optional"`
}

// Tagged has an extension of its type parameter.
type Tagged[T any] struct {
	ID  uint8
	Tag T `wire:"ext=8,optional"`
}

// Hungry has values that take far more memory than bytes.
//
//wire:message ClassGrowth 6
type Hungry struct {
	Cached   []Cached
	Padded   []Padded
	Pointers []*Padded
	Table    map[uint32]Padded
	Meals    []Meal
	Lists    [][][]uint8
	Tables   []map[uint8]uint8
	Shelves  []Shelf
}

// Cached is large in Go alone.
type Cached struct {
	ID    uint8
	Cache [1024]byte `wire:"-"`
}

// Padded is large in every language, and small when its extension is absent.
type Padded struct {
	ID  uint8
	Pad [1024]byte `wire:"ext=1,optional"`
}

// Meal is a union with a large variant.
//
//wire:union 1=Cached
type Meal interface{ isMeal() }

func (Cached) isMeal() {}

// Shelf keeps the memory of its items when it is reused.
type Shelf struct {
	Items []string
	Bytes []byte
	Notes []string `wire:"ext=2,optional"`
	Spare []Cached `wire:"ext=3,optional"`
}
