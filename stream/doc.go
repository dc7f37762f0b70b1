// Package stream turns the partial reads of a TCP connection into whole
// Class/Flag/Size messages, and messages back into bytes.
//
//   - [Serve] is a server's accept loop, with limits that keep one player from
//     hurting another, and an orderly shutdown.
//   - [Conn] is one connection of a server or a client. It reads like a Reader,
//     and sends through a bounded queue that never blocks the game loop.
//   - [Reader] and [Writer] work on any io.Reader and io.Writer.
//   - [Decoder] takes the bytes that an event loop pushes at it.
//   - [Layout], [PacketReader] and [PacketDecoder] do the same for other headers.
//
// Content is limited to 1 MiB, or to 64 KiB for what Serve reads, unless you set
// another limit. An error that is a timeout loses nothing and can be retried. A
// framing error is permanent, because nothing shows where the next message starts.
package stream
