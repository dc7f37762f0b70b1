package stream_test

import (
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// wantPermanent fails the test if a caller that retries timeouts would retry call.
func wantPermanent(t *testing.T, call func() error) {
	t.Helper()
	for range 2 {
		if err := call(); err == nil || isTimeout(err) || !strings.Contains(err.Error(), "cannot recover") {
			t.Fatalf("got %v, want an error that is not a timeout", err)
		}
	}
}

func TestADeadlineInAHandshakeIsPermanent(t *testing.T) {
	for name, reader := range map[string]func(net.Conn) io.Reader{
		"Conn":         func(conn net.Conn) io.Reader { return stream.NewConn(conn) },
		"wrapped Conn": func(conn net.Conn) io.Reader { return stream.NewConn(layer{Conn: conn}) },
		"Reader":       func(conn net.Conn) io.Reader { return stream.NewReader(conn) },
		"batch.Reader": func(conn net.Conn) io.Reader { return batch.NewReader(conn) },
	} {
		t.Run(name, func(t *testing.T) {
			server, _ := tlsBeforeHandshake(t)
			server.SetReadDeadline(time.Now())
			r := reader(server)
			wantPermanent(t, func() error {
				_, err := r.Read(make([]byte, 1))
				server.SetReadDeadline(time.Time{})
				return err
			})
		})
	}
}

func TestADeadlineAfterTheHandshakeCanBeRetried(t *testing.T) {
	near, peer := tlsPair(t)
	c := stream.NewConn(near)
	near.SetReadDeadline(time.Now())
	wiretest.ErrorIs(t, pendingRead(c)(), os.ErrDeadlineExceeded)
	near.SetReadDeadline(time.Time{})
	peer.Write(make([]byte, 6))
	wiretest.NoError(t, pendingRead(c)())
}

func TestAFailedWriteIsNeverATimeout(t *testing.T) {
	w := stream.NewWriter(writerFunc(func([]byte) (int, error) { return 3, os.ErrDeadlineExceeded }))
	wantPermanent(t, func() error { return w.WriteMessage(message.Message{}) })

	gaveUp := func(conn net.Conn) net.Conn {
		return opaque{conn, func([]byte) (int, error) { return 0, syscall.ETIMEDOUT }}
	}
	onPipe(t, gaveUp, func(t *testing.T, c *stream.Conn, _ net.Conn) {
		c.Send(message.Message{})
		wantPermanent(t, func() error { return pendingRead(c)() })
		wantPermanent(t, func() error { return c.Send(message.Message{}) })
		wantPermanent(t, c.Close)
	})
}
