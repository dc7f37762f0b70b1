package main

import "time"

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs unity/generated/Messages.cs -namespace Rpg -ts web/generated/messages.ts

// Walk sets the direction in which the sender's hero moves.
//
//wire:message 1 1
type Walk struct{ DX, DY int8 }

// Say is a line of chat. The server fills in From.
//
//wire:message 1 2
type Say struct {
	From string `wire:"max=32"`
	Text string `wire:"max=200"`
}

// BuyPotion spends gold, so it must happen exactly once.
//
//wire:call 2 1 Purse
type BuyPotion struct{}

// Purse is what a hero owns.
type Purse struct{ Gold, Potions uint32 }

// Closing warns the players of a deploy.
//
//wire:message 3 1
type Closing struct{ In time.Duration }

// World is what every player sees.
//
//wire:snapshot 4 1
type World struct{ Heroes []Hero }

// Hero is a player's character.
type Hero struct {
	ID   uint32 `wire:"key"`
	Name string
	X, Y int32
	Away bool // the player is reconnecting
}
