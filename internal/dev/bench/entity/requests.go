package entity

//go:generate go run github.com/gamewire/gamewire/message/wiregen
//go:generate go run github.com/gamewire/gamewire/message/wiregen -type Room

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
//wire:message 1 3
type Cast struct {
	Seq     uint32
	Spell   uint16
	Targets []uint32
}

// List carries a whole scene.
//
//wire:message 1 4
type List struct {
	Tick     uint32
	Entities []Entity
}

// Reply answers any of the requests.
//
//wire:message 1 5
type Reply struct {
	Seq     uint32
	Code    uint8
	X, Y, Z float32
	Note    string
}

// Room has only extension fields.
type Room struct {
	Password [20]byte `wire:"ext=1"`
	Rule     uint8    `wire:"ext=2"`
}
