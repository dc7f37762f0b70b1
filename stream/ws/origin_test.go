package ws_test

import (
	"fmt"
	"log"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

// logBook holds what the default logger has written.
type logBook struct {
	mu    sync.Mutex
	lines []string
}

// captureLog is for tests that are not parallel.
func captureLog(t *testing.T) *logBook {
	book, before := new(logBook), log.Writer()
	log.SetOutput(book)
	t.Cleanup(func() { log.SetOutput(before) })
	return book
}

func (b *logBook) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, string(line))
	return len(line), nil
}

// with returns the lines that contain text.
func (b *logBook) with(text string) (lines []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, line := range b.lines {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}

func statusFor(listener *ws.Listener, host, origin string) int {
	r := upgradeRequest()
	r.Host = host
	r.Header.Set("Origin", origin)
	return answer(listener, r).Code
}

func TestAPageOfTheSameHostAndPortIsLetIn(t *testing.T) {
	captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		for _, row := range []struct {
			host, origin string
			allowed      bool
		}{
			{"game.test", "", true},
			{"game.test", "https://game.test", true},
			{"Game.Test", "http://game.test", true},
			{"game.test:8443", "https://game.test:8443", true},
			{"game.test:443", "https://game.test", true},
			{"game.test:80", "http://game.test", true},
			{"game.test", "https://game.test:443", true},
			{"[::1]:443", "https://[::1]", true},

			{"game.test:443", "http://game.test", false},
			{"game.test:80", "https://game.test", false},
			{"game.test:8443", "https://game.test", false},
			{"game.test", "https://game.test:8443", false},
			{"game.test", "https://other.test", false},
			{"game.test", "null", false},
			{"game.test", "file://", false},
			{"game.test", "https://game.test:bad", false},
			{"", "null", false},
			{"", "file://", false},
		} {
			if got := statusFor(ws.NewListener(), row.host, row.origin); (got == http.StatusSwitchingProtocols) != row.allowed {
				t.Errorf("%+v: got status %d", row, got)
			}
		}
	})
}

func TestOriginPatterns(t *testing.T) {
	captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		for _, row := range []struct{ pattern, allowed, refused string }{
			{"*", "https://a.test http://a.test:1 null file://", ""},
			{"*:*", "https://a.test http://a.test:1", "null file://"},
			{"https://*", "https://a.test https://a.test:1", "http://a.test null"},
			{"https://A.test/", "https://a.test", "http://a.test https://a.test:1 https://b.a.test"},
			{"https://a.test:443", "https://a.test", "https://a.test:4430"},
			{"a.test:80", "http://a.test", "https://a.test"},
			{"*.a.test", "https://b.a.test https://c.b.a.test", "https://a.test https://ba.test https://b.a.test.evil.test"},
			{"eu[12].a.test", "https://eu1.a.test", "https://eu3.a.test"},
			{"[ab].test:*", "https://a.test:1", "https://c.test:1"},
			{"localhost:*", "http://localhost:5173 https://localhost capacitor://localhost", "https://localhost.evil.test http://localhost.evil.test:1 http://evil.localhost http://127.0.0.1:1 null"},
			{"http://localhost:*", "http://localhost", "https://localhost"},
			{"127.0.0.1:*", "http://127.0.0.1:5173 http://127.0.0.1", "http://127.0.0.10 http://127.0.0.1.evil.test"},
			{"192.168.*:*", "http://192.168.1.7:5173", "http://192.168.evil.test:5173 http://192.168.evil.test"},
			{"192.168.1.*", "http://192.168.1.7 http://192.168.1.7:5173", "http://192.168.1.evil.test"},
			{"[::1]:*", "http://[::1]:5173 http://[::1]", "http://1:5173 http://[::11]:5173"},
			{"http://[::1]", "http://[::1]", "http://1 http://[::1]:5173"},
			{`\[::1\]:*`, "http://[::1]:5173", "http://1:5173"},
			{"file://", "file://", "null https://file file://evil.test"},
			{"file://*", "file://", "null"},
			{"null", "null", "file:// https://null"},
			{"", "", "null file:// https://a.test"},
			{"[", "", "https://a.test"},
		} {
			listener := ws.NewListener("https://first.test", row.pattern)
			for want, origins := range map[int]string{http.StatusSwitchingProtocols: row.allowed, http.StatusForbidden: row.refused} {
				for origin := range strings.FieldsSeq(origins) {
					if got := statusFor(listener, "game.test", origin); got != want {
						t.Errorf("pattern %q, origin %s: got status %d, want %d", row.pattern, origin, got, want)
					}
				}
			}
		}
	})
}

func TestARefusedOriginIsLoggedWithTheFix(t *testing.T) {
	book := captureLog(t)
	statusFor(ws.NewListener(), "127.0.0.1:8000", "https://game.test")
	for _, want := range []string{"origin=https://game.test", "host=127.0.0.1:8000", "ws.NewListener", "Host header"} {
		wiretest.Equal(t, 1, len(book.with(want)))
	}
}

func TestARefusedOriginStaysShortText(t *testing.T) {
	book := captureLog(t)
	hostile := "evil\n\x1b[2J" + strings.Repeat("x", 10_000)
	statusFor(ws.NewListener(), hostile, hostile)
	lines := book.with("evil")
	if len(lines) != 1 || len(lines[0]) > 1000 || strings.ContainsAny(strings.TrimSuffix(lines[0], "\n"), "\n\x1b") {
		t.Errorf("logged %.2000q", lines)
	}
}

func TestRefusedOriginsCannotFloodTheLog(t *testing.T) {
	book := captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		listener := ws.NewListener()
		for range 1000 {
			statusFor(listener, "game.test", "https://repeated.test")
		}
		statusFor(listener, "game.test", "https://rare.test")
		wiretest.Equal(t, 1, len(book.with("repeated.test")))
		wiretest.Equal(t, 1, len(book.with("rare.test")))

		for i := range 1000 {
			statusFor(listener, "game.test", fmt.Sprintf("https://%d.test", i))
		}
		wiretest.Equal(t, 10, len(book.with("origin=")))

		time.Sleep(time.Minute)
		statusFor(listener, "game.test", "https://repeated.test")
		wiretest.Equal(t, 1, len(book.with("total=2002")))
	})
}
