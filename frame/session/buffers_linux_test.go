package session

import (
	"net"
	"syscall"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func control(t *testing.T, conn net.PacketConn, f func(fd int)) {
	wiretest.NoError(t, must(conn.(syscall.Conn).SyscallConn()).Control(func(fd uintptr) { f(int(fd)) }))
}

func bufferSize(t *testing.T, conn net.PacketConn, option int) (size int) {
	control(t, conn, func(fd int) { size = must(syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, option)) })
	return size
}

func TestSmallBuffersGrow(t *testing.T) {
	conn := listenUDP().(*net.UDPConn)
	wiretest.NoError(t, conn.SetReadBuffer(9216))
	wiretest.NoError(t, conn.SetWriteBuffer(9216)) // as macOS starts
	defer must(NewServer(struct{ *net.UDPConn }{conn}, Config{})).Close()
	within(t, "receive buffer", bufferSize(t, conn, syscall.SO_RCVBUF), 200_000, 2*readBuffer)
	within(t, "send buffer", bufferSize(t, conn, syscall.SO_SNDBUF), longestDatagram, 2*writeBuffer)
}

func TestALargerBufferIsKept(t *testing.T) {
	const huge = 256 << 20
	for _, want := range []int{4096, readBuffer, 2 * huge} {
		conn := listenUDP()
		defer conn.Close()
		control(t, conn, func(fd int) {
			// With the privilege, a buffer can even be over net.core.rmem_max. Asking
			// for more than it has would then shrink it to that limit.
			if syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_RCVBUFFORCE, huge/2) != nil {
				wiretest.NoError(t, syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_RCVBUF, huge/2))
			}
		})
		before := bufferSize(t, conn, syscall.SO_RCVBUF)
		control(t, conn, func(fd int) { growBuffers(uintptr(fd), want, 0) })
		within(t, "receive buffer", bufferSize(t, conn, syscall.SO_RCVBUF), before, max(before, 2*want))
	}
}
