//go:build interop && unix

package webgl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

const (
	largeSize   = 3_000_000
	firstMemory = 8 << 20 // of the driver, which outgrows it
)

// TestJslibInChromium builds the file that wiregen wrote with Emscripten, as Unity does, and
// plays testdata/driver.c against a server. CHROMIUM names the browser.
func TestJslibInChromium(t *testing.T) {
	dir := t.TempDir()
	sockets := ws.NewListener()
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(dir)))
	routes.Handle("/game", sockets)
	routes.Handle("/text", sendsText(t))
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	buildDriver(t, dir, "ws://"+web.Listener.Addr().String())

	joins, leaves, blobs := make(chan *peer.Conn, 10), make(chan error, 10), make(chan []byte, 200)
	join := func(c *peer.Conn) (*peer.Conn, error) {
		if string(c.Credentials()) != "key" {
			t.Errorf("the credentials are %q", c.Credentials())
		}
		joins <- c
		return c, nil
	}
	server := peer.NewServer(Protocol, join, func(_ *peer.Conn, cause error) { leaves <- cause })
	server.ResumeWindow = time.Minute
	server.Config.ReadRate = -1
	server.Config.MaxReadSize = 2 * largeSize
	server.Config.MaxSendSize = 2 * largeSize
	peer.Handle(server, func(_ *peer.Conn, blob Blob) error {
		blobs <- blob.Data
		return nil
	})
	// The first socket breaks in the large message's way down, and the second in its way back.
	cuts := []netpath.Cut{{After: largeSize / 3, Upstream: true}, {After: largeSize / 3}}
	go server.Serve(t.Context(), &cuttingListener{sockets, cuts})
	openInBrowser(t, web.URL)

	player := receive(t, joins)
	var want [][]byte
	for size := 1; size <= 100; size++ {
		want = append(want, wiretest.Noise(uint64(size), size))
	}
	want[50] = wiretest.Noise(0, largeSize)
	for _, data := range want {
		wiretest.NoError(t, peer.Send(player, Blob{data}))
	}
	for i, data := range want {
		if !bytes.Equal(data, receive(t, blobs)) {
			t.Fatalf("blob %d came back changed", i)
		}
	}

	wiretest.NoError(t, peer.Send(player, Blob{}))
	wiretest.Equal(t, "refused=0 missing=1006 text=1003 resumes=2 queued=1 grown=1", string(receive(t, blobs)))
	wiretest.ErrorIs(t, receive(t, leaves), io.EOF)
	wiretest.Equal(t, 0, len(joins))
}

func buildDriver(t *testing.T, dir, server string) {
	digest := sha256.Sum256([]byte(Protocol.Fingerprint))
	var header strings.Builder
	fmt.Fprintf(&header, "#define SERVER %q\n#define FIRST_MEMORY %d\n", server, firstMemory)
	fmt.Fprintf(&header, "#define DIGEST \"%s\"\n", strings.ReplaceAll(fmt.Sprintf(" % x", digest[:16]), " ", `\x`))

	// These are the C types that IL2CPP passes for a string and an array.
	asC := strings.NewReplacer("string ", "const char *", "byte[] ", "uint8_t *")
	csharp, err := os.ReadFile("generated/Gamewire.Connection.cs")
	wiretest.NoError(t, err)
	for _, declaration := range regexp.MustCompile(`static extern (.*;)`).FindAllStringSubmatch(string(csharp), -1) {
		fmt.Fprintln(&header, asC.Replace(declaration[1]))
	}
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "jslib.h"), []byte(header.String()), 0o666))
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(`<script src="driver.js"></script>`), 0o666))

	emcc := exec.CommandContext(t.Context(), "emcc", "-O2", "-Wall", "-Werror", "-I", dir, "testdata/driver.c", "--js-library", "generated/Gamewire.jslib",
		"-sALLOW_MEMORY_GROWTH", fmt.Sprint("-sINITIAL_MEMORY=", firstMemory), "-o", filepath.Join(dir, "driver.js"))
	emcc.Stderr = t.Output()
	wiretest.NoError(t, emcc.Run())
}

func openInBrowser(t *testing.T, url string) {
	ctx, stop := context.WithCancel(context.Background())
	browser := exec.CommandContext(ctx, os.Getenv("CHROMIUM"), "--headless", "--no-sandbox", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--enable-logging=stderr", "--user-data-dir="+t.TempDir(), url)
	browser.Stderr = t.Output()
	// Its other processes must end too, before their folder can be removed.
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	browser.Cancel = func() error { return syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) }
	browser.WaitDelay = time.Second
	t.Cleanup(stop)
	wiretest.NoError(t, browser.Start())
	t.Cleanup(func() {
		stop()
		browser.Wait()
	})
}

// sendsText is a server of something else, which greets with a text message.
func sendsText(t *testing.T) http.Handler {
	sockets := ws.NewListener()
	t.Cleanup(func() { sockets.Close() })
	go func() {
		if conn, err := sockets.Accept(); err == nil {
			defer conn.Close()
			io.WriteString(conn.(interface{ NetConn() net.Conn }).NetConn(), "\x81\x02hi")
			io.Copy(io.Discard, conn)
		}
	}()
	return sockets
}

// cuttingListener breaks its first connections. A Cut wraps the server's end here, so its Upstream is reversed.
type cuttingListener struct {
	net.Listener
	cuts []netpath.Cut
}

func (l *cuttingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil && len(l.cuts) > 0 {
		conn = l.cuts[0].Wrap(conn)
		l.cuts = l.cuts[1:]
	}
	return conn, err
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(30 * time.Second):
		t.Fatalf("no %T came", value)
	}
	return value
}
