package interop

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// webSocket closes with the WebSocket handshake, which waits until the peer has
// read everything. NetConn's own Close cuts the socket if a read is pending.
type webSocket struct {
	net.Conn
	ws *websocket.Conn
}

func (c webSocket) Close() error {
	defer c.Conn.Close()
	return c.ws.Close(websocket.StatusNormalClosure, "")
}

func overWebSocket(ws *websocket.Conn) *stream.Conn {
	return stream.NewConn(webSocket{websocket.NetConn(context.Background(), ws, websocket.MessageBinary), ws})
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
