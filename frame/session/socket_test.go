package session

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestServerOutlivesReadErrors(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		a, start := w.listen("a"), time.Now()
		for _, code := range []syscall.Errno{syscall.ECONNREFUSED, wsaConnectionReset} {
			for range readErrorBurst - 1 {
				w.conn.inbox <- packet{err: &net.OpError{Op: "read", Err: os.NewSyscallError("recvfrom", code)}}
			}
			a.say("\x0a\x01a")
			wiretest.Equal(t, []string{"150000"}, a.heard())
		}
		wiretest.Equal(t, 0, time.Since(start))

		for range 2 {
			for range maxReadFailures {
				w.conn.inbox <- packet{err: errors.New("odd")}
			}
			a.say("\x00")
			time.Sleep(2 * time.Second)
		}
		wiretest.Equal(t, Stats{Read: 4, ReadErrors: 2*255 + 2*100}, w.server.Stats())
	})
}

func TestABrokenConnNeverSpins(t *testing.T) {
	for cause, want := range map[error]struct {
		ends  error
		reads int
	}{
		io.EOF:               {io.EOF, 1},
		net.ErrClosed:        {net.ErrClosed, 1},
		syscall.EBADF:        {syscall.EBADF, maxReadFailures + 1},
		syscall.ECONNREFUSED: {context.DeadlineExceeded, 101 * readErrorBurst},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn, reads := new(network).listen("server"), 0
			conn.onRead = func() error { reads++; return cause }
			s := must(NewServer(conn, Config{}))
			ctx, cancel := context.WithTimeout(t.Context(), 1005*time.Millisecond)
			defer cancel()
			_, err := s.Receive(ctx)
			s.Close()
			wiretest.ErrorIs(t, err, want.ends)
			wiretest.Equal(t, want.reads, reads)
		})
	}
}

func TestWritesThatWaitAreBounded(t *testing.T) {
	simulate(t, Config{Allowance: -1}, func(t *testing.T, w *world) {
		a, start := w.listen("a"), time.Now()
		a.say("\x0a\x01a")
		var err error
		for range cap(a.inbox) { // the ID has taken one place
			err = w.server.Send(w.server.Players()[0], frame.Data{})
		}
		wiretest.ErrorIs(t, err, os.ErrDeadlineExceeded)
		wiretest.Equal(t, writeTimeout, time.Since(start))

		// This conn ignores its deadline too.
		conn := w.listen("b")
		a.heard()
		b := must(Join(t.Context(), conn, host("server"), "b", Config{}))
		time.Sleep(time.Second)
		conn.failWrites(func(net.Addr) error { <-conn.closed; return net.ErrClosed })
		start = time.Now()
		b.Close()
		wiretest.Equal(t, closeTimeout, time.Since(start))
	})
}

func listenUDP() net.PacketConn { return must(net.ListenPacket("udp", "127.0.0.1:0")) }

// wrapped hides that a conn is UDP.
type wrapped struct{ net.PacketConn }

func onLoopback(t *testing.T, serverConn, clientConn net.PacketConn) (context.Context, *Server, *Client) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := must(NewServer(serverConn, Config{}))
	t.Cleanup(func() { s.Close() })
	c := must(Join(ctx, clientConn, serverConn.LocalAddr(), "a", Config{}))
	t.Cleanup(func() { c.Close() })
	return ctx, s, c
}

func dialUDP(server net.PacketConn) net.PacketConn {
	return must(net.DialUDP("udp", nil, server.LocalAddr().(*net.UDPAddr)))
}

func TestEveryKindOfUDPConn(t *testing.T) {
	for name, connect := range map[string]func(net.PacketConn) (server, client net.PacketConn){
		"plain":     func(s net.PacketConn) (_, _ net.PacketConn) { return s, listenUDP() },
		"connected": func(s net.PacketConn) (_, _ net.PacketConn) { return s, dialUDP(s) },
		"wrapped":   func(s net.PacketConn) (_, _ net.PacketConn) { return wrapped{s}, wrapped{listenUDP()} },
		"expired":   func(s net.PacketConn) (_, _ net.PacketConn) { s.SetDeadline(time.Now()); return s, listenUDP() },
	} {
		t.Run(name, func(t *testing.T) {
			serverConn, clientConn := connect(listenUDP())
			ctx, s, c := onLoopback(t, serverConn, clientConn)
			wiretest.Equal(t, clientConn.LocalAddr().String(), must(s.Receive(ctx)).Addr.String())

			want := frame.Frame(frame.Data{Payload: wiretest.Noise(1, 8000)})
			wiretest.NoError(t, c.Send(want))
			e := must(s.Receive(ctx))
			must(serverConn.WriteTo([]byte("\x00first"), e.Addr))
			stranger := listenUDP()
			defer stranger.Close()
			must(stranger.WriteTo([]byte("\x00forged"), e.Addr))
			wiretest.NoError(t, s.Send(e.Player, e.Frame))
			wiretest.Equal[frame.Frame](t, frame.Data{Payload: []byte("first")}, must(c.Receive(ctx)).Frame)
			wiretest.Equal(t, want, must(c.Receive(ctx)).Frame)

			wiretest.NoError(t, c.Close())
			wiretest.Equal(t, LoggedOut, must(s.Receive(ctx)).Reason)
		})
	}
}

func TestVanishedPeersDrawNoErrors(t *testing.T) {
	serverConn := listenUDP()
	ctx, s, c := onLoopback(t, serverConn, dialUDP(serverConn))
	vanishing := listenUDP()
	must(vanishing.WriteTo([]byte("\x0a\x01v"), serverConn.LocalAddr()))
	wiretest.Equal(t, "v", must(c.Receive(ctx)).Player.Name)
	vanishing.Close()
	for range 20 {
		wiretest.NoError(t, s.Broadcast(frame.Data{}))
		wiretest.NoError(t, c.Send(frame.Text{To: 0, Body: "echo"}))
		wiretest.Equal(t, frame.TypeData, must(c.Receive(ctx)).Frame.Type())
		wiretest.Equal(t, frame.TypeText, must(c.Receive(ctx)).Frame.Type())
	}
	wiretest.Equal(t, 2, len(s.Players()))
}

func TestADatagramThatTheSystemRefusesIsTooLarge(t *testing.T) {
	for _, code := range []syscall.Errno{syscall.EMSGSIZE, wsaMessageSize} {
		simulate(t, Config{}, func(t *testing.T, w *world) {
			conn := w.listen("a")
			c := must(Join(t.Context(), conn, host("server"), "a", Config{}))
			defer c.Close()
			refuse := func(net.Addr) error { return os.NewSyscallError("sendto", code) }
			conn.failWrites(refuse)
			w.conn.failWrites(refuse)
			for _, err := range []error{c.Send(frame.Data{}), w.server.Send(w.server.Players()[0], frame.Data{}), w.server.Broadcast(frame.Data{})} {
				wiretest.Fails(t, err, message.ErrTooLarge)
				wiretest.ErrorIs(t, err, code)
			}
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	ctx, s, c := onLoopback(t, listenUDP(), listenUDP())
	p := must(s.Receive(ctx)).Player
	var senders sync.WaitGroup
	for i := range byte(8) {
		senders.Go(func() {
			for n := range byte(5) {
				f := frame.Data{Payload: []byte{i, n}}
				if err := errors.Join(c.Send(f), s.Send(p, f)); err != nil || len(s.Players()) != len(c.Players()) {
					t.Errorf("error %v, players %v", err, s.Players())
				}
			}
		})
	}
	senders.Wait()
	for _, receive := range []func(context.Context) (Event, error){s.Receive, c.Receive} {
		seen := map[string]bool{}
		for range 40 {
			seen[string(must(receive(ctx)).Frame.(frame.Data).Payload)] = true
		}
		wiretest.Equal(t, 40, len(seen))
	}
}

func TestAllocations(t *testing.T) {
	ctx, s, c := onLoopback(t, listenUDP(), listenUDP())
	p, payload := must(s.Receive(ctx)).Player, make([]byte, 64)
	// Each frame received takes two, its payload and itself. Sending takes none.
	wiretest.Allocs(t, 6, func() {
		c.Send(frame.Data{Payload: payload})
		s.Send(p, frame.Data{Payload: payload})
		s.Broadcast(frame.Data{Payload: payload})
		must(s.Receive(ctx))
		must(c.Receive(ctx))
		must(c.Receive(ctx))
	})
}

func TestMappedAddressesAreTheSame(t *testing.T) {
	long, short := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 9}, &net.UDPAddr{IP: net.IP{127, 0, 0, 1}, Port: 9}
	wiretest.Equal(t, true, addressOf(long).identity == addressOf(short).identity)
}

type failsToClose struct{ *memConn }

func (c failsToClose) Close() error { c.close(); return syscall.EIO }

func TestCloseReportsTheConnsError(t *testing.T) {
	s := must(NewServer(failsToClose{new(network).listen("server")}, Config{}))
	wiretest.ErrorIs(t, s.Close(), syscall.EIO)
	wiretest.ErrorIs(t, s.Close(), syscall.EIO)
}

// Concurrent sends would move each other's deadline, and UDP needs none.
func TestAWriteToUDPSetsNoDeadline(t *testing.T) {
	conn := new(network).listen("server")
	to := addressOf(udp("192.0.2.1:7"))
	wiretest.NoError(t, newSocket(conn).write([]byte{0}, &to))
	wiretest.Equal(t, time.Time{}, conn.deadline)
}
