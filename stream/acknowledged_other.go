//go:build !linux

package stream

import "net"

// unacknowledged can tell only on Linux.
func unacknowledged(net.Conn) (inFlight, known bool) { return false, false }
