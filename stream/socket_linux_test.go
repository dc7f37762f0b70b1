package stream_test

import (
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// inKernel returns a Conn whose queue is empty, while its peer has only a part.
func inKernel(t *testing.T) (*stream.Conn, net.Conn) {
	near, peer := tcpPair(t)
	near.(*net.TCPConn).SetWriteBuffer(1 << 20)
	c := stream.NewConn(near)
	wiretest.NoError(t, c.SendEncoded(make([]byte, 300<<10)))
	return c, peer
}

func TestCloseReportsBytesLeftInTheKernel(t *testing.T) {
	t.Parallel()
	c, _ := inKernel(t)
	c.SetSendTimeout(200 * time.Millisecond)
	wiretest.ErrorIs(t, c.Close(), stream.ErrSlowPeer)
}

func TestCloseReportsAReset(t *testing.T) {
	t.Parallel()
	c, peer := inKernel(t)
	closed := later(c.Close)
	time.Sleep(200 * time.Millisecond)
	peer.Close()
	wiretest.ErrorIs(t, closed(), syscall.ECONNRESET)
}
