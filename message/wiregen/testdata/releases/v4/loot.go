// Package loot is release 4 of the protocol in docs/releases.md.
package loot

//wire:message 1001
//wire:was Loot
type Reward struct {
	Gold  uint64 `wire:"varint"`
	_     uint8  `wire:"was=Stamina"`
	Items []Item `wire:"max=100"`
}

type Item struct {
	Kind  Kind
	Count uint8
	Rare  bool `wire:"ext=1,optional"`
}

type Kind uint8

const (
	KindSword Kind = iota
	_
	//wire:was KindPotion
	KindElixir
	KindBag
)
