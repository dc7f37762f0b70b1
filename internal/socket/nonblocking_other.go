//go:build !unix

package socket

// Only on Unix does package net rely on a socket's non-blocking mode.
func setNonblocking(uintptr) {}
