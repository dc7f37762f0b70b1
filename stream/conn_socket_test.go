package stream_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func tcpPair(t *testing.T) (near, far net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	defer listener.Close()
	near, err = net.Dial("tcp", listener.Addr().String())
	wiretest.NoError(t, err)
	far, err = listener.Accept()
	wiretest.NoError(t, err)
	watchdog := time.AfterFunc(20*time.Second, func() { near.Close(); far.Close() })
	t.Cleanup(func() { watchdog.Stop(); near.Close(); far.Close() })
	return near, far
}

// closedWell checks Close's result when the peer has read everything but has not closed.
// Only a system that shows acknowledgements can confirm the delivery then.
func closedWell(t *testing.T, err error) {
	t.Helper()
	probe, _ := tcpPair(t)
	if socket.Of(probe).Status().Known || !errors.Is(err, stream.ErrUnconfirmed) {
		wiretest.NoError(t, err)
	}
}

// writeAllocs returns the allocations of that many writes to conn. Where every write may
// block, each needs a timer and its function.
func writeAllocs(conn net.Conn, writes float64) float64 {
	if socket.Of(conn).CanTryWrite() {
		return 0
	}
	return 2 * writes
}

func tlsPair(t *testing.T) (near, far net.Conn) {
	server, client := tlsBeforeHandshake(t)
	shaken := later(client.Handshake)
	wiretest.NoError(t, server.Handshake())
	wiretest.NoError(t, shaken())
	return server, client
}

func tlsBeforeHandshake(t *testing.T) (server, client *tls.Conn) {
	public, private, err := ed25519.GenerateKey(nil)
	wiretest.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	wiretest.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	wiretest.NoError(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate)

	near, far := tcpPair(t)
	return tls.Server(near, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}),
		tls.Client(far, &tls.Config{RootCAs: roots, ServerName: "localhost"})
}

func TestCloseLetsAHandshakeFinish(t *testing.T) {
	t.Parallel()
	server, client := tlsBeforeHandshake(t)
	c, m := stream.NewConn(server), sized(10)[0]
	read := pendingRead(c)
	wiretest.NoError(t, c.Send(m))
	time.Sleep(10 * time.Millisecond)
	closed := later(c.Close)
	time.Sleep(10 * time.Millisecond)
	wiretest.Equal(t, wiretest.Stream(m), readAll(client)())
	closedWell(t, closed())
	wiretest.ErrorIs(t, read(), net.ErrClosed)
}

func TestPeerThatNeverShakesHandsIsDropped(t *testing.T) {
	server, _ := tlsBeforeHandshake(t)
	c := stream.NewConn(server)
	c.SetSendTimeout(20 * time.Millisecond)
	wiretest.NoError(t, c.Send(message.Message{}))
	wiretest.ErrorIs(t, pendingRead(c)(), stream.ErrSlowPeer)
}

func TestMain(m *testing.M) { wiretest.RunWaiting(m) }

func onSockets(t *testing.T, test func(t *testing.T, c *stream.Conn, peer net.Conn)) {
	for name, pair := range map[string]func(*testing.T) (net.Conn, net.Conn){"tcp": tcpPair, "tls": tlsPair} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			near, far := pair(t)
			test(t, stream.NewConn(near), far)
		})
	}
}

func TestConcurrentSendersKeepTheirOrder(t *testing.T) {
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		const senders, each = 8, 500
		numbered := func(sender, i int) message.Message {
			return message.Message{Class: uint8(sender), Content: wiretest.Noise(uint64(i), i)}
		}
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				for i := range each {
					c.Send(numbered(sender, i))
				}
			})
		}
		closed := later(func() error { sending.Wait(); return c.Close() })
		next := make([]int, senders)
		for m, err := range stream.NewReader(peer).Views() {
			wiretest.NoError(t, err)
			if !slices.Equal(m.Content, numbered(0, next[m.Class]).Content) {
				t.Fatalf("sender %d's message %d is wrong", m.Class, next[m.Class])
			}
			next[m.Class]++
		}
		wiretest.Equal(t, slices.Repeat([]int{each}, senders), next)
		peer.Close()
		wiretest.NoError(t, closed())
	})
}

// Lone answers are written by the sender. They must stay whole and in order when
// the socket fills up under them.
func TestAnswersToAPeerThatReadsLate(t *testing.T) {
	t.Parallel()
	near, peer := tcpPair(t)
	near.(*net.TCPConn).SetWriteBuffer(8 << 10)
	c, answers := stream.NewConn(near), sized(slices.Repeat([]int{9001}, 200)...)
	for _, m := range answers {
		peer.Write(wiretest.Stream(message.Message{}))
		_, err := c.ReadMessage()
		wiretest.NoError(t, err)
		wiretest.NoError(t, c.Send(m))
	}
	near.(*net.TCPConn).SetWriteBuffer(1 << 20)
	got := readAll(peer)
	closedWell(t, c.Close())
	wiretest.Equal(t, wiretest.Stream(answers...), got())
}

func TestCloseDeliversDespiteUnreadInput(t *testing.T) {
	t.Parallel()
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		want := sized(slices.Repeat([]int{1000}, 1000)...)
		peer.Write([]byte("never read"))
		c.NetConn().SetReadDeadline(time.Now())
		for _, m := range want {
			wiretest.NoError(t, c.Send(m))
		}
		closed := later(c.Close)
		time.Sleep(100 * time.Millisecond)
		c.NetConn().SetReadDeadline(time.Now()) // as a read loop's idle timeout does
		time.Sleep(100 * time.Millisecond)
		peer.Write([]byte("a late heartbeat"))
		got, err := io.ReadAll(peer)
		wiretest.NoError(t, err)
		wiretest.Equal(t, wiretest.Stream(want...), got)
		closedWell(t, closed())
	})
}

func TestCloseUnblocksAReadWhileItWaits(t *testing.T) {
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c.SetMaxQueue(64 << 20)
		wiretest.NoError(t, c.SendEncoded(make([]byte, 16<<20)))
		read := pendingRead(c)
		time.Sleep(10 * time.Millisecond)
		closed := later(c.Close)
		wiretest.ErrorIs(t, read(), net.ErrClosed)
		n, err := io.Copy(io.Discard, peer)
		wiretest.NoError(t, err)
		wiretest.Equal(t, 16<<20, n)
		peer.Close()
		wiretest.NoError(t, closed())
	})
}

func TestStalledSocketIsDroppedWithNoHole(t *testing.T) {
	t.Parallel()
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		numbered := func(i int) message.Message {
			return message.Message{Class: uint8(i), Content: wiretest.Noise(uint64(i), 100_000)}
		}
		read, arrived := pendingRead(c), stream.NewReader(peer)
		const beforeStall = 4
		for i := range beforeStall {
			wiretest.NoError(t, c.SendContext(t.Context(), numbered(i)))
		}
		for i := range beforeStall {
			got, err := arrived.ReadMessage()
			wiretest.NoError(t, err)
			wiretest.Equal(t, numbered(i), got)
		}

		c.SetSendTimeout(100 * time.Millisecond)
		var err error
		for i := beforeStall; err == nil && i < 1000; i++ {
			err = c.SendContext(t.Context(), numbered(i))
		}
		wiretest.ErrorIs(t, err, stream.ErrSlowPeer)
		next := beforeStall
		for got, err := range arrived.Views() {
			if err == nil {
				wiretest.Equal(t, numbered(next), got)
				next++
			}
		}
		wiretest.ErrorIs(t, read(), stream.ErrSlowPeer)
	})
}

// deadlineSpy hides that it wraps TLS, so that its writes get deadlines.
type deadlineSpy struct {
	net.Conn
	deadline time.Time
}

func (s *deadlineSpy) CloseWrite() error { return s.Conn.(*tls.Conn).CloseWrite() }

func (s *deadlineSpy) SetWriteDeadline(deadline time.Time) error {
	s.deadline = deadline
	return s.Conn.SetWriteDeadline(deadline)
}

// A deadline that stayed would fail the write with which TLS answers a key update.
func TestNoWriteDeadlineIsLeftBehind(t *testing.T) {
	near, peer := tlsPair(t)
	spy := &deadlineSpy{Conn: near}
	c, got := stream.NewConn(spy), readAll(peer)
	wiretest.NoError(t, c.SendEncoded([]byte("hi")))
	closed := later(c.Close)
	wiretest.Equal(t, "hi", string(got()))
	peer.Close()
	wiretest.NoError(t, closed())
	wiretest.Equal(t, time.Time{}, spy.deadline)
}

func TestCloseAfterThePeerHasReadAllAndLeft(t *testing.T) {
	onSockets(t, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		wiretest.NoError(t, c.SendEncoded([]byte("hi")))
		io.ReadFull(peer, make([]byte, 2))
		peer.Close()
		wiretest.ErrorIs(t, pendingRead(c)(), io.EOF)
		wiretest.NoError(t, c.Close())
	})
}

func TestLastWordsSurviveAFailedWrite(t *testing.T) {
	near, peer := tcpPair(t)
	c, goodbye := stream.NewConn(near), sized(7)[0]
	peer.Write(wiretest.Stream(goodbye))
	peer.Close()
	for i := 0; c.Send(goodbye) == nil; i++ {
		if time.Sleep(time.Millisecond); i == 5000 {
			t.Fatal("sends to a closed peer never fail")
		}
	}
	wiretest.Equal(t, true, runtime.GOOS == "windows" || func() bool { // Windows drops unread input on a reset
		m, err := c.ReadMessage()
		return err == nil && slices.Equal(m.Content, goodbye.Content)
	}())
	wiretest.Equal(t, true, c.Close() != nil)
}

func TestIdleConnIsSmall(t *testing.T) {
	// The runtime keeps some 10 KB for the threads and goroutines that sockets wake, so
	// that must be spread over many connections.
	const count = 800
	var sockets, peers []net.Conn
	for range count {
		near, far := tcpPair(t)
		sockets, peers = append(sockets, near), append(peers, far)
	}
	m, buf := sized(100_000)[0], make([]byte, 100_006)
	goroutines, i := runtime.NumGoroutine(), -1
	manyHoldUnder(t, count, 1024, func() *stream.Conn {
		i++
		c := stream.NewConn(sockets[i])
		wiretest.NoError(t, c.Send(m))
		io.ReadFull(peers[i], buf)
		wrote := later(func() error { _, err := peers[i].Write(buf); return err })
		_, err := c.ReadMessage()
		wiretest.NoError(t, err)
		wiretest.NoError(t, wrote())
		for tries := 0; runtime.NumGoroutine() > goroutines; tries++ {
			if time.Sleep(time.Millisecond); tries == 5000 {
				t.Fatal("an idle Conn keeps a goroutine")
			}
		}
		return c
	})
}

func TestRoundTripAllocatesNothing(t *testing.T) {
	near, far := tcpPair(t)
	a, b, m := stream.NewConn(near), stream.NewConn(far), sized(64)[0]
	conns := []*stream.Conn{a}
	wiretest.Allocs(t, writeAllocs(near, 2), func() {
		stream.Broadcast(conns, m)
		for got := range b.Views() {
			b.Send(got)
			break
		}
		for range a.Views() {
			break
		}
	})
}

// The peer stays silent for longer than the send timeout, and than the second of silence that Close allows.
func TestClosingPatientlyWaitsForASlowReaderWhereNoAcksShow(t *testing.T) {
	near, far := tcpPair(t)
	c := stream.NewConnOnSystem(near, func(socket.Status) socket.Status { return socket.Status{} })
	c.SetSendTimeout(time.Second)
	wiretest.NoError(t, c.Send(message.Message{}))
	time.AfterFunc(1500*time.Millisecond, func() {
		io.Copy(io.Discard, far)
		far.Close()
	})
	wiretest.NoError(t, pace.Of(c).ClosePatiently(pace.Patience{Longest: time.Minute, Silence: time.Minute}))
}
