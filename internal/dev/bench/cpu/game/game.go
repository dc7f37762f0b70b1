// Package game is the game that the benchmark's servers play. colyseus/server.ts has the same rules.
package game

//go:generate go run github.com/gamewire/gamewire/message/wiregen

import "time"

// The game's rules.
const (
	TickRate        = 30
	Tick            = time.Second / TickRate
	PlayersInARoom  = 50
	EntitiesInARoom = 100

	side  = 1024 // of the square world, which wraps around
	sight = 256  // a view reaches this far along each axis, and so holds a quarter of the world
)

// Input is the velocity that a player wants for its entity.
//
//wire:message 1 1 unreliable
type Input struct{ DX, DY int8 }

// World is what a player is sent.
//
//wire:snapshot 2 1
type World struct{ Entities []Entity }

// Entity is a thing that moves.
type Entity struct {
	ID   uint16 `wire:"key"`
	X, Y int16
}

// Room is one world. The first entities are the players', and the others keep their course.
type Room struct {
	World      World
	Velocities [EntitiesInARoom]Input
}

// NewRoom returns a room whose entities are spread over the world.
func NewRoom() *Room {
	r := new(Room)
	for i := range EntitiesInARoom {
		r.World.Entities = append(r.World.Entities, Entity{ID: uint16(i), X: int16(i * 397 % side), Y: int16(i * i * 61 % side)})
		r.Velocities[i] = Input{DX: int8(i%4 + 1), DY: int8(i%7 - 3)}
	}
	return r
}

// Step moves every entity.
func (r *Room) Step() {
	for i, velocity := range r.Velocities {
		e := &r.World.Entities[i]
		e.X = (e.X + int16(velocity.DX)) & (side - 1)
		e.Y = (e.Y + int16(velocity.DY)) & (side - 1)
	}
}

// See sets view to the entities near the player in a seat.
func (r *Room) See(seat int, view *World) {
	own := r.World.Entities[seat]
	view.Entities = view.Entities[:0]
	for _, e := range r.World.Entities {
		if isNear(e.X, own.X) && isNear(e.Y, own.Y) {
			view.Entities = append(view.Entities, e)
		}
	}
}

func isNear(a, b int16) bool { return (a-b+sight)&(side-1) < 2*sight }
