package main

import "github.com/gamewire/gamewire/stream/peer"

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs csharp/generated/Messages.cs -namespace LobbyClient -ts typescript/generated/messages.ts

const (
	maxTitle = 64
	maxSeats = 16
	maxRooms = 256
)

// Password is a room's password, padded with zeros.
type Password [20]byte

// OpenRoom opens a room, and seats its sender as the owner.
//
//wire:call 1 1 Entered
type OpenRoom struct {
	Title    string `wire:"len8"`
	Size     uint8
	Password Password `wire:"ext=1"`
	Rule     uint8    `wire:"ext=2"`
}

// EnterRoom takes a seat in a room.
//
//wire:call 1 2 Entered
type EnterRoom struct {
	RoomID   uint64
	Password Password `wire:"ext=1"`
}

// Entered tells a player that it has a seat. It follows the RoomInfo that shows this.
type Entered struct{ RoomID, PlayerID uint64 }

// LeaveRoom gives up the sender's seat.
//
//wire:call 1 3 Left
type LeaveRoom struct{}

// Left answers LeaveRoom.
type Left struct{}

// ListRooms asks which rooms there are.
//
//wire:call 1 4 RoomList
type ListRooms struct{}

// RoomList holds the rooms that wait for players, oldest first.
type RoomList struct{ Rooms []RoomInfo }

// RoomInfo is all that players are told of a room. Its members get one whenever a
// player comes or goes.
//
//wire:message 3 2
type RoomInfo struct {
	ID      uint64
	Title   string `wire:"len8"`
	Size    uint8
	Rule    uint8
	Members []uint64 `wire:"len8"` // the owner first
}

// Matched goes to all members of a full room, which then closes.
//
//wire:message 3 3
type Matched struct{ Room RoomInfo }

// The reasons for which a call is refused.
const (
	errBadTitle      peer.Refusal = "bad title"
	errBadSize       peer.Refusal = "bad size"
	errTooManyRooms  peer.Refusal = "too many rooms"
	errAlreadySeated peer.Refusal = "already seated"
	errNotSeated     peer.Refusal = "not seated"
	errNoSuchRoom    peer.Refusal = "no such room"
	errWrongPassword peer.Refusal = "wrong password"
)
