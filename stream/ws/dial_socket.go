//go:build !js

package ws

import (
	"context"
	"net/http"
	"net/http/httptrace"

	"github.com/coder/websocket"
)

func (d Dialer) dial(ctx context.Context, url string) (*conn, error) {
	c := &conn{client: true}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: d.TLSConfig}
	defer transport.CloseIdleConnections() // a refused upgrade leaves one
	handshake, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{
		HTTPClient: &http.Client{
			Transport:     upgradeTransport{transport, c},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		HTTPHeader:      d.Header,
		CompressionMode: websocket.CompressionDisabled,
	})
	if err != nil {
		if c.socket != nil {
			c.socket.Close()
		}
		return nil, err
	}
	handshake.CloseNow()
	c.remote = c.socket.RemoteAddr()
	return c, nil
}

// upgradeTransport is a RoundTripper that gives an upgraded socket to a conn.
type upgradeTransport struct {
	transport *http.Transport
	conn      *conn
}

func (u upgradeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { u.conn.setSocket(got.Conn) }}
	response, err := u.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err == nil && response.StatusCode == http.StatusSwitchingProtocols {
		// The body reads the socket, after any frames that came with the response.
		u.conn.in.source = response.Body
		response.Body = keptOpen{u.conn.socket}
	}
	return response, err
}
