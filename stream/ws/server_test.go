package ws_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

// What NewHTTPServer's comment promises.
const (
	maxVisitors   = 256
	maxPerAddress = 128
	maxHeader     = 12 << 10
)

const (
	unfinished  = "GET / HTTP/1.1\r\nHost: game.test\r\n"
	pageRequest = unfinished + "\r\n"
	proxy       = "10.0.0.1" // a private address, which has no limit of its own
)

// pipeSite is a server from NewHTTPServer, with a page at / and a game at /play. Its
// connections are in memory, and seem to come from any address.
type pipeSite struct {
	t        *testing.T
	listener *wiretest.PipeListener
	players  *ws.Listener
}

// onPipeSite runs test on a fake clock. If config is not nil, the site has TLS.
func onPipeSite(t *testing.T, config *tls.Config, test func(*testing.T, *pipeSite, *logBook)) {
	book := captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		s := &pipeSite{t: t, listener: wiretest.NewPipeListener(), players: ws.NewListener()}
		routes := http.NewServeMux()
		routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "the page") })
		routes.HandleFunc("/panic", func(http.ResponseWriter, *http.Request) { panic("a bug") })
		routes.Handle("/play", s.players)
		server := ws.NewHTTPServer("", routes)
		defer server.Close()
		if config == nil {
			go server.Serve(s.listener)
		} else {
			go server.Serve(tls.NewListener(s.listener, config))
		}
		test(t, s, book)
	})
}

// guest is the server's end of a pipe, with the client's end.
type guest struct {
	net.Conn
	client  net.Conn
	remote  func() net.Addr
	dropped atomic.Bool
}

func (g *guest) RemoteAddr() net.Addr { return g.remote() }

func (g *guest) Close() error {
	g.dropped.Store(true)
	return g.Conn.Close()
}

// connect waits until the server accepts, as a connection does in the kernel's backlog.
func (s *pipeSite) connect(remote func() net.Addr) *guest {
	client, socket := net.Pipe()
	s.t.Cleanup(func() { client.Close() })
	g := &guest{Conn: socket, client: client, remote: remote}
	s.listener.Offer(g)
	synctest.Wait()
	return g
}

// visit connects from ip, and sends text.
func (s *pipeSite) visit(ip, text string) *guest {
	g := s.connect(func() net.Addr { return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(ip), 1)) })
	if text != "" {
		go io.WriteString(g.client, text)
		synctest.Wait()
	}
	return g
}

func (s *pipeSite) crowd(count int, ip func(int) string, text string) (guests []*guest) {
	for i := range count {
		guests = append(guests, s.visit(ip(i), text))
	}
	return guests
}

func from(ip string) func(int) string { return func(int) string { return ip } }

func fromEverywhere(i int) string { return fmt.Sprintf("2001:db8:%x::1", i) }

// status sends the rest of a request, and reads the response.
func (g *guest) status(rest string) int {
	if rest != "" {
		go io.WriteString(g.client, rest)
	}
	response, err := http.ReadResponse(bufio.NewReader(g.client), nil)
	if err != nil {
		return 0
	}
	synctest.Wait()
	return response.StatusCode
}

// expectOldestDropped checks that the first count guests are dropped, and no others.
func expectOldestDropped(t *testing.T, guests []*guest, count int) {
	t.Helper()
	synctest.Wait()
	for i, g := range guests {
		if g.dropped.Load() != (i < count) {
			t.Fatalf("guest %d of %d: dropped is %v, but the first %d should be", i, len(guests), g.dropped.Load(), count)
		}
	}
}

func upgradeText() string {
	r := upgradeRequest()
	r.URL.Path = "/play"
	var text strings.Builder
	r.Write(&text)
	return text.String()
}

func TestALargeHeaderIsRefused(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, _ *logBook) {
		withCookie := func(size int) string { return unfinished + "Cookie: " + strings.Repeat("c", size) + "\r\n\r\n" }
		wiretest.Equal(t, http.StatusOK, s.visit(proxy, withCookie(maxHeader-100)).status(""))
		wiretest.Equal(t, http.StatusRequestHeaderFieldsTooLarge, s.visit(proxy, withCookie(maxHeader)).status(""))
		time.Sleep(time.Second) // net/http pauses before it closes
	})
}

func TestAStalledVisitorTimesOut(t *testing.T) {
	for name, row := range map[string]struct {
		text  string
		reads bool
		limit time.Duration
	}{
		"silent":          {"", true, 10 * time.Second},
		"in the header":   {unfinished, true, 10 * time.Second},
		"idle":            {pageRequest, true, 30 * time.Second},
		"in the body":     {"POST / HTTP/1.1\r\nHost: game.test\r\nContent-Length: 9\r\n\r\n", true, time.Minute},
		"unread response": {pageRequest, false, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			onPipeSite(t, nil, func(t *testing.T, s *pipeSite, _ *logBook) {
				g := s.visit(proxy, row.text)
				if row.reads {
					go io.Copy(io.Discard, g.client)
				}
				time.Sleep(row.limit - time.Second)
				expectOldestDropped(t, []*guest{g}, 0)
				time.Sleep(2 * time.Second)
				expectOldestDropped(t, []*guest{g}, 1)
			})
		})
	}
}

func TestTheOldestVisitorsMakeRoomForANewcomer(t *testing.T) {
	for name, ip := range map[string]func(int) string{"through a proxy": from(proxy), "from everywhere": fromEverywhere} {
		t.Run(name, func(t *testing.T) {
			onPipeSite(t, nil, func(t *testing.T, s *pipeSite, book *logBook) {
				start := time.Now()
				stalled := s.crowd(1030, ip, unfinished)
				wiretest.Equal(t, http.StatusSwitchingProtocols, s.visit("203.0.113.1", upgradeText()).status(""))
				defer must(s.players.Accept()).Close()
				expectOldestDropped(t, stalled, 1031-maxVisitors)
				wiretest.Equal(t, 2*time.Second, time.Since(start))
				wiretest.Equal(t, 1, len(book.with("ws: dropping")))
			})
		})
	}
}

func TestOneAddressDropsOnlyItsOwn(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, book *logBook) {
		slow := s.visit("203.0.113.1", unfinished)
		oneNetwork := func(i int) string { return fmt.Sprintf("2001:db8::%x", i) }
		expectOldestDropped(t, s.crowd(1000, oneNetwork, unfinished), 1000-maxPerAddress)
		wiretest.Equal(t, http.StatusOK, slow.status("\r\n"))
		wiretest.Equal(t, 1, len(book.with("2001:db8::/64")))
	})
}

func TestAFewAddressesNeitherDelayNorDropOthers(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, _ *logBook) {
		start := time.Now()
		slow := s.visit("203.0.113.1", unfinished)
		stalled := s.crowd(1000, func(i int) string { return fromEverywhere(i % 10) }, unfinished)
		expectOldestDropped(t, stalled, 1001-maxVisitors)
		wiretest.Equal(t, http.StatusOK, slow.status("\r\n"))
		wiretest.Equal(t, 0, time.Since(start))
	})
}

func TestAnIdleVisitorGoesFirst(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, book *logBook) {
		downloading := s.crowd(maxVisitors-1, fromEverywhere, pageRequest)
		time.Sleep(5 * time.Second)
		idle := s.visit(proxy, pageRequest)
		wiretest.Equal(t, http.StatusOK, idle.status(""))
		newcomer := s.visit(proxy, unfinished)
		expectOldestDropped(t, append([]*guest{idle, newcomer}, downloading...), 1)
		wiretest.Equal(t, nil, book.with("ws: dropping"))
	})
}

// After a restart, everyone comes back at once, and each takes a few round trips.
func TestARushOfHonestPlayersAllGetIn(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, _ *logBook) {
		go func() {
			for {
				conn, err := s.players.Accept()
				if err != nil {
					return
				}
				t.Cleanup(func() { conn.Close() })
			}
		}()
		defer s.players.Close()
		var guests []*guest
		for i := range 3 * maxVisitors {
			g := s.visit(fromEverywhere(i), "")
			guests = append(guests, g)
			time.AfterFunc(300*time.Millisecond, func() {
				io.WriteString(g.client, upgradeText())
				io.Copy(io.Discard, g.client)
			})
		}
		time.Sleep(time.Hour) // nor does any limit apply after the upgrade
		expectOldestDropped(t, guests, 0)
	})
}

// A listener for the PROXY protocol reads the socket in RemoteAddr.
func TestASlowRemoteAddrDelaysNobodyElse(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, _ *logBook) {
		s.connect(func() net.Addr {
			<-t.Context().Done()
			return nil
		})
		wiretest.Equal(t, http.StatusOK, s.visit(proxy, pageRequest).status(""))
	})
}

func TestFailedTLSHandshakesCannotFloodTheLog(t *testing.T) {
	onPipeSite(t, testCertificate(), func(t *testing.T, s *pipeSite, book *logBook) {
		expectOldestDropped(t, s.crowd(300, from("203.0.113.1"), ""), 300-maxPerAddress)
		time.Sleep(20 * time.Second)
		wiretest.Equal(t, 1, len(book.with("TLS handshake error")))
	})
}

func TestEachPanicIsLogged(t *testing.T) {
	onPipeSite(t, nil, func(t *testing.T, s *pipeSite, book *logBook) {
		s.crowd(3, from(proxy), "GET /panic HTTP/1.1\r\nHost: game.test\r\n\r\n")
		wiretest.Equal(t, 3, len(book.with("a bug")))
	})
}

func testCertificate() *tls.Config {
	web := httptest.NewTLSServer(nil)
	defer web.Close()
	return &tls.Config{Certificates: web.TLS.Certificates}
}

func TestServesAPageAndAGameOverTLS(t *testing.T) {
	players := ws.NewListener()
	routes := http.NewServeMux()
	routes.Handle("/play", players)
	routes.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
	server := ws.NewHTTPServer("", routes)
	server.TLSConfig = testCertificate()
	defer server.Close()
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	go server.ServeTLS(socket, "", "")

	browser := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	defer browser.CloseIdleConnections()
	response := must((&http.Client{Transport: browser, Timeout: patience}).Get("https://" + socket.Addr().String()))
	response.Body.Close()
	wiretest.Equal(t, "HTTP/1.1 200 OK", response.Proto+" "+response.Status)

	dialer := ws.Dialer{TLSConfig: &tls.Config{InsecureSkipVerify: true}}
	client := bounded(t, must(dialer.Dial(t.Context(), "wss://"+socket.Addr().String()+"/play")))
	write(t, client, []byte("hello"))
	expectBytes(t, bounded(t, must(players.Accept())), []byte("hello"))
}

func TestTheVisitorsMemoryIsBounded(t *testing.T) {
	const visitors = 16
	for name, row := range map[string]struct {
		config *tls.Config
		stall  func(net.Conn)
		maxMiB int // for a full server
	}{
		"header": {nil, sendManyFields, 80},
		"header in TLS": {testCertificate(), func(conn net.Conn) {
			sendManyFields(tls.Client(conn, &tls.Config{InsecureSkipVerify: true}))
		}, 256},
		"TLS handshake": {testCertificate(), sendHugeHandshake, 256},
	} {
		t.Run(name, func(t *testing.T) {
			onPipeSite(t, row.config, func(t *testing.T, s *pipeSite, _ *logBook) {
				before := wiretest.LiveHeap()
				guests := s.crowd(visitors, from(proxy), "")
				for _, g := range guests {
					row.stall(g.client)
				}
				expectOldestDropped(t, guests, 0)
				heldMiB := (wiretest.LiveHeap() - before) / visitors * maxVisitors >> 20
				t.Logf("a full server would hold %d MiB", heldMiB)
				if heldMiB > row.maxMiB {
					t.Errorf("that is over %d MiB", row.maxMiB)
				}
			})
		})
	}
}

// sendManyFields sends the dearest header, and does not finish it. Each field takes a
// place in a map, so it has as many different names as fit.
func sendManyFields(conn net.Conn) {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"
	header := []byte(unfinished)
	for i := 1; len(header) < maxHeader-10; i++ {
		for n := i; n > 0; n /= len(letters) {
			header = append(header, letters[n%len(letters)])
		}
		header = append(header, ":\n"...)
	}
	conn.Write(header)
	go io.Copy(io.Discard, conn)
}

// sendHugeHandshake sends the dearest TLS handshake, and does not finish it. Its hello
// names 32,000 protocols, each of which becomes a string. Then comes most of a certificate
// of 256 KiB, which crypto/tls gathers although it has asked for none.
func sendHugeHandshake(conn net.Conn) {
	go io.Copy(io.Discard, conn)
	config := &tls.Config{InsecureSkipVerify: true, MaxVersion: tls.VersionTLS12, NextProtos: slices.Repeat([]string{"a"}, 32_000)}
	tls.Client(writeOnly{conn}, config).Handshake() // which ends after the hello

	const recordLen = 14 << 10
	record := make([]byte, 5+recordLen)
	copy(record, "\x16\x03\x03\x38\x00"+"\x0b\x04\x00\x00") // the record's header, and the certificate's
	for range (256 << 10) / recordLen {
		conn.Write(record)
	}
}

type writeOnly struct{ net.Conn }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
