package main

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Numbered carries one message of a sequence, and the server sends it back.
//
//wire:message 1 1
type Numbered struct {
	Class, Flag uint8
	Content     []byte
}

// KickMe asks the server to kick its sender.
//
//wire:message 1 2
type KickMe struct{}

// Count asks how many of the caller's messages the server has checked.
//
//wire:call 2 1 Counted
type Count struct{}

// Counted answers Count.
type Counted struct{ Messages uint32 }
