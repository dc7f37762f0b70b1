package main

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs unity/generated/Messages.cs -namespace Hello -ts web/generated/messages.ts

//wire:call 1 1 Welcome
type Login struct {
	Name string `wire:"max=32"`
}

type Welcome struct{ ID uint32 }

//wire:message 1 2
type Move struct{ DX, DY int8 }

//wire:snapshot 1 3
type World struct{ Heroes []Hero }

type Hero struct {
	ID   uint32 `wire:"key"`
	Name string
	X, Y float32 `wire:"step=0.01"`
}
