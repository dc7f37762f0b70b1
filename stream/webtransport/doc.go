// Package webtransport carries browsers' datagrams for a server of package peer, since a browser
// has no UDP socket.
//
// Set the server's WebDatagrams to a [Listener], and the TypeScript client uses it by itself, beside
// its WebSocket. A player whose browser or network has no WebTransport stays on the WebSocket.
//
// A session may come from a page of any origin. It carries nothing but datagrams, and the server
// drops those that lack the key which it gave a player on the WebSocket.
//
// This package is a module of its own, so that only the games that use it depend on QUIC.
package webtransport
