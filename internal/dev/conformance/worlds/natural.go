package worlds

// These worlds are written as a game would first write them, to measure what patches save.

// ByUnion has entities whose kind is a union.
//
//wire:snapshot 4 1
type ByUnion struct {
	Tick   uint32
	Actors []UnionActor
}

// UnionActor is the entity of ByUnion.
type UnionActor struct {
	ID   uint32 `wire:"key"`
	Role Role
}

// Role is what an actor is.
//
//wire:union 1=Knight 2=Beast 3=Trader 4=Chest
type Role interface{ role() }

// Creature is what every role has.
type Creature struct {
	Name      string
	At        Vec
	Health    uint16
	Equipment [6]uint32
}

// The roles.
type (
	Knight struct{ Creature }
	Beast  struct{ Creature }
	Trader struct{ Creature }
	Chest  struct{ Creature }
)

func (Creature) role() {}

// ByPointers has the data of ByUnion behind pointers, where it is words and so is predicted.
//
//wire:snapshot 4 2
type ByPointers struct {
	Tick   uint32
	Actors []PointerActor
}

// PointerActor is the entity of ByPointers. One of its pointers is set.
type PointerActor struct {
	ID                           uint32 `wire:"key"`
	Knight, Beast, Trader, Chest *Creature
}

// ByName has a map whose keys are strings.
//
//wire:snapshot 4 3
type ByName struct {
	Tick    uint32
	Players map[string]Creature
}
