// Package shooter is a top-down shooter at 30 ticks a second: its protocol, and a simulation.
package shooter

//go:generate go run github.com/gamewire/gamewire/message/wiregen

// Command is one tick of input.
type Command struct {
	DX, DY int8
	Aim    uint8
	Fire   bool
}

// Inputs has the commands up to Seq that the server has not confirmed, so losing one costs nothing.
//
//wire:message 1 1 unreliable
type Inputs struct {
	Seq      uint32    `wire:"varint"`
	ViewTick uint32    `wire:"varint"`
	Commands []Command `wire:"max=8"`
}

// Kill is sent to everyone when a player dies.
//
//wire:message 1 2
type Kill struct {
	Tick           uint32 `wire:"varint"`
	Killer, Victim uint8
}

// Chat is a line that a player has typed.
//
//wire:message 1 3
type Chat struct {
	Text string `wire:"max=120"`
}

// World is all that a player sees.
//
//wire:snapshot 2 1
type World struct {
	Tick    uint32
	Players []Player
	Bullets []Bullet
	Pickups []Pickup
}

// Player is a position in metres, with an aim in 256ths of a turn.
type Player struct {
	ID      uint8   `wire:"key"`
	X, Y    float32 `wire:"step=0.02"`
	Aim, HP uint8
	Score   uint16
}

// Bullet never changes: clients work out its flight from where and when it was fired.
type Bullet struct {
	ID         uint32  `wire:"key,varint"`
	Born       uint32  `wire:"varint"`
	X, Y       float32 `wire:"step=0.02"`
	Aim, Owner uint8
}

// Pickup lies still until a player takes it.
type Pickup struct {
	ID   uint16  `wire:"key"`
	X, Y float32 `wire:"step=0.1"`
	Kind uint8
}
