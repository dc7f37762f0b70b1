package shapes

import "time"

// The rows of testdata/declared.json name the messages in this file, and also Squad,
// Required, Handshake and RCON. So the bytes of these must never change.

// Clock has the numbers that Go holds in types of its own.
//
//wire:message ClassOthers 10
type Clock struct {
	Int  int
	Uint uint
	Wait time.Duration
	When time.Time
}

// Choices has pointers and maps.
//
//wire:message ClassOthers 11
type Choices struct {
	Maybe *uint16
	Flags map[int8]bool
	Words map[string]uint8
}

// Holder has a union and a value after it.
//
//wire:message ClassOthers 12
type Holder struct {
	Event Event
	After uint8
}

// Packed has each tag option.
//
//wire:message ClassOthers 13
type Packed struct {
	Narrow   int8     `wire:"varint"`
	Unsigned uint16   `wire:"varint"`
	Signed   int16    `wire:"zigzag"`
	Ports    []uint16 `wire:"len16,be,max=2"`
	Yaw      float32  `wire:"step=0.25"`
	Name     string   `wire:"cstring,max=4"`
}

// Army has a list of extensions within an extension's values.
//
//wire:message ClassOthers 14
type Army struct {
	Leader  Member
	Reserve []Member `wire:"ext=2,optional"`
	Marker  Marker
	Size    int `wire:"ext=9,optional"`
}

// Values has a field for each type in testdata/values.json, under that type's name.
//
//wire:message ClassOthers 15
type Values struct {
	Bool      *bool
	Uint8     *uint8
	Int8      *int8
	Uint16    *uint16
	Int16     *int16
	Uint32    *uint32
	Int32     *int32
	Uint64    *uint64
	Int64     *int64
	Float32   *float32
	Float64   *float64
	Uvarint32 *uint32 `wire:"varint"`
	Uvarint64 *uint64 `wire:"varint"`
	String    *string
	String8   *string  `wire:"len8"`
	String16  *string  `wire:"len16"`
	String32  *string  `wire:"len32"`
	Uint16BE  *uint16  `wire:"be"`
	Uint32BE  *uint32  `wire:"be"`
	Uint64BE  *uint64  `wire:"be"`
	Bytes16BE *[]byte  `wire:"len16,be"`
	Bytes32BE *[]byte  `wire:"len32,be"`
	Zigzag32  *int32   `wire:"zigzag"`
	Zigzag64  *int64   `wire:"zigzag"`
	Step      *float64 `wire:"step=0.01"`
	CString   *string  `wire:"cstring"`
	Time      *time.Time
}
