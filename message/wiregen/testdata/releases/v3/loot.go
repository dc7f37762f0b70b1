// Package loot is release 3 of the protocol in docs/releases.md.
package loot

//wire:message 1001
type Loot struct {
	Gold    uint64 `wire:"varint"`
	Stamina uint8
	Items   []Item `wire:"max=100"`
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
