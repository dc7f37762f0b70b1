// Package other declares types that package shapes imports.
package other

// Corners is an array length from another package.
const Corners = 2

// Team is a named number from another package.
type Team uint8

// Vec is a struct from another package.
type Vec struct{ X, Y float32 }

// Badge has a field whose type no other package can name.
type Badge struct {
	Rank  rank
	Title string `wire:"len8"`
}

type rank int16

// Faction is an enum from another package.
type Faction int16

// The factions.
const (
	FactionNone Faction = iota - 1
	FactionRed
	FactionBlue
)

// Banner is a struct from another package that has grown.
type Banner struct {
	Faction Faction
	Colors  []uint32 `wire:"ext=9,optional,be"`
}
