// Package gamewire is the overview of a wire-protocol codec library for game
// servers and their tools. It has no code; import the packages below it.
//
//   - [github.com/gamewire/gamewire/stream] turns partial TCP reads into
//     Class/Flag/Size messages, or packets under your own header, and sends
//     through a queue that no slow peer can block. Its Serve is a server's accept
//     loop, with limits that are safe by default.
//   - [github.com/gamewire/gamewire/stream/peer] connects a server and clients
//     that share a declared protocol, with typed handlers, calls and keep-alive.
//   - [github.com/gamewire/gamewire/stream/ws] lets the same server take
//     WebSocket players.
//   - [github.com/gamewire/gamewire/message] reads and writes the values in a
//     message as a C# or Unity client does, routes messages, and has the errors.
//   - [github.com/gamewire/gamewire/message/wiregen] writes Go, C# and
//     TypeScript codecs from Go types.
//   - [github.com/gamewire/gamewire/message/snapshot] sends a world's state as
//     changes from what each player has.
//   - [github.com/gamewire/gamewire/frame] is the byte-typed UDP protocol, and
//     [github.com/gamewire/gamewire/frame/session] its server and client.
//   - [github.com/gamewire/gamewire/batch] is the packet of many messages
//     under one UID and CID.
//
// # What every package promises
//
// What a call returns is yours to keep, unless you asked to borrow it by name
// (View, Views, ParseView) or got it in a callback.
//
// No input panics, and memory follows the bytes received, never a length that a
// peer merely declares. Nothing is cut to fit a field.
//
// An error about bytes says what, where and how much. It matches
// message.ErrTruncated, ErrMalformed, ErrTooLarge or ErrMissing, and never quotes
// content.
//
// There is no encryption, authentication or reliable UDP here. Bring a transport
// that has them.
package gamewire
