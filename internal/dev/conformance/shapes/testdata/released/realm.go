// Package released stands for a peer that was built with release 0.1.0, commit
// 948fd18. That release's wiregen wrote realm_wire.go, and the folders here are the parts
// of its runtime that the output needs. Only their import paths were changed.
// Never regenerate or fix them: shipped peers will not change either.
package released

// Realm was declared with no thought of growth.
type Realm struct {
	Tick    uint32
	Home    Spot
	Corners [2]Spot
	Towns   []Town `wire:"len8"`
	Motto   string
	Season  *uint8 `wire:"ext=1"`
}

// Town is a list's element.
type Town struct {
	Name     string
	Gate     Spot
	Citizens []Citizen
}

// Citizen is an element within an element.
type Citizen struct {
	ID   uint16
	Home Spot
}

// Spot is part of fixed runs.
type Spot struct{ X, Y float32 }
