package interop

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

func serveTLS(ctx context.Context, listener net.Listener, config *tls.Config, handle func(*stream.Conn) error) error {
	return stream.Serve(ctx, tls.NewListener(listener, config), stream.Config{}, handle)
}

func TestTLS(t *testing.T) {
	// An HTTPS test server comes with a certificate and a client that trusts it.
	https := httptest.NewTLSServer(nil)
	https.Close()
	serverConfig := &tls.Config{Certificates: https.TLS.Certificates}
	roots := https.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs

	testTransport(t, func(t *testing.T) (client, server *stream.Conn) {
		listener, err := net.Listen("tcp", loopback)
		wiretest.NoError(t, err)
		accepted := serving(t, func(handle func(*stream.Conn) error) error {
			return serveTLS(t.Context(), listener, serverConfig, handle)
		})
		socket, err := net.Dial("tcp", listener.Addr().String())
		wiretest.NoError(t, err)
		// Serve calls its handler only after the handshake, which the client would put off until it sends.
		secure := tls.Client(socket, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
		wiretest.NoError(t, secure.HandshakeContext(t.Context()))
		return bounded(t, stream.NewConn(secure)), accepted()
	})
}
