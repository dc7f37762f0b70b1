//go:build interop

package peer

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

var transports = map[string]transport{"tcp": overTCP, "tls": overTLS, "ws": overWebSocket}

func TestInterop(t *testing.T) {
	clients := strings.Fields(os.Getenv("INTEROP_CLIENTS"))
	if len(clients) == 0 {
		t.Fatal(`INTEROP_CLIENTS must name at least one runner, as in "dotnet=/path/to/runner"`)
	}
	for _, client := range clients {
		name, path, _ := strings.Cut(client, "=")
		t.Run(name, func(t *testing.T) {
			playAll(t, func(t *testing.T) *runner { return startRunner(t, path) })
		})
	}
}

// TestGoClientOnEveryTransport takes real time, so plain "go test" leaves it out.
func TestGoClientOnEveryTransport(t *testing.T) {
	playAll(t, func(t *testing.T) *runner { return startGoRunner(t, dialURL) })
}

// playAll plays the script on each transport that a runner takes.
func playAll(t *testing.T, start func(*testing.T) *runner) {
	played := false
	traits := start(t).traits
	for _, trait := range traits {
		over := transports[trait]
		if over == nil {
			continue
		}
		played = true
		for _, c := range script {
			if c.udp && slices.Contains(traits, "stream-only") {
				continue
			}
			t.Run(trait+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				c.play(t, start(t), listenOnLoopback(t), over)
			})
		}
	}
	if !played {
		t.Fatal("the runner names no transport")
	}
}

func startRunner(t *testing.T, path string) *runner {
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, path)
	cmd.Stderr, cmd.WaitDelay = t.Output(), time.Second
	commands, err := cmd.StdinPipe()
	wiretest.NoError(t, err)
	events, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	t.Cleanup(func() {
		defer kill()
		commands.Close()
		defer time.AfterFunc(scriptPatience, kill).Stop()
		wiretest.NoError(t, cmd.Wait())
	})
	return attach(t, commands, events)
}

func overTLS(t *testing.T, l net.Listener) (net.Listener, string, string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	wiretest.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "127.0.0.1"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	wiretest.NoError(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return tls.NewListener(l, config), "tls://" + l.Addr().String(), pinOf(der)
}

func pinOf(certificate []byte) string { return fmt.Sprintf("%x", sha256.Sum256(certificate)) }

func overWebSocket(t *testing.T, l net.Listener) (net.Listener, string, string) {
	sockets := ws.NewListener()
	web := &http.Server{Handler: sockets}
	go web.Serve(l)
	t.Cleanup(func() { web.Close() })
	return sockets, "ws://" + l.Addr().String() + "/", "00"
}

func dialURL(url, pin string) (net.Conn, error) {
	switch scheme, address, _ := strings.Cut(url, "://"); scheme {
	case "ws":
		return ws.Dial(context.Background(), url)
	case "tls":
		return tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if pinOf(state.PeerCertificates[0].Raw) != pin {
				return errors.New("the certificate is not the pinned one")
			}
			return nil
		}})
	default:
		return net.Dial(scheme, address)
	}
}
