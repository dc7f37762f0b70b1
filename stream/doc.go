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
// Content is limited to 1 MiB, or to 64 KiB for what Serve reads, unless you set another
// limit. A read that times out loses nothing and can be retried. A framing error is
// permanent, because there is no way to find where the next message starts. A source
// that returns no bytes and no error 100 times in a row gives io.ErrNoProgress.
//
// An idle Reader, Decoder, Writer or Conn holds under 1 KiB and no goroutine. One that
// waits inside a message holds a buffer of at most 64 KiB, or eight times what has
// arrived of that message if that is more. The buffers come from a pool that all
// connections share, so a borrowed message that is kept too long may come to show
// another player's bytes.
package stream
