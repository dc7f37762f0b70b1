// Package session runs the UDP login and keep-alive protocol over any
// [net.PacketConn]: a [Server] of up to 128 players, and a [Client].
//
// Each side reads its socket in the background. Logins, probes, chat and the
// roster are dealt with there, so they go on however slow the application is.
// What the application must see waits in a bounded queue of [Event] values: take
// them one by one with Receive, or once a game tick with Drain. Events are the
// caller's to keep, and every method is safe from any goroutine.
//
// No player can crowd out another: each has a budget for what it makes the
// server send, and a fair share of the queue. See [Config] for the limits, and
// [Hooks] to refuse a login or veto a text.
//
// Frames may be lost, repeated or reordered, as any datagram may. They carry no secret
// and are not encrypted, so a source address is the only identity there is: whoever can
// forge a player's address can act as that player. On the open internet, pass a conn
// that authenticates its peers. A player whose address changes must log in again.
//
// A client that restarts on the same port under the same name continues its session, and
// the server gets no event. So do not send a player's state on [Joined]. Let the client
// ask for it, and repeat the request until the state arrives, which also covers loss.
//
// Both sides enlarge their socket's buffers, and never shrink them: to 4 MiB for
// receiving, and 128 KiB for sending. Linux silently caps the first at
// net.core.rmem_max, often 212,992 bytes. Raise that to 4194304 on a busy server,
// because datagrams that the system drops do not show in [Stats].
//
// A Server or Client stops with the conn's error after 100 failed reads in a row, not
// counting ICMP reports. On a conn that is not UDP, a write that takes over 100 ms fails
// and is counted in [Stats.WriteErrors].
package session

import "errors"

// Match these errors with [errors.Is]. After Close, methods return [net.ErrClosed].
var (
	// ErrRefused means that the server refused a login.
	ErrRefused = errors.New("session: the server refused the login")

	// ErrTimeout means that the server did not answer, or has stopped answering.
	ErrTimeout = errors.New("session: the server does not answer")

	// ErrDropped means that the server has ended the client's session.
	ErrDropped = errors.New("session: the server ended the session")

	// ErrGone, from [Server.Send] or [Server.Kick], means that the player has
	// left, though another may now have its ID.
	ErrGone = errors.New("session: the player has left")
)
