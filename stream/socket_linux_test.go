package stream_test

import (
	"io"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// inKernel returns a Conn whose queue is empty, while its peer has only a part.
func inKernel(t *testing.T) (*stream.Conn, net.Conn) {
	near, peer := tcpPair(t)
	near.(*net.TCPConn).SetWriteBuffer(1 << 20)
	peer.(*net.TCPConn).SetReadBuffer(64 << 10)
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

func TestCloseReportsAnEarlierReset(t *testing.T) {
	near, peer := tcpPair(t)
	c := stream.NewConn(near)
	wiretest.NoError(t, c.SendEncoded([]byte("half is never read")))
	peer.Read(make([]byte, 9))
	peer.Close()
	wiretest.ErrorIs(t, pendingRead(c)(), syscall.ECONNRESET)
	wiretest.ErrorIs(t, c.Close(), syscall.ECONNRESET)
}

func TestCloseWaitsForAHalfClosedPeer(t *testing.T) {
	t.Parallel()
	for want, then := range map[error]func(net.Conn){
		nil:                func(peer net.Conn) { io.Copy(io.Discard, peer) },
		syscall.ECONNRESET: func(peer net.Conn) { peer.Close() },
	} {
		c, peer := inKernel(t)
		peer.(*net.TCPConn).CloseWrite()
		closed := later(c.Close)
		time.Sleep(100 * time.Millisecond)
		then(peer)
		wiretest.ErrorIs(t, closed(), want)
	}
}

func TestAbortEndsALingeringClose(t *testing.T) {
	t.Parallel()
	c, _ := inKernel(t)
	closed := later(c.Close)
	time.Sleep(100 * time.Millisecond)
	c.Abort()
	wiretest.ErrorIs(t, closed(), net.ErrClosed)
}
