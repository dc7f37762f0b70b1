// Package camp declares the snapshot that package inspect's tests describe.
package camp

import _ "embed"

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Schema is the text of this protocol's wire.json.
//
//go:embed wire.json
var Schema string

// World has entities within entities.
//
//wire:snapshot 1 1
type World struct {
	Teams map[uint64]Team
	Flags []Flag
	// Ground never changes. It makes a change much shorter than the whole state.
	Ground string
	Round  uint8 `wire:"ext=5,optional"`
}

// Team is a group of units.
type Team struct{ Units []Unit }

// Unit has a signed key.
type Unit struct {
	ID int8    `wire:"key"`
	X  float32 `wire:"step=0.5"`
}

// Flag has no key, so a list of them is sent as one content.
type Flag struct {
	Up   bool
	Wind uint8 `wire:"ext=3,optional"`
}
