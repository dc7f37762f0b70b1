// Package talk is the protocol on which stream/peer is timed.
package talk

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Move is a player's input for one tick.
//
//wire:message 1 1
type Move struct {
	Seq          uint32
	X, Y, Z, Yaw float32
	Buttons      uint16
}

// Chat is a line of text for a channel or one player.
//
//wire:message 1 2
type Chat struct {
	Channel  uint8
	To, Text string
}

// Cast aims a spell at some entities.
//
//wire:call 2 1 Reply
type Cast struct {
	Seq     uint32
	Spell   uint16
	Targets []uint32
}

// Reply answers a Cast.
type Reply struct {
	Seq     uint32
	Code    uint8
	X, Y, Z float32
	Note    string
}
