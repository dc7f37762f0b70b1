package stream_test

import (
	"crypto/tls"
	"io"
	"net"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func tcpUnder(conn net.Conn) *net.TCPConn {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return conn.(*net.TCPConn)
}

// eventually fails the test unless done reports true within some seconds.
func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out")
		}
	}
}

// leaveInKernel sends more than the peer's system takes, and waits until ours has the rest.
func leaveInKernel(t *testing.T, c *stream.Conn, peer net.Conn) {
	tcpUnder(c.NetConn()).SetWriteBuffer(1 << 20)
	tcpUnder(peer).SetReadBuffer(32 << 10)
	wiretest.NoError(t, c.Send(sized(200 << 10)[0]))
	eventually(t, func() bool { return c.Queued() == 0 })
}

func TestCloseFailsIfThePeerLeavesWithoutReading(t *testing.T) {
	for _, pause := range []time.Duration{0, 100 * time.Millisecond} {
		onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			leaveInKernel(t, c, peer)
			time.AfterFunc(pause, func() { peer.Close() })
			time.Sleep(10 * time.Millisecond)
			wiretest.ErrorIs(t, c.Close(), syscall.ECONNRESET)
		})
	}
}

func TestCloseFailsIfTheSystemGivesUp(t *testing.T) {
	t.Parallel()
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		const userTimeout = 18
		raw, err := tcpUnder(c.NetConn()).SyscallConn()
		wiretest.NoError(t, err)
		leaveInKernel(t, c, peer)
		raw.Control(func(fd uintptr) { err = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, userTimeout, 100) })
		wiretest.NoError(t, err)
		wiretest.ErrorIs(t, c.Close(), syscall.ETIMEDOUT)
	})
}

func TestAResetIsNotACleanEnd(t *testing.T) {
	for _, answering := range []bool{false, true} { // an answer is written by the sender itself
		onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			if answering {
				peer.Write(make([]byte, 6))
				wiretest.NoError(t, pendingRead(c)())
			}
			tcpUnder(peer).SetLinger(0)
			tcpUnder(peer).Close()
			eventually(t, func() bool { return socket.Of(tcpUnder(c.NetConn())).Status().Ended })
			eventually(t, func() bool { return c.Send(message.Message{}) != nil })
			wiretest.ErrorIs(t, pendingRead(c)(), syscall.ECONNRESET)
			wiretest.ErrorIs(t, pendingRead(c)(), syscall.ECONNRESET)
		})
	}
}

func TestABusyClientGetsToReadWhyItWasKicked(t *testing.T) {
	t.Parallel()
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		reason := sized(20)[0]
		wiretest.NoError(t, c.Send(reason))
		closed := later(c.Close)
		for range 4 {
			time.Sleep(100 * time.Millisecond)
			_, err := peer.Write(make([]byte, 6))
			wiretest.NoError(t, err)
		}
		wiretest.Equal(t, wiretest.Stream(reason), readAll(peer)())
		peer.Close()
		wiretest.NoError(t, closed())
	})
}

func TestASocketInBlockingModeBlocksNoSender(t *testing.T) {
	for _, before := range []bool{true, false} {
		near, peer := tcpPair(t)
		near.(*net.TCPConn).SetWriteBuffer(8 << 10)
		setBlocking := func() {
			file, err := near.(*net.TCPConn).File()
			wiretest.NoError(t, err)
			wiretest.NoError(t, syscall.SetNonblock(int(file.Fd()), false))
			file.Close()
		}
		if before {
			setBlocking()
		}
		c := stream.NewConn(near)
		if !before {
			setBlocking()
		}
		watchdog := time.AfterFunc(10*time.Second, func() { peer.Close() })
		for range 100 {
			peer.Write(make([]byte, 6))
			wiretest.NoError(t, pendingRead(c)())
			wiretest.NoError(t, c.Send(sized(10_000)[0]))
		}
		if before { // then deadlines work again too
			c.SetSendTimeout(50 * time.Millisecond)
			wiretest.ErrorIs(t, c.Close(), stream.ErrSlowPeer)
		}
		wiretest.Equal(t, true, watchdog.Stop())
		peer.Close()
	}
}

// Where the system lacks Multipath TCP, its case runs over plain TCP.
func TestCloseIsPromptOnOtherSockets(t *testing.T) {
	t.Parallel()
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(t.TempDir(), "s")} {
		listener, err := net.Listen(network, address)
		wiretest.NoError(t, err)
		defer listener.Close()
		var dialer net.Dialer
		dialer.SetMultipathTCP(true)
		peer, err := dialer.Dial(network, listener.Addr().String())
		wiretest.NoError(t, err)
		defer peer.Close()
		near, err := listener.Accept()
		wiretest.NoError(t, err)
		if tcp, ok := near.(*net.TCPConn); ok {
			multipath, _ := tcp.MultipathTCP()
			t.Log("multipath:", multipath)
		}

		c, m, got, start := stream.NewConn(near), sized(500_000)[0], readAll(peer), time.Now()
		wiretest.NoError(t, c.Send(m))
		wiretest.NoError(t, c.Close())
		wiretest.Equal(t, wiretest.Stream(m), got())
		wiretest.Equal(t, true, time.Since(start) < 9*time.Second) // so it did not use up the send timeout
	}
}

// embedding has the socket's methods, but a Write of its own would have to be respected.
type embedding struct{ *net.TCPConn }

func TestAWrapperThatEmbedsTheSocket(t *testing.T) {
	near, peer := tcpPair(t)
	c, m := stream.NewConn(embedding{near.(*net.TCPConn)}), sized(1 << 20)[0]
	wiretest.NoError(t, c.Send(m))
	got := later(func() []byte { defer peer.Close(); b, _ := io.ReadAll(peer); return b })
	wiretest.NoError(t, c.Close())
	wiretest.Equal(t, wiretest.Stream(m), got())
}

func TestCloseWhereTheSystemShowsNoAcknowledgements(t *testing.T) {
	blind := func(socket.Status) socket.Status { return socket.Status{} }
	for _, reads := range []bool{true, false} {
		onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			c = stream.NewConnOnSystem(c.NetConn(), blind)
			leaveInKernel(t, c, peer)
			closed := later(c.Close)
			if reads {
				readAll(peer)()
			}
			peer.Close()
			wiretest.Equal(t, reads, closed() == nil)
		})
	}
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c = stream.NewConnOnSystem(c.NetConn(), blind)
		wiretest.NoError(t, c.Send(message.Message{}))
		io.ReadFull(peer, make([]byte, 6))
		peer.Close()
		wiretest.ErrorIs(t, pendingRead(c)(), io.EOF)
		wiretest.NoError(t, c.Close())
	})
}

func TestServeDropsAStalledHandshake(t *testing.T) {
	server, _ := tlsBeforeHandshake(t)
	listener := &pipeServer{arrivals: make(chan arrival, 1), closed: make(chan struct{})}
	listener.arrivals <- arrival{conn: server}
	var readErr error
	err := stream.Serve(t.Context(), listener, stream.Config{IdleTimeout: 20 * time.Millisecond}, func(c *stream.Conn) error {
		_, readErr = c.ReadMessage()
		return listener.Close()
	})
	wiretest.ErrorIs(t, err, net.ErrClosed)
	wiretest.ErrorIs(t, readErr, stream.ErrIdle)
}

func TestALayersOwnFailureReachesTheReader(t *testing.T) {
	t.Parallel()
	near, _ := tlsPair(t)
	wiretest.NoError(t, near.(*tls.Conn).CloseWrite()) // so that writes fail, though the socket is sound
	c := stream.NewConn(near)
	read := pendingRead(c)
	wiretest.NoError(t, stream.Broadcast([]*stream.Conn{c}, message.Message{}))
	err := read()
	wiretest.ErrorIs(t, err, c.Send(message.Message{}))
}
