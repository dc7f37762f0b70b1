//go:build !386 && !race

package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// directReader reads a TCP socket without telling Go's scheduler of the system call.
//
// The scheduler takes any call to be one that may block. So a call in an idle process wakes its
// monitor thread, which then polls every 20 µs. A game server is idle between inputs, and that
// took a fifth of its time. This call cannot block, and the waiting is still the poller's.
//
// The monitor also preempts goroutines. So if handlers that compute for long take every processor
// of a process that was idle, others wait until its next timer or system call, such as a send.
type directReader struct {
	p     []byte
	n     uintptr
	errno syscall.Errno
	call  func(fd uintptr) (done bool) // allocated once, and not for each read
}

// maxDirectRead is the most room that a read may have to be direct. A larger one is part of a
// flow of data, which could keep a goroutine running for long, and the monitor must see that.
const maxDirectRead = 1 << 10

func (r *directReader) read(s *Socket, p []byte) (int, error) {
	if len(p) == 0 || len(p) > maxDirectRead {
		return s.conn.Read(p)
	}
	if r.call == nil {
		r.call = r.receive
	}
	r.p = p
	err := s.raw.Read(r.call)
	r.p = nil
	switch {
	case err != nil, r.errno == syscall.EINTR:
		return s.conn.Read(p) // which reports a deadline or a Close in the usual words
	case r.errno != 0:
		cause := os.NewSyscallError("read", r.errno)
		return 0, &net.OpError{Op: "read", Net: "tcp", Source: s.conn.LocalAddr(), Addr: s.conn.RemoteAddr(), Err: cause}
	case r.n == 0:
		return 0, io.EOF
	}
	return int(r.n), nil
}

func (r *directReader) receive(fd uintptr) (done bool) {
	r.n, _, r.errno = syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&r.p[0])), uintptr(len(r.p)), syscall.MSG_DONTWAIT, 0, 0)
	return r.errno != syscall.EAGAIN
}
