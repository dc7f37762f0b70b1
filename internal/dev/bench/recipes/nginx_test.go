//go:build interop && linux

package recipes

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pires/go-proxyproto"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

// behindProxy gives a request the address that nginx saw. It believes only a proxy on this machine.
func behindProxy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy, _ := netip.ParseAddrPort(r.RemoteAddr)
		player, err := netip.ParseAddr(r.Header.Get("X-Real-IP"))
		if proxy.Addr().IsLoopback() && err == nil {
			r.RemoteAddr = netip.AddrPortFrom(player, 0).String()
		}
		next.ServeHTTP(w, r)
	})
}

func serveBehindNginx(ctx context.Context, server *peer.Server[*peer.Conn], web, tcp net.Listener) error {
	browsers := ws.NewListener()
	site := ws.NewHTTPServer("", behindProxy(browsers))
	defer site.Close()
	go site.Serve(web)
	others := &proxyproto.Listener{Listener: tcp, ConnPolicy: proxyproto.TrustProxyHeaderFrom(net.IPv4(127, 0, 0, 1))}
	return server.Serve(ctx, browsers, others)
}

// These public addresses are reserved for documentation. TestMain gives them to the loopback device.
const ada, bob = "203.0.113.1", "203.0.113.2"

// deployment is a game behind nginx.
type deployment struct {
	*nginx
	joins   chan *peer.Conn
	leaves  atomic.Int32
	logFile string
}

func deploy(t *testing.T) *deployment {
	d := &deployment{joins: make(chan *peer.Conn, 10), logFile: filepath.Join(t.TempDir(), "game.log")}
	log, err := os.Create(d.logFile)
	wiretest.NoError(t, err)
	server := peer.NewServer(Protocol, func(c *peer.Conn) (*peer.Conn, error) {
		d.joins <- c
		return c, nil
	}, func(*peer.Conn, error) { d.leaves.Add(1) })
	server.Config.Logger = slog.New(slog.NewTextHandler(log, nil))
	server.Config.MaxConnsPerAddress = 1
	server.ResumeWindow = time.Minute
	peer.Handle(server, func(c *peer.Conn, s Say) error { return peer.Send(c, s) })
	serveFiles(server, map[string][]byte{"": nil})

	web, err := net.Listen("tcp", "127.0.0.1:8080")
	wiretest.NoError(t, err)
	tcp, err := net.Listen("tcp", "127.0.0.1:7000")
	wiretest.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- serveBehindNginx(ctx, server, web, tcp) }()
	t.Cleanup(func() {
		stop()
		wiretest.NoError(t, <-stopped)
		log.Close()
	})
	d.nginx = startNginx(t)
	return d
}

// dialers connect to nginx at that address. The system then uses the same one for the player's end.
var dialers = map[string]func(context.Context, *tls.Config, string) (net.Conn, error){
	"browser": func(ctx context.Context, trust *tls.Config, address string) (net.Conn, error) {
		header := http.Header{"Origin": {"https://" + address}, "X-Real-Ip": {"198.51.100.9"}, "X-Forwarded-For": {"198.51.100.9"}}
		return ws.Dialer{TLSConfig: trust, Header: header}.Dial(ctx, "wss://"+address+"/play")
	},
	"tcp": func(ctx context.Context, trust *tls.Config, address string) (net.Conn, error) {
		return (&tls.Dialer{Config: trust}).DialContext(ctx, "tcp", address+":7443")
	},
}

func addressOf(c *peer.Conn) string {
	host, _, _ := net.SplitHostPort(c.NetConn().RemoteAddr().String())
	return host
}

func TestLimitsAndLogsSeeThePlayerBehindNginx(t *testing.T) {
	for name, dial := range dialers {
		t.Run(name, func(t *testing.T) {
			d := deploy(t)
			for _, address := range []string{ada, bob} {
				conn, err := dial(t.Context(), d.trust, address)
				wiretest.NoError(t, err)
				connect(t, peer.NewClient(Protocol), conn)
				wiretest.Equal(t, address, addressOf(<-d.joins))
			}
			conn, err := dial(t.Context(), d.trust, ada)
			wiretest.NoError(t, err)
			err = peer.NewClient(Protocol).Connect(t.Context(), conn)
			wiretest.ErrorIs(t, err, peer.Refusal("too many players are connected from your address"))
			log, err := os.ReadFile(d.logFile)
			wiretest.NoError(t, err)
			wiretest.Equal(t, true, strings.Contains(string(log), "remote="+ada))
		})
	}
}

func TestOnlyNginxIsBelievedAboutAnAddress(t *testing.T) {
	d := deploy(t)
	conn, err := dialers["tcp"](t.Context(), d.trust, ada)
	wiretest.NoError(t, err)
	fmt.Fprint(conn, "PROXY TCP4 198.51.100.9 127.0.0.1 1 7000\r\n")
	if err := peer.NewClient(Protocol).Connect(t.Context(), conn); err == nil {
		t.Error("a second PROXY header was accepted")
	}

	// These stand for a game whose own ports were left open to the world.
	direct := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(bob)}}
	conn, err = direct.Dial("tcp", "127.0.0.1:7000")
	wiretest.NoError(t, err)
	fmt.Fprint(conn, "PROXY TCP4 198.51.100.9 127.0.0.1 1 7000\r\n")
	if err := peer.NewClient(Protocol).Connect(t.Context(), conn); err == nil {
		t.Error("a stranger's PROXY header was accepted")
	}
	request := &http.Request{RemoteAddr: bob + ":1", Header: http.Header{"X-Real-Ip": {"198.51.100.9"}}}
	behindProxy(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(), request)
	wiretest.Equal(t, bob+":1", request.RemoteAddr)
}

func TestASessionResumesAcrossAReloadOfNginx(t *testing.T) {
	for name, dial := range dialers {
		t.Run(name, func(t *testing.T) {
			d := deploy(t)
			client := peer.NewClient(Protocol)
			client.Redial = func(ctx context.Context) (net.Conn, error) { return dial(ctx, d.trust, bob) }
			var echoed atomic.Int32
			peer.On(client, func(s Say) {
				if want := fmt.Sprint(echoed.Add(1)); s.Text != want {
					t.Errorf("%s came in place of %s", s.Text, want)
				}
			})
			conn, err := dial(t.Context(), d.trust, ada)
			wiretest.NoError(t, err)
			connect(t, client, conn)
			player := <-d.joins

			d.reload(t)
			sent := int32(0)
			for start := time.Now(); addressOf(player) != bob; time.Sleep(time.Millisecond) {
				sent++
				wiretest.NoError(t, peer.Send(client, Say{Text: fmt.Sprint(sent)}))
				if time.Since(start) > patience {
					t.Fatal("the session did not move to a new socket")
				}
			}
			_, err = peer.Call(t.Context(), client, Fetch{}) // its reply follows the echoes
			wiretest.NoError(t, err)
			wiretest.Equal(t, [3]int32{sent, 0, 0}, [3]int32{echoed.Load(), int32(len(d.joins)), d.leaves.Load()})
		})
	}
}

func TestTheManualHasThisConfigurationOfNginx(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/recipes.md")
	wiretest.NoError(t, err)
	wiretest.Equal(t, true, strings.Contains(string(manual), "```nginx\n"+nginxConf+"```"))
}
