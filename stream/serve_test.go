package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// pipeServer is Serve on a listener of pipes, on a simulated clock.
type pipeServer struct {
	t        *testing.T
	arrivals chan arrival
	closed   chan struct{}
	once     sync.Once
	shutDown context.CancelFunc
	result   func() error

	mu     sync.Mutex
	logged strings.Builder
}

type arrival struct {
	conn net.Conn
	err  error
}

func onServer(t *testing.T, config stream.Config, handle func(*stream.Conn) error, test func(*testing.T, *pipeServer)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s := &pipeServer{t: t, arrivals: make(chan arrival), closed: make(chan struct{}), shutDown: cancel}
		config.Logger = slog.New(slog.NewTextHandler(writerFunc(s.writeLog), nil))
		s.result = sync.OnceValue(later(func() error { return stream.Serve(ctx, s, config, handle) }))
		defer s.result()
		defer cancel()
		test(t, s)
	})
}

func (s *pipeServer) Accept() (net.Conn, error) {
	select {
	case a := <-s.arrivals:
		return a.conn, a.err
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *pipeServer) Close() error   { s.once.Do(func() { close(s.closed) }); return nil }
func (s *pipeServer) Addr() net.Addr { return nil }

func (s *pipeServer) writeLog(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logged.Write(p)
}

// logs fails the test unless the log has one line for each pattern, in which * stands for anything.
func (s *pipeServer) logs(patterns ...string) {
	s.t.Helper()
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.logged.String()
	lines := strings.SplitAfter(log, "\n")
	if len(lines)-1 != len(patterns) {
		s.t.Fatalf("want %d lines in the log:\n%s", len(patterns), log)
	}
	for i, pattern := range patterns {
		rest, found := lines[i], false
		for part := range strings.SplitSeq(pattern, "*") {
			if _, rest, found = strings.Cut(rest, part); !found {
				s.t.Fatalf("line %d lacks %q:\n%s", i+1, part, log)
			}
		}
	}
}

// addressed is a pipe that claims to come from a network address.
type addressed struct {
	net.Conn
	remote net.Addr
}

func (a addressed) RemoteAddr() net.Addr { return a.remote }

func (s *pipeServer) dialFrom(address string) net.Conn {
	near, far := net.Pipe()
	s.t.Cleanup(func() { far.Close() })
	s.arrivals <- arrival{conn: addressed{near, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))}}
	synctest.Wait()
	return far
}

func (s *pipeServer) dial() net.Conn { return s.dialFrom("127.0.0.1:1") }

func echo(c *stream.Conn) error {
	for {
		m, err := c.ReadMessage()
		if err == nil {
			err = c.Send(m)
		}
		if err != nil {
			return err
		}
	}
}

// echoes reports whether the server answers a message of that size on peer.
func echoes(peer net.Conn, size int) bool {
	wire := wiretest.Stream(sized(size)...)
	if _, err := peer.Write(wire); err != nil {
		return false
	}
	got := make([]byte, len(wire))
	io.ReadFull(peer, got)
	return string(got) == string(wire)
}

func TestServeBacksOffAfterAcceptErrors(t *testing.T) {
	onServer(t, stream.Config{}, echo, func(t *testing.T, s *pipeServer) {
		outOfFiles := arrival{err: os.NewSyscallError("accept", syscall.EMFILE)}
		start := time.Now()
		for range 20 {
			s.arrivals <- outOfFiles
		}
		wiretest.Equal(t, true, echoes(s.dial(), 1))
		wiretest.Equal(t, 1275*time.Millisecond+12*time.Second, time.Since(start))
		s.logs(append(slices.Repeat([]string{"ERROR*cannot accept"}, 10), "omitted=7", "cannot accept", "cannot accept")...)

		start = time.Now()
		s.arrivals <- outOfFiles
		s.dial()
		wiretest.Equal(t, 5*time.Millisecond, time.Since(start))
	})
}

func TestServeEndsWithItsListener(t *testing.T) {
	onServer(t, stream.Config{}, echo, func(t *testing.T, s *pipeServer) {
		peer := s.dial()
		s.Close()
		wiretest.ErrorIs(t, s.result(), net.ErrClosed)
		wiretest.Equal(t, false, echoes(peer, 1))
	})
}

func TestAHandlerEndsOnlyItsOwnConnection(t *testing.T) {
	handle := func(c *stream.Conn) error {
		m, err := c.ReadMessage()
		if err != nil {
			return err
		}
		c.Send(m)
		switch m.Class {
		case 1:
			panic(string(m.Content))
		case 2:
			return errors.New(string(m.Content))
		case 3:
			return fmt.Errorf("database: %w", io.EOF)
		case 4:
			return fmt.Errorf("database: %w", syscall.ECONNRESET)
		case 5:
			runtime.Goexit()
		}
		return echo(c)
	}
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		bystander := s.dial()
		for class := range uint8(5) {
			peer, wire := s.dial(), wiretest.Stream(message.Message{Class: class + 1, Content: []byte("\x1b[2J\nforged")})
			peer.Write(wire)
			wiretest.Equal(t, wire, readAll(peer)())
		}
		wiretest.Equal(t, true, echoes(bystander, 1))

		// Leaving is not worth a line, even inside a message, and nor is a shutdown.
		s.dial().Close()
		cutShort := s.dial()
		cutShort.Write([]byte{0, 0, 9})
		cutShort.Close()
		synctest.Wait()
		s.shutDown()
		wiretest.NoError(t, s.result())
		s.logs(`ERROR*panicked*remote=127.0.0.1:1*"\x1b[2J\nforged"*serve_test.go`, `WARN*"\x1b[2J\nforged"`, "WARN*database", "WARN*database")
	})
}

func TestShutdownDeliversLastWords(t *testing.T) {
	all := sized(100_000, 5)
	handle := func(c *stream.Conn) error {
		c.Send(all[0])
		_, err := c.ReadMessage()
		time.Sleep(time.Second)
		if errors.Is(err, stream.ErrShutdown) {
			c.Send(all[1])
		}
		time.Sleep(time.Minute) // saving the player
		return err
	}
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		peer, start := s.dial(), time.Now()
		s.shutDown()
		<-s.closed
		time.Sleep(3 * time.Second)
		wiretest.Equal(t, wiretest.Stream(all...), readAll(peer)())
		wiretest.NoError(t, s.result())
		wiretest.Equal(t, 61*time.Second, time.Since(start))
		s.logs()
	})
}

func TestShutdownEndsHandlersThatOnlySend(t *testing.T) {
	for grace, want := range map[time.Duration]time.Duration{0: 2 * time.Second, 5 * time.Second: 5 * time.Second} {
		var ended error
		var endedAt time.Time
		handle := func(c *stream.Conn) (err error) {
			for err == nil {
				err = c.SendContext(context.Background(), sized(1000)[0])
			}
			ended, endedAt = err, time.Now()
			return err
		}
		onServer(t, stream.Config{GracePeriod: grace, MaxQueue: 4000}, handle, func(t *testing.T, s *pipeServer) {
			s.dial()
			start := time.Now()
			s.shutDown()
			wiretest.NoError(t, s.result())
			wiretest.ErrorIs(t, ended, stream.ErrShutdown)
			wiretest.ErrorIs(t, ended, net.ErrClosed)
			wiretest.Equal(t, want, endedAt.Sub(start))
			s.logs("INFO*may not have arrived*slow peer")
		})
	}
}

// tardy is slow to say where it comes from, as one behind the PROXY protocol is.
type tardy struct{ net.Conn }

func (tardy) RemoteAddr() net.Addr { time.Sleep(time.Second); return nil }

func TestAConnectionThatStartsLateHearsOfTheShutdown(t *testing.T) {
	onServer(t, stream.Config{}, echo, func(t *testing.T, s *pipeServer) {
		near, _ := net.Pipe()
		start := time.Now()
		s.arrivals <- arrival{conn: tardy{near}}
		wiretest.Equal(t, true, echoes(s.dial(), 1))
		wiretest.Equal(t, 0, time.Since(start))
		s.shutDown()
		wiretest.NoError(t, s.result())
		wiretest.Equal(t, true, time.Since(start) < 3*time.Second)
	})
}

func TestConnectionsAreCapped(t *testing.T) {
	onServer(t, stream.Config{MaxConns: 2}, echo, func(t *testing.T, s *pipeServer) {
		first, second := s.dial(), s.dial()
		for range 100 {
			wiretest.Equal(t, false, echoes(s.dial(), 1))
		}
		wiretest.Equal(t, true, echoes(second, 1))
		first.Close()
		synctest.Wait()
		wiretest.Equal(t, true, echoes(s.dial(), 1))
		time.Sleep(10 * time.Second)
		wiretest.Equal(t, false, echoes(s.dial(), 1))
		s.logs(append(slices.Repeat([]string{"WARN*MaxConns*limit=2"}, 10), "WARN*omitted=90")...)
	})
}

// The addresses are only labels on pipes.
func TestOneAddressCannotTakeEveryPlace(t *testing.T) {
	onServer(t, stream.Config{MaxConnsPerAddress: 1}, echo, func(t *testing.T, s *pipeServer) {
		first := s.dialFrom("192.0.2.1:1")
		for _, c := range []struct {
			address  string
			admitted bool
		}{
			{"192.0.2.1:2", false}, {"[::ffff:192.0.2.1]:3", false}, {"192.0.2.2:1", true},
			{"[2001:db8::1]:1", true}, {"[2001:db8::2]:1", false}, {"[2001:db8:0:1::1]:1", true},
			{"10.0.0.1:1", true}, {"10.0.0.1:2", true}, {"127.0.0.1:1", true}, {"127.0.0.1:2", true},
		} {
			if got := echoes(s.dialFrom(c.address), 1); got != c.admitted {
				t.Errorf("%s admitted: %v", c.address, got)
			}
		}
		first.Close()
		synctest.Wait()
		wiretest.Equal(t, true, echoes(s.dialFrom("192.0.2.1:4"), 1))
		s.logs("WARN*MaxConnsPerAddress*192.0.2.1/32", "192.0.2.1/32", "2001:db8::/64")
	})
	for limit, want := range map[int]bool{0: false, -1: true} {
		onServer(t, stream.Config{MaxConnsPerAddress: limit}, echo, func(t *testing.T, s *pipeServer) {
			for range 256 {
				wiretest.Equal(t, true, echoes(s.dialFrom("192.0.2.1:1"), 1))
			}
			wiretest.Equal(t, want, echoes(s.dialFrom("192.0.2.1:1"), 1))
		})
	}
}
