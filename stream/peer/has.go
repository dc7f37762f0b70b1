package peer

import (
	"errors"
	"log/slog"

	"github.com/gamewire/gamewire/message"
)

// Has reports whether the player's version of the protocol has the message, call or
// snapshot M. A game that replaces a message can use it to send each player the one that
// it knows. It is false for a type of another protocol, and true for a zero Conn.
func Has[M message.Declared](c *Conn) bool {
	route, ours := routeOn[M](c)
	return ours && c.theirVersion.Has(route.Class, route.Flag)
}

// HasExactly is like [Has], but also requires that the player declares M as the server does,
// down to each extension, variant, constant, width and limit within it or its reply. Such a
// player sees all that the server sends. A renamed constant or variant counts as a difference.
func HasExactly[M message.Declared](c *Conn) bool {
	route, ours := routeOn[M](c)
	return ours && c.theirVersion.HasExactly(route.Class, route.Flag)
}

// routeOn returns M's route, and reports whether M is of c's protocol.
func routeOn[M message.Declared](c *Conn) (route message.Route, ours bool) {
	var zero M
	return zero.WireRoute(), c.protocol == nil || isOfProtocol(c.protocol, zero)
}

// rejectContent deals with a player's message that could not be decoded. A player whose version
// has a wider varint or a higher max may send a value that ours cannot hold, which costs only
// that message. Anything else ends the connection.
func (c *Conn) rejectContent(route message.Route, err error) {
	if !errors.Is(err, message.ErrTooLarge) || c.theirVersion.HasExactly(route.Class, route.Flag) {
		c.rejectBytes(err)
		return
	}
	c.skipped.Add(1)
	if !c.loggedUnfit.Swap(true) {
		c.log(slog.LevelWarn, "peer: skipped a message of another version, with a value that this one cannot hold", "error", err.Error())
	}
}
