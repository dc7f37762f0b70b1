package session

import (
	"fmt"
	"net"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// Player is one session of one player. Players are comparable, and make good map
// keys: two that held the same ID and name at different times are not equal.
type Player struct {
	ID   frame.ID
	Name string // as the peer sent it: not unique, and not safe to print unquoted

	serial uint64
}

// String gives the ID and quotes the name, as in `player 3 "tank"`.
func (p Player) String() string { return fmt.Sprintf("player %d %q", p.ID, p.Name) }

// Event is a received frame, or a change in the roster.
//
// Every Joined is followed by one Left for the same Player, and neither is ever
// dropped. On a server, all of that player's frames come between the two, and
// may be overtaken by other players' events: see [Config.FairShare].
type Event struct {
	Kind   Kind
	Reason Reason // why, if Kind is Left

	// Player is who joined, left or sent the frame. On a client, the server's own
	// frames have the ID frame.System, and text from a player who is not yet in
	// the roster has an empty Name.
	Player Player

	// Frame is a frame.Data, a frame.Text or a frame.Raw, if Kind is Received.
	Frame frame.Frame

	// Addr is the player's address on a server, and the server's on a client.
	// Events share it, so do not change it.
	Addr net.Addr

	// Time is when the datagram was read or the session ended.
	Time time.Time
}

// Kind says what an [Event] reports.
type Kind uint8

// The kinds of [Event].
const (
	Received Kind = iota + 1
	Joined
	Left
)

// String returns "received", "joined" or "left".
func (k Kind) String() string { return nameOf(k, "received", "joined", "left") }

// Reason says why a player left.
type Reason uint8

// The reasons for leaving.
const (
	LoggedOut Reason = iota + 1 // the player said so
	TimedOut                    // it left too many probes unanswered
	Replaced                    // its address logged in under another name
	Kicked                      // the server called Kick
	Closed                      // the Server or the Client that reports it has stopped
	Unlisted                    // on a client: it left, but the notice never arrived
)

// String returns the reason in lower-case words, such as "timed out".
func (r Reason) String() string {
	// These words are part of the protocol: see departure.
	return nameOf(r, "logged out", "timed out", "replaced", "kicked", "closed", "unlisted")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if value == 0 || int(value) > len(names) {
		return fmt.Sprint(uint8(value))
	}
	return names[value-1]
}
