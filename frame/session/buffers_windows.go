package session

import "syscall"

// growBuffers enlarges a socket's buffers to the given sizes, and never shrinks one.
func growBuffers(fd uintptr, read, write int) {
	for option, want := range map[int]int{syscall.SO_RCVBUF: read, syscall.SO_SNDBUF: write} {
		if have, err := syscall.GetsockoptInt(syscall.Handle(fd), syscall.SOL_SOCKET, option); err == nil && have < want {
			_ = syscall.SetsockoptInt(syscall.Handle(fd), syscall.SOL_SOCKET, option, want)
		}
	}
}
