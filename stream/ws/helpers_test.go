package ws_test

import (
	"context"
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/ws"
)

const patience = 20 * time.Second

var hello = message.Message{Class: 1, Content: []byte("hello")}

// site is a Listener on a web server.
type site struct {
	*ws.Listener
	web *httptest.Server
}

// newSite starts a site. Each of setups may change the web server first.
func newSite(t *testing.T, secure bool, setups ...func(*http.Server)) site {
	listener := ws.NewListener()
	web := httptest.NewUnstartedServer(listener)
	for _, setup := range setups {
		setup(web.Config)
	}
	if web.EnableHTTP2 = true; secure {
		web.StartTLS()
	} else {
		web.Start()
	}
	t.Cleanup(web.Close)
	t.Cleanup(func() { listener.Close() })
	return site{listener, web}
}

func (s site) url() string { return "ws" + s.web.URL[len("http"):] }

func (s site) dial(t *testing.T) net.Conn {
	t.Helper()
	dialer := ws.Dialer{TLSConfig: s.web.Client().Transport.(*http.Transport).TLSClientConfig}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel() // which must not harm the connection
	conn, err := dialer.Dial(ctx, s.url())
	wiretest.NoError(t, err)
	return bounded(t, conn)
}

func (s site) pair(t *testing.T) (client, server net.Conn) {
	client = s.dial(t)
	server, err := s.Accept()
	wiretest.NoError(t, err)
	return client, bounded(t, server)
}

// serve runs stream.Serve until the test ends.
func (s site) serve(t *testing.T, config stream.Config, handle func(*stream.Conn) error) {
	config.Logger = slog.New(slog.DiscardHandler)
	stopped := inBackground(func() error { return stream.Serve(t.Context(), s, config, handle) })
	t.Cleanup(func() { wiretest.NoError(t, await(t, stopped)) })
}

func TestMain(m *testing.M) { wiretest.RunWaiting(m) }

// overBoth runs test in parallel over ws and wss.
func overBoth(t *testing.T, test func(*testing.T, site)) {
	t.Parallel()
	for name, secure := range map[string]bool{"ws": false, "wss": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, secure))
		})
	}
}

func bounded(t *testing.T, conn net.Conn) net.Conn {
	conn.SetReadDeadline(time.Now().Add(patience))
	t.Cleanup(func() { conn.Close() })
	return conn
}

// under returns the connection that conn's frames travel on.
func under(conn net.Conn) net.Conn { return conn.(interface{ NetConn() net.Conn }).NetConn() }

func inBackground(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	return result
}

func await[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("timed out")
	}
	return v
}

func write(t *testing.T, conn net.Conn, b []byte) {
	t.Helper()
	_, err := conn.Write(b)
	wiretest.NoError(t, err)
}

func expectBytes(t *testing.T, conn net.Conn, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(conn, got)
	wiretest.NoError(t, err)
	wiretest.Equal(t, string(want), string(got))
}

func expect(t *testing.T, conn *stream.Conn, want message.Message) {
	t.Helper()
	got, err := conn.ReadMessage()
	wiretest.NoError(t, err)
	wiretest.Equal(t, want, got)
}

// The first byte of a frame.
const (
	continuation, text, binaryData = 0x0, 0x1, 0x2
	final                          = 0x80
	closing, ping, pong            = final | 0x8, final | 0x9, final | 0xa
)

// clientFrame returns a masked frame.
func clientFrame(first byte, payload []byte) []byte {
	frame := []byte{first, 0x80}
	switch n := len(payload); {
	case n < 126:
		frame[1] |= byte(n)
	case n < 1<<16:
		frame[1] |= 126
		frame = binary.BigEndian.AppendUint16(frame, uint16(n))
	default:
		frame[1] |= 127
		frame = binary.BigEndian.AppendUint64(frame, uint64(n))
	}
	mask := []byte{0x11, 0x22, 0x44, 0x88}
	frame = append(frame, mask...)
	for i, b := range payload {
		frame = append(frame, b^mask[i%len(mask)])
	}
	return frame
}

func closeCode(code uint16) []byte { return binary.BigEndian.AppendUint16(nil, code) }

// serverClose returns the close frame that a server sends.
func serverClose(code uint16) []byte { return append([]byte{closing, 2}, closeCode(code)...) }
