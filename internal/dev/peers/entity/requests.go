package entity

//go:generate go run github.com/gamewire/gamewire/message/wiregen -type Move,Chat,Cast,Reply,Room

// Move is a player's input for one tick.
type Move struct {
	Seq          uint32
	X, Y, Z, Yaw float32
	Buttons      uint16
}

// Chat is a line of text for a channel or one player.
type Chat struct {
	Channel  uint8
	To, Text string
}

// Cast aims a spell at some entities.
type Cast struct {
	Seq     uint32
	Spell   uint16
	Targets []uint32
}

// Reply answers any of the requests.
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
