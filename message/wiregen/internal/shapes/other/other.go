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
