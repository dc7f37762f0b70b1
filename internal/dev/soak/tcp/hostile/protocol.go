package main

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// World goes to every player each tick.
//
//wire:snapshot 1 1
type World struct{ Entities []Entity }

// Entity is one thing in the world.
type Entity struct {
	ID   uint32 `wire:"key"`
	Name string
	X, Y float32 `wire:"step=0.01"`
}

// ListRooms is a request of a few bytes whose reply has several kilobytes.
//
//wire:call 2 1 RoomList
type ListRooms struct{}

// RoomList answers ListRooms.
type RoomList struct{ Rooms []Room }

// Room is one line of a RoomList.
type Room struct {
	ID    uint64
	Title string
}

// Save is a slow call, such as one to a database. It is answered after Millis.
//
//wire:call 2 2 Saved
type Save struct{ Millis uint16 }

// Saved answers Save.
type Saved struct{}

// Inventory inflates when it is decoded: an Item that is sent without its
// extension takes one byte on the wire, and a kilobyte in memory.
//
//wire:message 3 1
type Inventory struct{ Items []Item }

// Item is an element of an Inventory.
type Item struct {
	Kind    uint8
	Picture [1024]byte `wire:"ext=1,optional"`
}
