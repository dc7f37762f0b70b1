package ws

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

// In each logInterval, a throttledLog writes one line about each of at most maxSubjects.
const (
	logInterval = time.Minute
	maxSubjects = 10
)

// throttledLog is for events that a peer can cause at will, which must not flood the
// log. Each has a subject, such as an origin, so that a frequent one does not hide the rest.
type throttledLog struct {
	mu       sync.Mutex
	total    int64
	since    time.Time
	subjects []string // those logged since then
}

// warn counts an event, and logs it with the total so far if it is due. A peer's text
// goes in args, which slog's handlers escape, and never in text.
func (l *throttledLog) warn(subject, text string, args ...any) {
	if total, due := l.count(subject); due {
		slog.Warn(text, append(args, "total", total)...)
	}
}

func (l *throttledLog) count(subject string) (total int64, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total++
	if time.Since(l.since) >= logInterval {
		l.since = time.Now()
		l.subjects = nil
	}
	due = len(l.subjects) < maxSubjects && !slices.Contains(l.subjects, subject)
	if due {
		l.subjects = append(l.subjects, subject)
	}
	return l.total, due
}

// shorten cuts a peer's text to a length that suits a log.
func shorten(text string) string {
	const maxLen = 256
	if len(text) <= maxLen {
		return text
	}
	return strings.ToValidUTF8(text[:maxLen], "") + "..."
}

// serverLog passes an http.Server's lines to slog. net/http writes one for each TLS
// handshake that fails, so those are throttled.
type serverLog struct{ handshakes throttledLog }

func (l *serverLog) Write(p []byte) (int, error) {
	line := strings.TrimSuffix(string(p), "\n")
	if strings.HasPrefix(line, "http: TLS handshake error") {
		l.handshakes.warn("", "ws: a TLS handshake failed", "error", shorten(line))
	} else {
		slog.Error("ws: the HTTP server reports an error", "error", line)
	}
	return len(p), nil
}
