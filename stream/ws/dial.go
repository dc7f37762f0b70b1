package ws

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
)

// Dialer holds the options for connecting. The zero value is ready to use.
type Dialer struct {
	// TLSConfig is for wss URLs. If it is nil, the system's roots are trusted.
	TLSConfig *tls.Config
	// Header is added to the upgrade request, for a token or a cookie.
	Header http.Header
}

// Dial is [Dialer.Dial] with no options.
func Dial(ctx context.Context, url string) (net.Conn, error) { return Dialer{}.Dial(ctx, url) }

// Dial connects to a ws or wss URL, and returns a connection for stream.NewConn.
// ctx bounds only the connecting. Like a browser, Dial follows no redirect. It
// uses the proxy that [http.ProxyFromEnvironment] names.
//
// Under js/wasm there are no sockets, and the error is [errors.ErrUnsupported].
func (d Dialer) Dial(ctx context.Context, url string) (net.Conn, error) {
	c, err := d.dial(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("ws: %w", err)
	}
	return c, nil
}
