//go:build unix

package socket

import "syscall"

func setNonblocking(fd uintptr) { syscall.SetNonblock(int(fd), true) }
