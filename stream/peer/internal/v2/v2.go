// Package v2 is version 1 with compatible additions.
package v2

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs ../generated/V2.cs -ts ../generated/v2.ts -namespace V2

// Note has gained a field.
//
//wire:message 1 1
type Note struct {
	Text string
	Mood uint8 `wire:"ext=1,optional"`
}

// Score is unchanged.
//
//wire:message 1 2
type Score struct{ Points, Lives int32 }

// Wave is a new message.
//
//wire:message 1 3
type Wave struct{}

// Aim is a new message that may be lost.
//
//wire:message 1 4 unreliable
type Aim struct {
	N       uint32
	Padding string
}

// Echo is unchanged.
//
//wire:call 2 1 Echoed
type Echo struct{ Text string }

// Shout is a new call.
//
//wire:call 2 2 Echoed
type Shout struct{ Text string }

// Echoed answers both calls.
type Echoed struct{ Text string }

// Board is a snapshot.
//
//wire:snapshot 3 1
type Board struct {
	Tick   uint32
	Pieces []Piece
	Ground []byte `wire:"ext=1,optional"` // makes a large world
}

// Piece is an entity on the Board.
type Piece struct {
	ID uint16 `wire:"key"`
	X  int32
}
