// Package stream turns the partial reads of a TCP connection into whole
// Class/Flag/Size messages, and messages back into bytes.
//
//   - [Conn] is what a server wants: it reads like a Reader and sends through a
//     bounded queue that never blocks the game loop.
//   - [Reader] and [Writer] work on any io.Reader and io.Writer.
//   - [Decoder] takes the bytes that an event loop pushes at it.
//   - [Layout], [PacketReader] and [PacketDecoder] do the same for other headers.
//
// Content is limited to 1 MiB unless SetMaxSize sets another limit. A read
// timeout loses nothing and can be retried. A framing error is permanent,
// because nothing shows where the next message starts.
package stream
