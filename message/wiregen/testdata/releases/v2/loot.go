// Package loot is release 2 of the protocol in docs/releases.md.
package loot

//wire:message 1001
type Loot struct {
	Gold    uint16 `wire:"varint"`
	Stamina uint8
	Items   []Item `wire:"max=20"`
}

type Item struct {
	Kind  Kind
	Count uint8
	Rare  bool `wire:"ext=1,optional"`
}

type Kind uint8

const (
	KindSword Kind = iota
	KindScroll
	KindPotion
	KindBag
)
