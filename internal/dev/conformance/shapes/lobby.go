package shapes

// These are the messages of the lobby example as it was in release 0.1.0, for
// testdata/released.json. Their bytes must never change.

// Password is a room's password, padded with zeros.
type Password [20]byte

// OpenRoom opens a room, and seats its sender as the owner.
//
//wire:message ClassReleased 11
type OpenRoom struct {
	Title    string `wire:"len8"`
	Size     uint8
	Password Password `wire:"ext=1"`
	Rule     uint8    `wire:"ext=2"`
}

// EnterRoom takes a seat in a room.
//
//wire:message ClassReleased 12
type EnterRoom struct {
	RoomID   uint64
	Password Password `wire:"ext=1"`
}

// LeaveRoom gives up the sender's seat.
//
//wire:message ClassReleased 13
type LeaveRoom struct{}

// ListRooms asks for a RoomList.
//
//wire:message ClassReleased 14
type ListRooms struct{}

// Response answers every request.
//
//wire:message ClassReleased 15
type Response struct{ Result Result }

// Entered tells a player that it has a seat.
//
//wire:message ClassReleased 16
type Entered struct{ RoomID, PlayerID uint64 }

// RoomInfo is all that players are told of a room.
//
//wire:message ClassReleased 17
type RoomInfo struct {
	ID      uint64
	Title   string `wire:"len8"`
	Size    uint8
	Rule    uint8
	Members []uint64 `wire:"len8"` // the owner first
}

// RoomList holds the rooms that wait for players, oldest first.
//
//wire:message ClassReleased 18
type RoomList struct{ Rooms []RoomInfo }

// Result says how a request went.
type Result uint8
