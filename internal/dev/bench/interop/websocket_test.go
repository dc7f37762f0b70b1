package interop

import (
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/ws"
)

func serveWebSocket(t *testing.T) (url string, accepted func() *stream.Conn) {
	listener := ws.NewListener()
	web := httptest.NewServer(listener)
	t.Cleanup(web.Close)
	return web.URL, serving(t, func(handle func(*stream.Conn) error) error {
		return stream.Serve(t.Context(), listener, stream.Config{}, handle)
	})
}

func TestWebSocket(t *testing.T) {
	testTransport(t, func(t *testing.T) (client, server *stream.Conn) {
		url, accepted := serveWebSocket(t)
		conn, err := ws.Dial(t.Context(), url)
		wiretest.NoError(t, err)
		return bounded(t, stream.NewConn(conn)), accepted()
	})
}

func TestWebSocketFramesNeedNotMatchMessages(t *testing.T) {
	url, accepted := serveWebSocket(t)
	client, _, err := websocket.Dial(t.Context(), url, nil)
	wiretest.NoError(t, err)
	defer client.CloseNow()
	server := accepted()
	first, second := message.Message{Class: 1, Content: []byte("hello")}, message.Message{Class: 2}
	// Past the 32 KiB that the library allows a WebSocket message by default.
	large := message.Message{Class: 3, Content: wiretest.Noise(3, 40_000)}
	frames := append(wiretest.Split(wiretest.Encode(t, first), 4),
		slices.Concat(wiretest.Encode(t, second), wiretest.Encode(t, first)), nil, wiretest.Encode(t, large))
	wiretest.Equal(t, 3+3, len(frames))
	for _, frame := range frames {
		wiretest.NoError(t, client.Write(t.Context(), websocket.MessageBinary, frame))
	}
	expect(t, server, first, second, first, large)
}
