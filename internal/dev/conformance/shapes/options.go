package shapes

import (
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
)

// Integers has an integer of each type, for an option to reach into.
type Integers struct {
	Int8   int8
	Uint8  uint8
	Int16  int16
	Uint16 uint16
	Int32  int32
	Uint32 uint32
	Int64  int64
	Uint64 uint64
	Int    int
	Uint   uint
	Tilt   Tilt
	When   time.Time
	Wait   time.Duration
}

// Varints has every integer as a varint.
//
//wire:message ClassOptions 1
type Varints struct {
	All  Integers `wire:"varint"`
	List []int16  `wire:"varint"`
}

// Zigzags has every integer under zigzag.
//
//wire:message ClassOptions 2
type Zigzags struct {
	All  Integers `wire:"zigzag"`
	Pair [2]int8  `wire:"zigzag"`
}

// BigEndian has every number and count in big-endian order.
//
//wire:message ClassOptions 3
type BigEndian struct {
	All     Integers           `wire:"be"`
	Float32 float32            `wire:"be"`
	Float64 float64            `wire:"be"`
	Path    []other.Vec        `wire:"be"`
	Color   [3]uint16          `wire:"be"`
	Text    string             `wire:"len16,be"`
	Bytes   []byte             `wire:"be,len32"`
	Ports   []Port             `wire:"len16,be"`
	Table   map[int32]uint16   `wire:"len32,be"`
	Small   []uint32           `wire:"len8,be"`
	Maybe   *map[string]uint64 `wire:"be"`
}

// Steps has floats as multiples of steps that binary can and cannot hold.
//
//wire:message ClassOptions 4
type Steps struct {
	Float32 float32           `wire:"step=0.01"`
	Float64 float64           `wire:"step=0.01"`
	Exact   float64           `wire:"step=0.25"`
	Coarse  Ratio             `wire:"step=10"`
	Fine    float64           `wire:"step=1e-9"`
	Pos     other.Vec         `wire:"step=0.1"`
	Path    []other.Vec       `wire:"step=0.5"`
	Maybe   *float32          `wire:"step=0.1"`
	Table   map[uint8]float64 `wire:"step=0.3"`
}

// Reach uses one struct under several options.
//
//wire:message ClassOptions 5
type Reach struct {
	Plain  Mixed
	Packed []Mixed         `wire:"zigzag,step=0.5"`
	Turned *Mixed          `wire:"be"`
	Keyed  map[int32]Mixed `wire:"varint"`
	Both   []uint32        `wire:"len16,be,varint"`
}

// Mixed has fields that an option from outside changes, and fields that it must not.
type Mixed struct {
	Int   int16
	Float float32
	Pair  [2]uint16
	Text  string `wire:"len16"`
	Teams []other.Team

	OwnVarint int32   `wire:"varint"`
	OwnOrder  uint16  `wire:"be"`
	OwnStep   float64 `wire:"step=0.25"`
	Bool      bool
	Bytes     []byte
	Digest    [2]byte
	Item      Item
	Added     int32 `wire:"ext=1,optional"`
}

// Limits has the max and cstring options.
//
//wire:message ClassOptions 6
type Limits struct {
	Text     string          `wire:"max=5"`
	Short    Name            `wire:"len8,max=3"`
	Bytes    []byte          `wire:"max=130"`
	List     []uint16        `wire:"max=2,len32"`
	Words    []string        `wire:"max=3"`
	Table    map[uint8]uint8 `wire:"max=2"`
	Small    map[uint16]bool `wire:"len8"`
	Maybe    *string         `wire:"max=1"`
	CString  string          `wire:"cstring"`
	CLimited Name            `wire:"cstring,max=4"`
	CMaybe   *string         `wire:"cstring"`
	Fixed    *string         `wire:"fixed=3"`
}

// Handshake is the first packet of Minecraft's protocol.
//
//wire:message ClassOthers 1
type Handshake struct {
	PacketID int32  `wire:"varint"`
	Version  int32  `wire:"varint"`
	Address  string `wire:"max=255"`
	Port     uint16 `wire:"be"`
	Next     int32  `wire:"varint"`
}

// RCON is a packet of the Source remote console, after its size.
//
//wire:message ClassOthers 2
type RCON struct {
	ID, Type int32
	Body     string `wire:"cstring"`
	End      string `wire:"cstring"`
}
