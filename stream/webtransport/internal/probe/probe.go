// Package probe is the protocol of the test that plays in a browser. Its code is generated on demand.
package probe

//go:generate go run github.com/gamewire/gamewire/message/wiregen -ts web/generated/messages.ts

// World is large enough to take several datagrams, since its Noise is new in each tick.
//
//wire:snapshot 1 1
type World struct {
	Tick  uint32
	Noise []byte
}

// Shot is the server's unreliable message.
//
//wire:message 2 1 unreliable
type Shot struct {
	Tick uint32
	Mark string
}

// Seen is the page's answer to each World.
//
//wire:message 2 2 unreliable
type Seen struct {
	World, Shot, LastInput uint32
	UsesDatagrams          bool
	Mark                   string
}
