package interop

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// webSocket gives a Conn the closing handshake, whose answer shows that the peer
// has read everything.
type webSocket struct {
	net.Conn
	ws        *websocket.Conn
	closing   atomic.Bool
	handshake func() error // makes the handshake once, and returns its result
}

func (c *webSocket) CloseWrite() error { c.closing.Store(true); return c.handshake() }

func (c *webSocket) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, net.ErrClosed) && c.closing.Load() && c.handshake() == nil {
		err = io.EOF // the handshake took the peer's answer
	}
	return n, err
}

func (c *webSocket) Close() error {
	c.ws.CloseNow() // which fails only if the handshake has closed it already
	c.Conn.Close()
	return nil
}

func overWebSocket(ws *websocket.Conn) *stream.Conn {
	handshake := sync.OnceValue(func() error { return ws.Close(websocket.StatusNormalClosure, "") })
	return stream.NewConn(&webSocket{Conn: websocket.NetConn(context.Background(), ws, websocket.MessageBinary), ws: ws, handshake: handshake})
}

func serveWebSocket(handle func(*stream.Conn)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if err != nil {
			return // Accept has answered the request
		}
		conn := overWebSocket(ws)
		defer conn.Close()
		handle(conn)
	}
}

func dialWebSocket(t *testing.T) (client *websocket.Conn, server *stream.Conn) {
	handle, accepted := handOver(t)
	web := httptest.NewServer(serveWebSocket(handle))
	t.Cleanup(web.Close)
	client, _, err := websocket.Dial(t.Context(), web.URL, nil)
	wiretest.NoError(t, err)
	t.Cleanup(func() { client.CloseNow() })
	return client, accepted()
}

func TestWebSocket(t *testing.T) {
	testTransport(t, func(t *testing.T) (client, server *stream.Conn) {
		ws, server := dialWebSocket(t)
		return bounded(t, overWebSocket(ws)), server
	})
}

func TestWebSocketFramesNeedNotMatchMessages(t *testing.T) {
	ws, server := dialWebSocket(t)
	first, second := message.Message{Class: 1, Content: []byte("hello")}, message.Message{Class: 2}
	// Past the 32 KiB that the library allows a WebSocket message by default.
	large := message.Message{Class: 3, Content: wiretest.Noise(3, 40_000)}
	frames := append(wiretest.Split(wiretest.Encode(t, first), 4),
		slices.Concat(wiretest.Encode(t, second), wiretest.Encode(t, first)), nil, wiretest.Encode(t, large))
	wiretest.Equal(t, 3+3, len(frames))
	for _, frame := range frames {
		wiretest.NoError(t, ws.Write(t.Context(), websocket.MessageBinary, frame))
	}
	expect(t, server, first, second, first, large)
}
