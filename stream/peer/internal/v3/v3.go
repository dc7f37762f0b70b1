// Package v3 is version 1 with a change that breaks it.
package v3

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs ../generated/V3.cs -ts ../generated/v3.ts -namespace V3

// Note goes both ways.
//
//wire:message 1 1
type Note struct{ Text string }

// Score has its fields swapped.
//
//wire:message 1 2
type Score struct{ Lives, Points int32 }

// Echo is a call. Its text tells the server what to do.
//
//wire:call 2 1 Echoed
type Echo struct{ Text string }

// Echoed answers Echo.
type Echoed struct{ Text string }
