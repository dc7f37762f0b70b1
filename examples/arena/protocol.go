package main

import "time"

//go:generate go run github.com/gamewire/gamewire/message/wiregen -ts web/generated/messages.ts

// World is everything that moves. It is sent every tick, as changes from what each
// player already has.
//
//wire:snapshot 1 1
type World struct {
	// Tick says when this was, since a slow client is not sent every tick.
	Tick    uint32
	Players []Body
	Bots    []Body
}

// Body is the position of a player or a bot.
type Body struct {
	ID   uint32  `wire:"key,varint"`
	X, Y float32 `wire:"step=0.25"`
}

// Joined is the first message that a player gets.
//
//wire:message 1 2
type Joined struct {
	// ID is that of the player's own Body.
	ID            uint32
	Width, Height float32
	TickLength    time.Duration
}

// Steer is where a player is heading, until the next Steer. A length of 1 is full speed.
//
//wire:message 1 3
type Steer struct {
	X, Y float32
}

// Presence says that a player's page has stopped running, or runs again.
//
//wire:message 1 4
type Presence struct {
	Away bool
}

// Say is a player's line for the chat. It is a call, so that the server can say why it refuses one.
//
//wire:call 2 1 Accepted
type Say struct {
	Text string
}

// Accepted is the reply to a Say.
type Accepted struct{}

// Said passes a line on to everyone.
//
//wire:message 2 2
type Said struct {
	From uint32
	Text string
}
