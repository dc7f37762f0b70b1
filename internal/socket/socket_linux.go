package socket

import (
	"os"
	"syscall"
	"unsafe"
)

// The TCP states that matter here, as TCP_INFO numbers them.
const (
	stateFinWait1 = 4
	stateTimeWait = 6
	stateClose    = 7
	stateLastAck  = 9
	stateClosing  = 11
)

func (s *Socket) tcpStatus() (status Status) {
	tcp, ok := s.conn.(interface{ MultipathTCP() (bool, error) })
	multipath := false
	if ok {
		multipath, _ = tcp.MultipathTCP()
	}
	s.raw.Control(func(fd uintptr) {
		// Package syscall has no getter for TCP_INFO. This one returns the first four bytes
		// of any option, and the first byte of TCP_INFO is the state.
		info, err := syscall.GetsockoptInet4Addr(int(fd), syscall.IPPROTO_TCP, syscall.TCP_INFO)
		if err != nil && !multipath {
			return
		}
		var unacked int32
		_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCOUTQ, uintptr(unsafe.Pointer(&unacked)))
		if errno == 0 {
			status = interpret(info[0], int(unacked), multipath)
		}
	})
	return status
}

// interpret combines a socket's TCP state with its count of unacknowledged bytes,
// because neither is enough alone. Under Multipath TCP the state is only that of
// the first path. Under gVisor the count is always zero.
func interpret(state uint8, unacked int, multipath bool) Status {
	status := Status{Known: true, Unacked: unacked}
	if multipath {
		return status
	}
	switch state {
	case stateFinWait1, stateLastAck, stateClosing: // our FIN is not acknowledged
		if unacked == 0 { // a real count includes the FIN, so this system does not count
			return Status{Known: true, Unacked: 1, Uncounted: true}
		}
		status.Unacked--
	case stateTimeWait, stateClose:
		status.Ended = true
	}
	return status
}

// TakeError returns and clears an error, such as a reset, that no read or write has
// reported yet.
func (s *Socket) TakeError() (err error) {
	s.raw.Control(func(fd uintptr) {
		if code, _ := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_ERROR); code > 0 {
			err = syscall.Errno(code)
		}
	})
	return err
}

// directWriter holds the arguments and results of one write, so that the
// function which RawConn.Control calls is allocated once and not for each write.
type directWriter struct {
	p    []byte
	n    int
	err  error
	call func(fd uintptr)
}

func newDirectWriter() *directWriter {
	w := new(directWriter)
	w.call = func(fd uintptr) {
		// MSG_DONTWAIT holds even if the socket is put in blocking mode later.
		w.n, w.err = send(fd, w.p, syscall.MSG_DONTWAIT|syscall.MSG_NOSIGNAL)
	}
	return w
}

func (w *directWriter) write(raw syscall.RawConn, p []byte) (int, error) {
	w.p = p
	err := raw.Control(w.call)
	w.p = nil
	switch {
	case err != nil:
		return 0, err
	case w.err == nil:
		return w.n, nil
	case w.err == syscall.EAGAIN, w.err == syscall.EINTR:
		return 0, nil
	}
	return 0, os.NewSyscallError("send", w.err)
}
