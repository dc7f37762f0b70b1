//go:build !linux

package stream

import "net"

// Only Linux has these ways to look into a socket; see socket_linux.go.

func stateOf(net.Conn) tcpState             { return tcpUnknown }
func hasFailed(net.Conn) bool               { return false }
func wakeWritesEarly(net.Conn)              {}
func newTryWrite(net.Conn) func([]byte) int { return nil }
