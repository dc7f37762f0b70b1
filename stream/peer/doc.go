// Package peer connects a server and its clients that share a declared protocol:
// Go types with //wire:message, //wire:call and //wire:snapshot directives, from
// which wiregen generates Go, C# and TypeScript.
//
//   - A [Server] checks each client's version, calls join and leave in pairs, and
//     passes typed messages and calls to handlers.
//   - A [Client] is the other end, for bots, tools and games written in Go.
//   - [Send] and [Broadcast] never block. [Call] waits for a typed reply.
//   - [BroadcastSnapshot] and [BroadcastViews] send the world as changes, to [OnSnapshot].
//   - A [Loop] runs all handlers on the game loop's goroutine, once a tick.
//   - With [Server.ResumeWindow], a player's session outlives a broken socket.
//   - With [Server.Datagrams], a lost packet does not hold up the world.
//   - [Conn.Credentials] and [Server.Enter] log a player in, and [Server.Retire] lets the
//     players finish before a deploy.
//   - [Has] tells which messages an older client knows.
//   - [Server.Watch] meters and limits traffic, and a [MemoryListener] tests handlers.
//
// Both sides know the round-trip time and notice a peer that has vanished. A
// kick, an idle timeout and a shutdown each reach the client with a reason.
//
// The package adds control messages of Class 255 to the stream, so both ends must
// use it. docs/guide.md is the guide, and docs/wire-formats.md has the bytes.
package peer
