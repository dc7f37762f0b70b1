package stream

import (
	"net"
	"syscall"
)

// unacknowledged reports whether the peer has yet to acknowledge everything on
// a half-closed TCP socket, and whether the system could tell.
func unacknowledged(conn net.Conn) (inFlight, known bool) {
	// The later states do not tell an orderly end from a reset; a read does.
	const finWait2 = 5
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false, false
	}
	if raw, err := socket.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			// This getter returns any option's first four bytes. The first is the TCP state.
			info, err := syscall.GetsockoptInet4Addr(int(fd), syscall.IPPROTO_TCP, syscall.TCP_INFO)
			inFlight, known = err == nil && info[0] != finWait2, err == nil
		})
	}
	return inFlight, known
}

// newTryWrite returns a function that writes what conn takes without blocking,
// and leaves any error for a later Write to meet. It is nil unless conn is a bare
// TCP socket, since a wrapper's Write must not be bypassed.
func newTryWrite(conn net.Conn) func([]byte) int {
	socket, ok := conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil
	}
	var unsent []byte
	var n int
	write := func(fd uintptr) { n, _ = syscall.Write(int(fd), unsent) }
	return func(p []byte) int {
		unsent, n = p, 0
		raw.Control(write)
		unsent = nil
		return max(n, 0)
	}
}
