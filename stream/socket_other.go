//go:build !linux

package stream

import "net"

// unacknowledged can tell only on Linux.
func unacknowledged(net.Conn) (inFlight, known bool) { return false, false }

// newTryWrite has a way to write without blocking only on Linux.
func newTryWrite(net.Conn) func([]byte) int { return nil }
