package stream_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// These tests run on a simulated clock, over a pipe that passes for another kind
// of connection.

// scripted is an opaque connection whose end of input and Close can be made to fail.
type scripted struct {
	net.Conn
	endOfInput, closeErr error
}

func (s scripted) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if err == io.EOF && s.endOfInput != nil {
		err = s.endOfInput
	}
	return n, err
}

func (s scripted) Close() error { s.Conn.Close(); return s.closeErr }

// layer says what it runs over, as TLS does.
type layer struct {
	net.Conn
	goodbye func()
}

func (l layer) NetConn() net.Conn { return l.Conn }
func (l layer) CloseWrite() error { l.goodbye(); return nil }

const never = time.Hour

// A peerScript says what a peer does while we close, and when.
type peerScript struct {
	heartbeat, leaves time.Duration // 0 for no heartbeat, and for staying
	acks, resets      time.Duration // if acks is 0, the system shows none
	endOfInput        error
	layered           bool
}

// closeAgainst sends a message and closes. It returns the result, and how long that took.
func closeAgainst(t *testing.T, script peerScript) (took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		pipe, peer := net.Pipe()
		start := time.Now()
		near := hidden(scripted{Conn: pipe, endOfInput: script.endOfInput})
		if script.layered {
			near = layer{near, func() {
				if time.Since(start) < script.acks {
					t.Error("the goodbye came before the messages were acknowledged")
				}
			}}
		}
		c := stream.NewConnOnSystem(near, func(socket.Status) (status socket.Status) {
			if status.Known = script.acks > 0; time.Since(start) < script.acks {
				status.Unacked = 100
			}
			status.Ended = script.resets > 0 && time.Since(start) >= script.resets
			return status
		})
		readAll(peer)
		if script.heartbeat > 0 {
			go drip(peer, make([]byte, 1000), 1, script.heartbeat)
		}
		if leaves := max(script.leaves, script.resets); leaves > 0 {
			time.AfterFunc(leaves, func() { peer.Close() })
		}
		wiretest.NoError(t, c.Send(message.Message{}))
		err = c.Close()
		took = time.Since(start).Truncate(50 * time.Millisecond)
		time.Sleep(time.Minute)
	})
	return took, err
}

func TestCloseIsNilOnlyOnEvidence(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	windowsReset := &net.OpError{Op: "read", Err: os.NewSyscallError("wsarecv", syscall.Errno(10054))}
	for name, c := range map[string]struct {
		peer peerScript
		took time.Duration
		want error
	}{
		"acks, then closes":          {peerScript{acks: 100 * ms, leaves: 300 * ms}, 300 * ms, nil},
		"acks, then is silent":       {peerScript{acks: 3 * s}, 3500 * ms, nil},
		"acks, and sends at 30 Hz":   {peerScript{acks: 3 * s, heartbeat: 33 * ms}, 4750 * ms, nil},
		"acks, and sends while busy": {peerScript{acks: 1, heartbeat: 100 * ms, leaves: 1500 * ms}, 1500 * ms, nil},
		"half-closes, then acks":     {peerScript{acks: 2 * s, leaves: s}, 2 * s, nil},
		"never acks":                 {peerScript{acks: never}, 10 * s, stream.ErrSlowPeer},
		"half-closes, then resets":   {peerScript{acks: never, resets: s}, s, syscall.ECONNRESET},
		"acks, but resets":           {peerScript{acks: 1, resets: 100 * ms, endOfInput: windowsReset}, 100 * ms, windowsReset},
		"times out in the system":    {peerScript{acks: never, resets: s, endOfInput: syscall.ETIMEDOUT}, s, syscall.ETIMEDOUT},

		"no acks shown; closes":       {peerScript{leaves: 300 * ms}, 300 * ms, nil},
		"no acks shown; is silent":    {peerScript{}, s, stream.ErrUnconfirmed},
		"no acks shown; reads slowly": {peerScript{heartbeat: 100 * ms, leaves: 4 * s}, 4 * s, nil},
		"no acks shown; never leaves": {peerScript{heartbeat: 100 * ms}, 10 * s, stream.ErrUnconfirmed},
		"no acks shown; resets":       {peerScript{leaves: 300 * ms, endOfInput: windowsReset}, 300 * ms, windowsReset},
	} {
		for _, c.peer.layered = range []bool{false, true} {
			took, err := closeAgainst(t, c.peer)
			if !errors.Is(err, c.want) || took != c.took || isTimeout(err) {
				t.Errorf("%s (layered: %v): got %v after %v, want %v after %v", name, c.peer.layered, err, took, c.want, c.took)
			}
		}
	}
}

func isTimeout(err error) bool {
	var netErr net.Error
	return errors.As(err, &netErr) && netErr.Timeout() || os.IsTimeout(err) ||
		errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
}

func TestALayersGoodbyeCannotHoldUpClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, peer := net.Pipe()
		var closed atomic.Bool
		stuck := layer{hidden(pipe), func() { pipe.Write([]byte("goodbye")); closed.Store(true) }}
		c := stream.NewConnOnSystem(stuck, func(socket.Status) socket.Status { return socket.Status{Known: !closed.Load()} })
		go peer.Read(make([]byte, 6))
		wiretest.NoError(t, c.Send(message.Message{}))
		start := time.Now()
		wiretest.NoError(t, c.Close())
		wiretest.Equal(t, 1750*time.Millisecond, time.Since(start))
	})
}

func TestAnUnacknowledgedGoodbye(t *testing.T) {
	for uncounted, want := range map[bool]error{false: nil, true: stream.ErrSlowPeer} {
		synctest.Test(t, func(t *testing.T) {
			pipe, peer := net.Pipe()
			var said atomic.Bool
			c := stream.NewConnOnSystem(layer{hidden(pipe), func() { said.Store(true) }}, func(socket.Status) socket.Status {
				if said.Load() {
					return socket.Status{Known: true, Unacked: 1, Uncounted: uncounted}
				}
				return socket.Status{Known: true}
			})
			readAll(peer)
			wiretest.NoError(t, c.Send(message.Message{}))
			start := time.Now()
			wiretest.ErrorIs(t, c.Close(), want)
			wiretest.Equal(t, want == nil, time.Since(start) < 2*time.Second)
		})
	}
}

func TestAnEarlierEndOfInputProvesNothing(t *testing.T) {
	sink := func(conn net.Conn) net.Conn { return opaque{conn, io.Discard.Write} }
	onPipe(t, sink, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		peer.Close()
		wiretest.ErrorIs(t, pendingRead(c)(), io.EOF)
		wiretest.NoError(t, c.Send(message.Message{}))
		wiretest.ErrorIs(t, c.Close(), stream.ErrUnconfirmed)
	})
}

func TestCloseReturnsTheConnectionsOwnError(t *testing.T) {
	failure := errors.New("cannot close")
	failing := func(conn net.Conn) net.Conn { return scripted{Conn: conn, closeErr: failure} }
	for _, wrap := range []func(net.Conn) net.Conn{failing, func(conn net.Conn) net.Conn { return layer{failing(conn), func() {}} }} {
		for sends := range 2 {
			onPipe(t, wrap, func(t *testing.T, c *stream.Conn, peer net.Conn) {
				readAll(peer)
				for range sends {
					wiretest.NoError(t, c.Send(message.Message{}))
				}
				wiretest.ErrorIs(t, c.Close(), failure)
				wiretest.ErrorIs(t, c.Close(), failure)
			})
		}
	}
}

func TestCloseAfterAbortClaimsNothing(t *testing.T) {
	onPipe(t, hidden, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		readAll(peer)
		wiretest.NoError(t, c.Send(message.Message{}))
		synctest.Wait()
		c.Abort()
		wiretest.ErrorIs(t, c.Close(), net.ErrClosed)
	})
}

// The write takes the reset, so the read gets a plain end of file, and gets it first.
func TestAResetThatAWriteMeetsReachesTheReader(t *testing.T) {
	for fails, want := range map[error]error{syscall.ECONNRESET: syscall.ECONNRESET, syscall.ETIMEDOUT: syscall.ETIMEDOUT, syscall.EPIPE: io.EOF} {
		slow := func(conn net.Conn) net.Conn {
			return opaque{conn, func([]byte) (int, error) { time.Sleep(time.Millisecond); return 0, fails }}
		}
		onPipe(t, slow, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			peer.Close()
			wiretest.NoError(t, c.Send(message.Message{}))
			wiretest.ErrorIs(t, pendingRead(c)(), want)
			wiretest.ErrorIs(t, pendingRead(c)(), want)
			time.Sleep(time.Minute)
		})
	}
}

func TestALayerIsKeptWhileAcknowledgementsCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, _ := net.Pipe() // never read, as when the system does not wake a blocked write
		start := time.Now()
		c := stream.NewConnOnSystem(layer{pipe, func() {}}, func(socket.Status) socket.Status {
			return socket.Status{Known: true, Unacked: 1000 - int(min(time.Since(start), 90*time.Second)/(9*time.Second))}
		})
		wiretest.NoError(t, c.Send(message.Message{}))
		wiretest.ErrorIs(t, pendingRead(c)(), stream.ErrSlowPeer)
		wiretest.Equal(t, 100*time.Second, time.Since(start))
	})
}

func TestAWriteThatIgnoresItsDeadlineIsEnded(t *testing.T) {
	deaf := func(conn net.Conn) net.Conn { return opaque{conn, conn.Read} }
	onPipe(t, deaf, func(t *testing.T, c *stream.Conn, _ net.Conn) {
		start := time.Now()
		wiretest.NoError(t, c.Send(message.Message{}))
		wiretest.ErrorIs(t, pendingRead(c)(), stream.ErrSlowPeer)
		wiretest.Equal(t, 11*time.Second, time.Since(start))
	})
}
