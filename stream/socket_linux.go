package stream

import (
	"net"
	"syscall"
)

// control calls f with conn's descriptor, if it is an open socket.
func control(conn net.Conn, f func(fd int)) {
	if socket, ok := conn.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			raw.Control(func(fd uintptr) { f(int(fd)) })
		}
	}
}

func stateOf(conn net.Conn) (state tcpState) {
	const finWait2, closed = 5, 7
	control(conn, func(fd int) {
		// This getter returns any option's first four bytes. The first is the state.
		switch info, err := syscall.GetsockoptInet4Addr(fd, syscall.IPPROTO_TCP, syscall.TCP_INFO); {
		case err != nil:
		case info[0] == finWait2:
			state = tcpAcknowledged
		case info[0] == closed:
			state = tcpClosed
		default:
			state = tcpInFlight
		}
	})
	return state
}

// hasFailed reports whether conn holds an error, such as a reset, that no read or
// write has met yet.
func hasFailed(conn net.Conn) (failed bool) {
	control(conn, func(fd int) {
		code, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ERROR)
		failed = code > 0
	})
	return failed
}

// wakeWritesEarly lets a blocked Write see a peer's progress. It would otherwise
// sleep until megabytes have left, and a steady reader would pass for a stalled one.
func wakeWritesEarly(conn net.Conn) {
	const notSentLowWater = 25
	control(conn, func(fd int) { syscall.SetsockoptInt(fd, syscall.IPPROTO_TCP, notSentLowWater, 32<<10) })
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
