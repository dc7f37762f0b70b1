package main

import (
	"fmt"
	"testing"
)

func TestRefusedSnapshots(t *testing.T) {
	// Each struct doubles the values of the next.
	doubling := "package p\n//wire:snapshot 1 1\ntype M struct{ F S0 }\ntype S14 struct{}\n"
	for i := range 14 {
		doubling += fmt.Sprintf("type S%d struct{ A, B S%d }\n", i, i+1)
	}
	refused(t, files{"p.go": doubling}, "", "p.go:3: M: a snapshot has a column for each value", "move some into a slice or a map")

	refused(t, files{"p.go": `package p
//wire:snapshot 1 1
type M struct{ All []Both }
type Both struct{ A; B }
type A struct{ ID uint8 'wire:"key"' }
type B struct{ ID uint8 'wire:"key"' }
`}, "", "Both.B: A is already the key")
}
