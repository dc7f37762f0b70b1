package stream_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// These tests run over pipes on a simulated clock. Those over sockets are in
// conn_socket_test.go.

// onPipe runs test with a Conn over wrap(pipe), and the pipe's far end.
func onPipe(t *testing.T, wrap func(net.Conn) net.Conn, test func(t *testing.T, c *stream.Conn, peer net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		near, peer := net.Pipe()
		c := stream.NewConn(wrap(near))
		defer peer.Close()
		defer c.Abort()
		test(t, c, peer)
	})
}

func bare(conn net.Conn) net.Conn { return conn }

// opaque hides what kind of connection it is, as a WebSocket does.
type opaque struct {
	net.Conn
	write writerFunc
}

func (o opaque) Write(p []byte) (int, error) { return o.write(p) }

func (opaque) LocalAddr() net.Addr { return &net.UDPAddr{} }

func hidden(conn net.Conn) net.Conn { return opaque{conn, conn.Write} }

// later runs f beside the test, and returns a function that waits for its result.
func later[T any](f func() T) func() T {
	result := make(chan T, 1)
	go func() { result <- f() }()
	return func() T { return <-result }
}

func pendingRead(c *stream.Conn) func() error {
	return later(func() error { _, err := c.ReadMessage(); return err })
}

func readAll(conn net.Conn) func() []byte {
	return later(func() []byte { b, _ := io.ReadAll(conn); return b })
}

func TestQueuedMessagesShareOneWrite(t *testing.T) {
	writes := 0
	counting := func(conn net.Conn) net.Conn {
		return opaque{conn, func(p []byte) (int, error) { writes++; return conn.Write(p) }}
	}
	onPipe(t, counting, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		messages := sized(slices.Repeat([]int{64}, 500)...)
		want, start := append(wiretest.Stream(messages...), "raw"...), time.Now()
		for _, m := range messages {
			wiretest.NoError(t, c.Send(m))
			wiretest.Scribble(m.Content)
			synctest.Wait()
		}
		c.AllowAnyFraming()
		wiretest.NoError(t, c.SendEncoded([]byte("raw")))
		got := make([]byte, len(want))
		io.ReadFull(peer, got)
		wiretest.Equal(t, want, got)
		wiretest.Equal(t, 2, writes)
		wiretest.Equal(t, 0, time.Since(start))
	})
}

func TestOverflowDropsThePeer(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c.SetMaxQueue(0)
		read := pendingRead(c)
		for range 4 {
			wiretest.NoError(t, c.Send(message.Message{Content: make([]byte, 1<<20-6)}))
		}
		wiretest.ErrorIs(t, c.SendEncoded(wiretest.Stream(message.Message{})), stream.ErrSlowPeer)
		wiretest.ErrorIs(t, read(), stream.ErrSlowPeer)
		wiretest.ErrorIs(t, c.Send(message.Message{}), stream.ErrSlowPeer)
		wiretest.ErrorIs(t, c.Close(), stream.ErrSlowPeer)
	})
}

func TestOversizeSendsHarmNothing(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		ctx, got := t.Context(), readAll(peer)
		wiretest.Fails(t, c.Send(sized(1<<20 + 1)[0]), message.ErrTooLarge)
		c.SetMaxSize(10)
		c.SetMaxSendSize(10)
		c.AllowAnyFraming()
		c.SetMaxQueue(100)
		all := sized(10, 11)
		wiretest.Fails(t, c.Send(all[1]), message.ErrTooLarge)
		wiretest.NoError(t, c.Send(all[0]))
		wiretest.Fails(t, c.SendContext(ctx, all[1]), message.ErrTooLarge)
		wiretest.Fails(t, c.SendEncoded(make([]byte, 101)), message.ErrTooLarge)
		wiretest.Fails(t, c.SendEncodedContext(ctx, make([]byte, 101)), message.ErrTooLarge)
		wiretest.NoError(t, c.SendEncodedContext(ctx, make([]byte, 100)))
		wiretest.NoError(t, c.SendContext(ctx, all[0]))

		go peer.Write(wiretest.Stream(all[1]))
		_, err := c.ReadMessage()
		wiretest.Fails(t, err, message.ErrTooLarge)
		_, err = c.Read(make([]byte, 1))
		wiretest.Fails(t, err, message.ErrTooLarge)
		wiretest.NoError(t, c.Close())
		wiretest.Equal(t, slices.Concat(wiretest.Stream(all[0]), make([]byte, 100), wiretest.Stream(all[0])), got())
	})
}

func TestStalledPeerIsDroppedAndSlowOneIsNot(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c.SetSendTimeout(0)
		read := pendingRead(c)
		time.Sleep(time.Hour) // idle time does not count
		wiretest.NoError(t, c.Send(sized(10)[0]))
		for range 16 {
			time.Sleep(9 * time.Second)
			_, err := peer.Read(make([]byte, 1))
			wiretest.NoError(t, err)
		}
		synctest.Wait()
		start := time.Now()
		wiretest.NoError(t, c.Send(sized(10)[0]))
		wiretest.ErrorIs(t, read(), stream.ErrSlowPeer)
		wiretest.Equal(t, 10500*time.Millisecond, time.Since(start))
	})
}

func TestSendContextWaitsAndLeavesRoom(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c.SetMaxQueue(200)
		all := sized(44, 44, 44, 44, 44)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wiretest.NoError(t, errors.Join(c.SendContext(ctx, all[0]), c.SendContext(ctx, all[1])))
		wiretest.ErrorIs(t, c.SendEncodedContext(ctx, wiretest.Stream(message.Message{})), context.DeadlineExceeded)
		wiretest.NoError(t, errors.Join(c.Send(all[2]), c.Send(all[3])))

		waiting := later(func() error { return c.SendContext(t.Context(), all[4]) })
		synctest.Wait()
		got := readAll(peer)
		wiretest.NoError(t, waiting())
		wiretest.NoError(t, c.Close())
		wiretest.Equal(t, wiretest.Stream(all...), got())
	})
}

func TestCloseIsBoundedAndSaysSo(t *testing.T) {
	for _, wrap := range []func(net.Conn) net.Conn{bare, hidden} {
		onPipe(t, wrap, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			c.SetSendTimeout(3 * time.Second)
			c.SetMaxQueue(200)
			wiretest.NoError(t, c.Send(sized(100)[0]))
			read, waiting := pendingRead(c), later(func() error { return c.SendContext(t.Context(), message.Message{}) })
			go func() {
				for _, err := peer.Read(make([]byte, 1)); err == nil; _, err = peer.Read(make([]byte, 1)) {
					time.Sleep(400 * time.Millisecond)
				}
			}()
			synctest.Wait()
			start, second := time.Now(), later(c.Close)
			wiretest.ErrorIs(t, c.Close(), stream.ErrSlowPeer)
			wiretest.Equal(t, 3*time.Second, time.Since(start))
			wiretest.ErrorIs(t, second(), stream.ErrSlowPeer)
			wiretest.ErrorIs(t, read(), net.ErrClosed)
			wiretest.ErrorIs(t, waiting(), net.ErrClosed)
			time.Sleep(time.Second)
		})
	}
}

func TestCloseServesAPeerThatWritesFirst(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		m := sized(100_000)[0]
		wiretest.NoError(t, c.Send(m))
		got := later(func() []byte { peer.Write(make([]byte, 100_000)); return readAll(peer)() })
		start := time.Now()
		wiretest.NoError(t, c.Close())
		wiretest.Equal(t, wiretest.Stream(m), got())
		wiretest.Equal(t, 0, time.Since(start))
		wiretest.NoError(t, c.Close())
		wiretest.ErrorIs(t, c.Send(m), net.ErrClosed)
	})
}

func TestAbortDoesNotWait(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		wiretest.NoError(t, c.Send(message.Message{}))
		read, closing, start := pendingRead(c), later(c.Close), time.Now()
		synctest.Wait()
		c.Abort()
		wiretest.ErrorIs(t, read(), net.ErrClosed)
		wiretest.ErrorIs(t, closing(), net.ErrClosed)
		wiretest.Equal(t, 0, time.Since(start))
	})
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		c.Abort()
		wiretest.NoError(t, c.Close()) // nothing was lost
	})
}

func TestWriteErrorsReachBothSides(t *testing.T) {
	broken := errors.New("broken")
	for want, fails := range map[error]error{broken: broken, io.ErrShortWrite: nil} {
		failing := func(conn net.Conn) net.Conn { return opaque{conn, func([]byte) (int, error) { return 3, fails }} }
		onPipe(t, failing, func(t *testing.T, c *stream.Conn, _ net.Conn) {
			read := pendingRead(c)
			wiretest.NoError(t, c.Send(message.Message{}))
			wiretest.ErrorIs(t, read(), want)
			wiretest.ErrorIs(t, c.Send(message.Message{}), want)
			wiretest.ErrorIs(t, c.Close(), want)
		})
	}
}

func TestLastWordsOnAnUnknownConnection(t *testing.T) {
	failing := func(conn net.Conn) net.Conn {
		return opaque{conn, func([]byte) (int, error) { return 0, io.ErrClosedPipe }}
	}
	onPipe(t, failing, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		goodbye := sized(7)[0]
		go peer.Write(wiretest.Stream(goodbye))
		c.Send(goodbye)
		time.Sleep(time.Minute) // as a client does that is loading
		got, err := c.ReadMessage()
		wiretest.NoError(t, err)
		wiretest.Equal(t, goodbye, got)
		wiretest.ErrorIs(t, pendingRead(c)(), io.ErrClosedPipe)
	})
}

func TestUnknownConnectionGetsOneRetry(t *testing.T) {
	onPipe(t, hidden, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		read, start := pendingRead(c), time.Now()
		wiretest.NoError(t, c.Send(sized(10)[0]))
		wiretest.ErrorIs(t, read(), stream.ErrSlowPeer)
		wiretest.Equal(t, 10500*time.Millisecond, time.Since(start))
	})
}

func TestPendingReadGetsNothingAfterClose(t *testing.T) {
	onPipe(t, hidden, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		wiretest.NoError(t, c.Send(message.Message{}))
		read := pendingRead(c)
		synctest.Wait()
		closed := later(c.Close)
		synctest.Wait()
		peer.Write(wiretest.Stream(sized(1, 1000)...))
		wiretest.ErrorIs(t, read(), net.ErrClosed)
		readAll(peer)
		wiretest.ErrorIs(t, closed(), stream.ErrUnconfirmed)
	})
}

func TestClosingRefusesBufferedMessages(t *testing.T) {
	for _, end := range []func(*stream.Conn){(*stream.Conn).Abort, func(c *stream.Conn) { c.Close() }} {
		onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			go peer.Write(wiretest.Stream(sized(1, 2, 3, 4)...))
			var errs []error
			for _, err := range c.Views() {
				errs = append(errs, err)
				end(c)
			}
			_, readErr := c.Read(make([]byte, 1))
			wiretest.Equal(t, 2, len(errs))
			for _, err := range []error{errs[1], readErr, pendingRead(c)()} {
				wiretest.ErrorIs(t, err, net.ErrClosed)
			}
		})
	}
}

func TestConnHandsOverToAnotherFraming(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		hello, rest := sized(5)[0], bytes.Repeat([]byte("\x02hi"), 200)
		go func() { peer.Write(append(wiretest.Stream(hello), rest...)); peer.Close() }()
		for m, err := range c.Views() {
			wiretest.NoError(t, err)
			wiretest.Equal(t, hello, m)
			break
		}
		got, err := packetCodec(t, uvarint, 2).owned(t, c)
		wiretest.NoError(t, err)
		_, err = c.Read(nil)
		wiretest.NoError(t, err)
		wiretest.Equal(t, slices.Repeat([]stream.Packet{{Header: []byte{2}, Content: []byte("hi")}}, 200), got)
	})
}
