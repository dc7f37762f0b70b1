// Package game declares a small protocol for the examples and tests of typed
// routing and sending.
package game

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Say is a line of chat.
//
//wire:message 3 1
type Say struct {
	Text string `wire:"max=200"`
}

// Path is where a player wants to walk.
//
//wire:message 2 1
type Path struct {
	Points []Point `wire:"step=0.01"`
	Run    bool    `wire:"ext=1,optional"`
}

// Point is a place on the map.
type Point struct {
	X, Y   float32
	Height *int16 `wire:"ext=2"`
}

// Scores has each player's points, by name.
//
//wire:message 3 2
type Scores struct{ ByName map[string]int }
