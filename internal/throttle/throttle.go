// Package throttle keeps strangers from filling a server's log.
package throttle

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Of the lines that have one message and level, at most burst are logged in a period.
const (
	burst  = 10
	period = 10 * time.Second
)

// Logger logs a few lines of each message and level, and counts the rest. The last line
// before a gap has the attribute muted_for, and the first after it has omitted.
//
// Messages must be constants, since each is remembered. Whatever may quote a peer goes in
// an attribute's string value, which slog's handlers escape.
type Logger struct {
	to *slog.Logger

	mu      sync.Mutex
	windows map[line]window
}

type line struct {
	level   slog.Level
	message string
}

// window counts one kind of line in the current period.
type window struct {
	start time.Time
	count int
}

// New returns a Logger that writes to another.
func New(to *slog.Logger) *Logger { return &Logger{to: to, windows: map[line]window{}} }

// Log is like [slog.Logger.Log], but may leave the line out.
func (l *Logger) Log(ctx context.Context, level slog.Level, message string, args ...any) {
	if !l.to.Enabled(ctx, level) {
		return
	}
	w, omitted := l.count(line{level, message})
	switch {
	case w.count > burst:
		return
	case w.count == burst:
		args = append(args, "muted_for", period-time.Since(w.start))
	case omitted > 0:
		args = append(args, "omitted", omitted)
	}
	l.to.Log(ctx, level, message, args...)
}

// count counts a line. If that begins a new period, it also returns how many lines the
// last one left out.
func (l *Logger) count(key line) (w window, omitted int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w = l.windows[key]
	if time.Since(w.start) >= period {
		omitted = max(w.count-burst, 0)
		w = window{start: time.Now()}
	}
	w.count++
	l.windows[key] = w
	return w, omitted
}
