package socket

import "syscall"

// send is send(2). On 386, package syscall has no number for that call.
func send(fd uintptr, p []byte, flags int) (int, error) {
	return syscall.SendmsgN(int(fd), p, nil, nil, flags)
}
