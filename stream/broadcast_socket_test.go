package stream_test

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// The receivers of a broadcast share goroutines for writing. One whose socket is
// full, or closed, must not hold up those that share its goroutine.
func TestBroadcastPassesAStalledSocket(t *testing.T) {
	const stalled, closed = 0, 5
	var conns []*stream.Conn
	var peers []net.Conn
	for i := range 20 {
		near, far := tcpPair(t)
		if i == stalled {
			wiretest.NoError(t, near.(*net.TCPConn).SetWriteBuffer(4<<10))
			wiretest.NoError(t, far.(*net.TCPConn).SetReadBuffer(4<<10))
		}
		c := stream.NewConn(near)
		c.SetSendTimeout(time.Hour)
		defer c.Abort()
		if i == closed {
			near.Close()
		}
		wiretest.NoError(t, far.SetReadDeadline(time.Now().Add(20*time.Second)))
		conns, peers = append(conns, c), append(peers, far)
	}
	for _, m := range sized(10, 100_000, 0, 500_000, 300) {
		wiretest.NoError(t, stream.Broadcast(conns, m))
		want := wiretest.Stream(m)
		for i, peer := range peers {
			if i != stalled && i != closed {
				got := make([]byte, len(want))
				_, err := io.ReadFull(peer, got)
				wiretest.NoError(t, err)
				wiretest.Equal(t, true, bytes.Equal(want, got))
			}
		}
	}
	wiretest.Equal(t, true, conns[stalled].Queued() > 0)
}
