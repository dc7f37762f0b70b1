// Package v1 is the first version of the protocol that package peer's tests speak.
package v1

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs ../generated/V1.cs -ts ../generated/v1.ts -namespace V1

// Note goes both ways. Version 2 lifts its limit.
//
//wire:message 1 1
type Note struct {
	Text string `wire:"max=100000000"`
}

// Score is the message that version 3 changes.
//
//wire:message 1 2
type Score struct{ Points, Lives int32 }

// Echo is a call. Its text tells the server what to do.
//
//wire:call 2 1 Echoed
type Echo struct{ Text string }

// Echoed answers Echo.
type Echoed struct{ Text string }
