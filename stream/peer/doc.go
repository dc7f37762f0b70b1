// Package peer connects a server and its clients that share a declared protocol:
// Go types with //wire:message and //wire:call directives, from which wiregen
// generates Go, C# and TypeScript.
//
//   - A [Server] checks each client's version, calls join and leave in pairs, and
//     passes typed messages and calls to handlers.
//   - A [Client] is the other end, for bots, tools and games written in Go.
//   - [Send] and [Broadcast] never block. [Call] waits for a typed reply.
//   - [BroadcastSnapshot] and [BroadcastViews] send the world as changes, to [OnSnapshot].
//   - A [Loop] runs all handlers on the game loop's goroutine, once a tick.
//   - With [Server.ResumeWindow], a player's session outlives a broken socket.
//   - With [Server.Datagrams], a lost packet does not hold up the world.
//
// Both sides know the round-trip time and notice a peer that has vanished. A
// kick, an idle timeout and a shutdown each reach the client with a reason.
//
// The package adds control messages of Class 255 to the stream, so both ends must
// use it. docs/guide.md is the guide, and docs/wire-formats.md has the bytes.
package peer
