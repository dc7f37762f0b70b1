package main

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// World is a ball that goes to and fro.
//
//wire:snapshot 1 1
type World struct {
	Tick uint32
	Ball uint8 // its column
}
