// Package socket gives three things that package net does not: the count of a socket's
// output that the peer has not acknowledged, a write that never blocks, and a cheaper read.
// For TCP they work only on Linux.
package socket

import (
	"errors"
	"io"
	"net"
	"syscall"
)

// Status is what the system knows about the delivery of a socket's output.
type Status struct {
	// Known is false if the system gives no such information, or the socket is closed.
	Known bool
	// Unacked is how many written bytes the peer has not acknowledged.
	Unacked int
	// Uncounted says that the system does not count unacknowledged bytes, as on gVisor.
	// That can be detected only after a half-close, and Unacked is then 1.
	Uncounted bool
	// Ended says that the connection is over: both sides have closed, or it was
	// reset or timed out.
	Ended bool
}

// Socket gives access to the file descriptor of a connection.
type Socket struct {
	reader directReader
	conn   net.Conn
	raw    syscall.RawConn
	direct *directWriter // nil where TryWrite cannot work
}

// Of returns the socket of conn, or nil if conn does not give access to one.
//
// It also puts the socket back in non-blocking mode. Calling File and then Fd on
// a connection takes it out of that mode, after which deadlines and Close no
// longer interrupt a read or a write.
func Of(conn net.Conn) *Socket {
	owner, ok := conn.(syscall.Conn)
	if !ok {
		return nil
	}
	raw, err := owner.SyscallConn()
	if err != nil {
		return nil
	}
	raw.Control(setNonblocking)
	s := &Socket{conn: conn, raw: raw}
	// A wrapper that embeds the socket has a Write that must not be bypassed.
	if _, bare := conn.(*net.TCPConn); bare {
		s.direct = newDirectWriter()
	}
	return s
}

// Status returns the socket's status now.
func (s *Socket) Status() Status {
	if _, local := s.conn.(*net.UnixConn); local {
		return Status{Known: true} // a write puts its bytes straight in the peer's buffer
	}
	return s.tcpStatus()
}

// TryWrite writes as much of p as the socket takes without blocking, which may
// be nothing. It is for one goroutine at a time.
func (s *Socket) TryWrite(p []byte) (int, error) {
	if s.direct == nil {
		return 0, nil
	}
	return s.direct.write(s.raw, p)
}

// Read is the connection's Read, at less cost where that is possible. It is for one goroutine
// at a time.
func (s *Socket) Read(p []byte) (int, error) {
	if s.direct == nil {
		return s.conn.Read(p)
	}
	return s.reader.read(s, p)
}

// CanTryWrite reports whether TryWrite ever writes anything.
func (s *Socket) CanTryWrite() bool { return s.direct != nil }

// IsDisconnect reports whether err, from a read or a write, means that the peer has
// gone.
func IsDisconnect(err error) bool {
	// On Windows the syscall package's ECONNRESET is an invented number. These
	// are the real WSAECONNABORTED and WSAECONNRESET.
	const windowsAborted, windowsReset = 10053, 10054
	var code syscall.Errno
	if !errors.As(err, &code) {
		return errors.Is(err, io.ErrClosedPipe)
	}
	switch code {
	case syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, windowsAborted, windowsReset:
		return true
	}
	return false
}
