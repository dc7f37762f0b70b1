package peer_test

import (
	"fmt"

	"github.com/gamewire/gamewire/stream/peer"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// A server greets each player in the best way that the player's version understands.
func ExampleHas() {
	greet := func(player *peer.Conn) error {
		switch {
		case peer.HasExactly[v2.Note](player):
			return peer.Send(player, v2.Note{Text: "hello", Mood: 7})
		case peer.Has[v2.Wave](player):
			return peer.Send(player, v2.Wave{})
		}
		return peer.Send(player, v2.Note{Text: "hello, and please update"})
	}

	player := new(peer.Conn) // a zero Conn has the server's own version
	fmt.Println(peer.HasExactly[v2.Note](player), greet(player))
	// Output: true <nil>
}
