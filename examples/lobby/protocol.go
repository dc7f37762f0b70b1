package main

import (
	"encoding"
	"fmt"

	"github.com/gamewire/gamewire/message"
)

//go:generate go run github.com/gamewire/gamewire/message/wiregen -type OpenRoom,EnterRoom,LeaveRoom,ListRooms,Response,Entered,RoomInfo,RoomList -cs csharp/Messages.cs -namespace LobbyClient

// A message's Class says what it is for.
const (
	classRequest  = 1
	classResponse = 2 // has its request's Flag, and follows the notices that the request caused
	classNotice   = 3
)

// The Flags of requests.
const (
	flagOpen  = 1 // OpenRoom
	flagEnter = 2 // EnterRoom
	flagLeave = 3 // LeaveRoom
	flagList  = 4 // ListRooms
)

// The Flags of notices.
const (
	flagEntered  = 1 // Entered, to whoever enters
	flagRoomInfo = 2 // RoomInfo, to all members when one comes or goes
	flagMatched  = 3 // RoomInfo, to all members of a full room, which then closes
	flagRoomList = 4 // RoomList
)

const (
	maxTitle   = 64
	maxSeats   = 16
	maxRooms   = 256
	maxMessage = 64 << 10 // holds the longest RoomList
)

// Password is a room's password, padded with zeros.
type Password [20]byte

// OpenRoom opens a room, and seats its sender as the owner.
type OpenRoom struct {
	Title    string `wire:"len8"`
	Size     uint8
	Password Password `wire:"ext=1"`
	Rule     uint8    `wire:"ext=2"`
}

// EnterRoom takes a seat in a room.
type EnterRoom struct {
	RoomID   uint64
	Password Password `wire:"ext=1"`
}

// LeaveRoom gives up the sender's seat.
type LeaveRoom struct{}

// ListRooms asks for a RoomList.
type ListRooms struct{}

// Response answers every request.
type Response struct{ Result Result }

// Entered tells a player that it has a seat.
type Entered struct{ RoomID, PlayerID uint64 }

// RoomInfo is all that players are told of a room.
type RoomInfo struct {
	ID      uint64
	Title   string `wire:"len8"`
	Size    uint8
	Rule    uint8
	Members []uint64 `wire:"len8"` // the owner first
}

// RoomList holds the rooms that wait for players, oldest first.
type RoomList struct{ Rooms []RoomInfo }

// Result says how a request went.
type Result uint8

// The results, as they are numbered on the wire.
const (
	OK Result = iota
	UnknownRequest
	BadRequest
	MissingField
	BadTitle
	BadSize
	TooManyRooms
	AlreadySeated
	NotSeated
	NoSuchRoom
	WrongPassword
)

var resultNames = [...]string{
	"ok", "unknown request", "bad request", "missing field", "bad title", "bad size",
	"too many rooms", "already seated", "not seated", "no such room", "wrong password",
}

// String returns the result in words.
func (r Result) String() string {
	if int(r) < len(resultNames) {
		return resultNames[r]
	}
	return fmt.Sprintf("result %d", uint8(r))
}

func encode(class, flag uint8, body encoding.BinaryMarshaler) (message.Message, error) {
	content, err := body.MarshalBinary()
	return message.Message{Class: class, Flag: flag, Content: content}, err
}
