// Package recipes tests the recipes of docs/recipes.md for a game on stream/peer. Each test file
// starts with its recipe, and this is their protocol.
package recipes

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// World is sent every tick.
//
//wire:snapshot 1 1
type World struct{ Tick uint32 }

// Say is a line of chat.
//
//wire:message 1 2
type Say struct{ Text string }

// Fetch asks for the piece of a file that starts at Offset.
//
//wire:call 2 1 Piece
type Fetch struct {
	Name   string
	Offset uint32
}

// Piece is a part of a file that has Total bytes in all.
type Piece struct {
	Data  []byte
	Total uint32
}

// Question asks the player to decide something.
//
//wire:message 3 1
type Question struct {
	ID   uint32
	Text string
}

// Answer is the player's decision on the Question with that ID.
//
//wire:message 3 2
type Answer struct {
	ID  uint32
	Yes bool
}
