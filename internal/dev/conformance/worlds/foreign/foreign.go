// Package foreign declares types that package worlds uses but cannot name.
package foreign

// Sealed has fields whose types no other package can name.
type Sealed struct {
	Notes []note
	Seals []seal
	ByID  map[level]*seal
}

type level int8

type note struct{ Level level }

type seal struct {
	ID    level `wire:"key"`
	Notes []note
}
