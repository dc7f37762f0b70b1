//go:build !386

package socket

import (
	"syscall"
	"unsafe"
)

// send is send(2). Package syscall's Sendto does not return the count, and its SendmsgN
// is slower.
func send(fd uintptr, p []byte, flags int) (int, error) {
	n, _, errno := syscall.Syscall6(syscall.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), uintptr(flags), 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
