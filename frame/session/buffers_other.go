//go:build !unix && !windows

package session

// growBuffers does nothing: this system's sockets have no buffers to size.
func growBuffers(uintptr, int, int) {}
