package peer

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
	"github.com/gamewire/gamewire/stream/ws"
)

// cable is a listener on loopback whose sockets have set buffers, and can be cut.
type cable struct {
	net.Listener
	buffer int
	latest atomic.Pointer[net.TCPConn]
}

func (c *cable) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err == nil {
		tcp := conn.(*net.TCPConn)
		tcp.SetWriteBuffer(c.buffer)
		tcp.SetReadBuffer(c.buffer)
		c.latest.Store(tcp)
	}
	return conn, err
}

// cut resets the latest socket, which destroys what is in its buffers.
func (c *cable) cut() {
	c.latest.Load().SetLinger(0)
	c.latest.Load().Close()
}

// overEachTransport starts a server whose sessions resume, and gives test a client that has yet to connect.
func overEachTransport(t *testing.T, buffer int, test func(*testing.T, *cable, *Server[*Conn], *Client, func() *Conn)) {
	https := httptest.NewTLSServer(nil) // for its certificate
	https.Close()
	trust := &tls.Config{RootCAs: https.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	for _, name := range []string{"tcp", "tls", "ws", "wss"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wire := &cable{Listener: listenOnLoopback(t), buffer: buffer}
			listener, address := net.Listener(wire), wire.Addr().String()
			client := NewClient(v2.Protocol)
			client.Redial = func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) }
			if name == "tls" || name == "wss" {
				listener = tls.NewListener(wire, &tls.Config{Certificates: https.TLS.Certificates})
				client.Redial = func(ctx context.Context) (net.Conn, error) {
					return (&tls.Dialer{Config: trust}).DialContext(ctx, "tcp", address)
				}
			}
			if name == "ws" || name == "wss" {
				browsers := ws.NewListener()
				site := ws.NewHTTPServer("", browsers)
				go site.Serve(listener)
				defer site.Close()
				listener = browsers
				client.Redial = func(ctx context.Context) (net.Conn, error) {
					return ws.Dialer{TLSConfig: trust}.Dial(ctx, name+"://"+address)
				}
			}
			joins := make(chan *Conn, 10)
			server := NewServer(v2.Protocol, func(c *Conn) (*Conn, error) {
				joins <- c
				return c, nil
			}, nil)
			server.Config.Logger = slog.New(slog.DiscardHandler)
			server.Config.ReadRate = -1
			server.ResumeWindow = time.Minute
			defer client.Close()
			test(t, wire, server, client, func() *Conn {
				go server.Serve(t.Context(), listener)
				conn, err := client.Redial(t.Context())
				wiretest.NoError(t, err)
				wiretest.NoError(t, client.Connect(t.Context(), conn))
				return <-joins
			})
			wiretest.Equal(t, 0, len(joins))
		})
	}
}

func numberedNote(n int) v2.Note { return v2.Note{Text: fmt.Sprint(n, strings.Repeat("x", 10_000))} }

func TestSessionsResumeOverSmallBuffersWithSlowReaders(t *testing.T) {
	const notes = 100
	overEachTransport(t, 64<<10, func(t *testing.T, wire *cable, server *Server[*Conn], client *Client, connect func() *Conn) {
		done := make(chan struct{}, 2)
		newReader := func(cutEvery int) func(v2.Note) {
			count := 0
			return func(note v2.Note) {
				if note != numberedNote(count) {
					t.Errorf("note %.5s came in place of %d", note.Text, count)
				}
				count++
				time.Sleep(2 * time.Millisecond)
				if count == notes {
					done <- struct{}{}
				} else if count%cutEvery == 0 {
					wire.cut()
				}
			}
		}
		serverReads := newReader(31)
		Handle(server, func(_ *Conn, note v2.Note) error {
			serverReads(note)
			return nil
		})
		On(client, newReader(23))
		player := connect()
		for n := range notes {
			wiretest.NoError(t, Send(player, numberedNote(n)))
			wiretest.NoError(t, Send(client, numberedNote(n)))
		}
		for range 2 {
			select {
			case <-done:
			case <-client.Context().Done():
				t.Fatal(client.Wait())
			}
		}
	})
}

// The server's system still holds most of the notes when its Close starts to wait. If it closed
// the socket, the client's next Pong would cause a reset that destroys them.
func TestASlowReaderGetsEverythingBeforeItsKick(t *testing.T) {
	const notes = 150
	overEachTransport(t, 1<<20, func(t *testing.T, wire *cable, _ *Server[*Conn], client *Client, connect func() *Conn) {
		count := 0
		On(client, func(v2.Note) {
			if count == 0 {
				time.Sleep(3500 * time.Millisecond) // as for a loading screen
			}
			count++
		})
		player := connect()
		if !socket.Of(wire.latest.Load()).Status().Known {
			t.Skip("this system does not show acknowledgements")
		}
		for n := range notes {
			wiretest.NoError(t, Send(player, numberedNote(n)))
		}
		player.Kick("over")
		wiretest.ErrorIs(t, client.Wait(), ErrKicked)
		wiretest.Equal(t, notes, count)
	})
}
