//go:build interop

package webtransport

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/webtransport/internal/probe"
	"github.com/gamewire/gamewire/stream/ws"
)

// tapped counts what passes through a Listener. Its datagrams are not encrypted a second time.
type tapped struct {
	*Listener
	shots, answers, fullPieces atomic.Int64
}

func (l *tapped) ReadFrom(p []byte) (int, net.Addr, error) {
	n, from, err := l.Listener.ReadFrom(p)
	l.answers.Add(int64(bytes.Count(p[:n], []byte("from the page"))))
	return n, from, err
}

func (l *tapped) WriteTo(p []byte, to net.Addr) (int, error) {
	l.shots.Add(int64(bytes.Count(p, []byte("from the server"))))
	if len(p) == 1200 {
		l.fullPieces.Add(1)
	}
	return l.Listener.WriteTo(p, to)
}

// openPage serves the bundle that PAGE names, and opens it in CHROMIUM, which can reach nothing else.
// It returns the page's errors.
func openPage(t *testing.T, sockets http.Handler) <-chan string {
	script, err := os.ReadFile(os.Getenv("PAGE"))
	if err != nil {
		t.Fatalf("PAGE must name the bundle of internal/probe/web, as in .ci/webtransport: %v", err)
	}
	problems := make(chan string, 100)
	mux := http.NewServeMux()
	mux.Handle("/play", sockets)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `<!doctype html><script type="module">`+string(script)+"</script>")
	})
	mux.HandleFunc("/problem", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		problems <- string(text)
	})
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)

	profile, err := os.MkdirTemp("", "chromium") // t.TempDir fails the test if a child process still writes there
	wiretest.NoError(t, err)
	browser := exec.Command(os.Getenv("CHROMIUM"), "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--user-data-dir="+profile,
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server", "--enable-logging=stderr",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", web.URL)
	var console bytes.Buffer
	browser.Stderr = &console
	browser.WaitDelay = time.Second
	wiretest.NoError(t, browser.Start())
	t.Cleanup(func() {
		browser.Process.Signal(os.Interrupt)
		defer time.AfterFunc(5*time.Second, func() { browser.Process.Kill() }).Stop()
		browser.Wait()
		os.RemoveAll(profile)
		if t.Failed() {
			t.Log(console.String())
		}
	})
	return problems
}

func TestChromium(t *testing.T) {
	listener, socket := listen(t, Config{}, defaultPatience)
	tap := &tapped{Listener: listener}
	server := peer.NewServer(probe.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, func(*peer.Conn, error) {})
	server.WebDatagrams = tap
	var seen probe.Seen
	peer.Handle(server, func(_ *peer.Conn, latest probe.Seen) error {
		wiretest.Equal(t, latest.World, latest.LastInput)
		seen = latest
		return nil
	})
	sockets := ws.NewListener()
	loop := server.Start(t.Context(), sockets)
	defer loop.Close()
	problems := openPage(t, sockets)

	source := snapshot.NewSource[probe.World]()
	world := probe.World{Noise: make([]byte, 2000)}
	// playUntil runs the game until the page, on that path, has answered a World and a Shot that are that many ticks ahead.
	playUntil := func(usesDatagrams bool, ticks uint32) time.Duration {
		t.Helper()
		start, goal := time.Now(), world.Tick+ticks
		for seen.UsesDatagrams != usesDatagrams || min(seen.World, seen.Shot) < goal {
			select {
			case problem := <-problems:
				t.Fatalf("the page says: %s", problem)
			case <-time.After(time.Second / 30):
			}
			if time.Since(start) > time.Minute {
				t.Fatalf("in tick %d, the page has seen %+v", world.Tick, seen)
			}
			wiretest.NoError(t, loop.Drain())
			world.Tick++
			rand.Read(world.Noise)
			for _, c := range server.Conns() {
				c.SetLastInput(world.Tick)
			}
			wiretest.NoError(t, peer.BroadcastSnapshot(source, server.Conns(), &world))
			peer.Broadcast(server.Conns(), probe.Shot{Tick: world.Tick, Mark: "from the server"})
		}
		return time.Since(start)
	}
	playOnDatagrams := func() {
		t.Helper()
		t.Log("on datagrams after", playUntil(true, 1))
		counts := map[string]*atomic.Int64{"shots": &tap.shots, "answers": &tap.answers, "pieces of snapshots": &tap.fullPieces}
		for _, count := range counts {
			count.Store(0)
		}
		playUntil(true, 60)
		for name, count := range counts {
			t.Log(count.Load(), name)
			if count.Load() < 10 {
				t.Errorf("too few %s went through WebTransport", name)
			}
		}
	}

	playOnDatagrams()
	for _, outage := range []uint32{1, 7 * 30} { // in ticks; the longer one makes the page replace its WebTransport
		socket.port.Store(everyPort)
		fallback := playUntil(false, 1)
		t.Log("back on the WebSocket after", fallback)
		if fallback > 2*time.Second {
			t.Error("that is over two seconds")
		}
		playUntil(false, outage)
		socket.port.Store(0)
		playOnDatagrams()
	}
}
