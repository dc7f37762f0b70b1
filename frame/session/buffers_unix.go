//go:build unix

package session

import "syscall"

// growBuffers enlarges a socket's buffers as far as the system allows, up to
// the given sizes, and never shrinks one.
func growBuffers(fd uintptr, read, write int) {
	for option, want := range map[int]int{syscall.SO_RCVBUF: read, syscall.SO_SNDBUF: write} {
		if have, err := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, option); err == nil && have < want {
			ask, granted := tryBuffer(option, want)
			if granted > have {
				_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, option, ask)
			}
		}
	}
}

// tryBuffer returns the largest buffer size up to want that a socket can ask for, and
// the size that it then gets.
//
// The BSDs refuse a size that is too large. Linux silently caps it, perhaps below the
// size that the socket had before, and that cannot be undone. So this tries it on a
// temporary socket.
func tryBuffer(option, want int) (ask, granted int) {
	syscall.ForkLock.RLock() // no child process may inherit the socket
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return want, want
	}
	defer syscall.Close(fd)
	for ask = want; ask > 0 && syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, option, ask) != nil; {
		ask /= 2
	}
	granted, _ = syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, option)
	return ask, granted
}
