// Package forms declares the same data in several forms, to show what a tree, a patch and a datagram cost.
package forms

//go:generate go run github.com/gamewire/gamewire/message/wiregen -ts ../generated/forms.ts

// Parcel is bytes that travel on the stream.
//
//wire:message 1 1
type Parcel struct{ Data []byte }

// Postcard is a Parcel that may travel in a datagram.
//
//wire:message 1 2 unreliable
type Postcard struct{ Data []byte }

// Tree is a node and those below it.
//
//wire:message 2 1
type Tree struct {
	Node     Node
	Children []Tree
}

// Flat has a tree's nodes in a list.
//
//wire:message 2 2
type Flat struct{ Nodes []Node }

// Node is a step of a behavior tree.
type Node struct {
	ID     uint32
	Weight float32
	Label  string
}

// ByUnion has creatures in a union, which a snapshot treats as bytes.
//
//wire:snapshot 3 1
type ByUnion struct{ Actors []UnionActor }

// UnionActor is the entity of ByUnion.
type UnionActor struct {
	ID   uint32 `wire:"key"`
	Role Role
}

// ByName has creatures in a map with string keys, which a snapshot treats as bytes.
//
//wire:snapshot 3 2
type ByName struct{ Players map[string]Creature }

// ByPointers has creatures behind pointers, where a snapshot predicts their numbers.
//
//wire:snapshot 3 3
type ByPointers struct{ Actors []PointerActor }

// PointerActor is the entity of ByPointers. One of its pointers is set.
type PointerActor struct {
	ID            uint32 `wire:"key"`
	Knight, Beast *Creature
}

// Role is what an actor is.
//
//wire:union 1=Knight 2=Beast
type Role interface{ role() }

// The roles.
type (
	Knight struct{ Creature }
	Beast  struct{ Creature }
)

// Creature is what every role has.
type Creature struct {
	Status    string
	X, Y      float32 `wire:"step=0.0625"`
	Health    uint16
	Equipment [6]uint32
}

func (Creature) role() {}
