// Package datagram has the parts of package peer's datagram path that know nothing of players: the
// format, its encryption, congestion control, and a server's socket. docs/wire-formats.md gives
// every byte.
package datagram
