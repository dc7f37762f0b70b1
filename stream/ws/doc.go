// Package ws carries a byte stream over WebSocket, so that browser players reach
// the same handler as TCP players. A [Listener] is an http.Handler for the web
// server and a net.Listener for stream.Serve. [NewHTTPServer] makes a web server
// that has limits, and [Dial] connects a Go client.
//
// The stream is the content of the binary messages, one after another. Their
// boundaries mean nothing, so a client must reassemble as it would on TCP. A text
// message ends the connection with close code 1003. Compression is never agreed.
//
// The connections behave as TLS connections do:
//
//   - A read that passes its deadline can be retried. A write that does cannot.
//   - Read returns io.EOF when the peer closes with code 1000, 1001 or none. Any
//     other code is an error, which websocket.CloseStatus can read.
//   - CloseWrite and Close send code 1000.
//
// Unlike TLS, WebSocket has no half-close: once Read has met the peer's close
// frame, writes fail with syscall.EPIPE.
//
// Pings are answered while the connection is being read. Pings, pongs and empty
// frames do not keep an idle connection alive, and over time at most 100 are read
// a second.
//
// Frame headers count against stream.Config.ReadRate. The upgrade needs HTTP/1.1.
//
// This is the only package of the library that needs another module,
// github.com/coder/websocket.
package ws
