package peer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/stream"
)

// Retire stops the server from taking new players, whose Connect then fails with
// [stream.ErrShutdown]. Those who are here play on, and their sessions still resume. Retire returns
// nil once all have left, or ctx's error if that ends first. To finish a deploy, then end the
// context of Serve or Start.
func (s *Server[P]) Retire(ctx context.Context) error {
	for s.retireAndCount() > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// awaitInGrace waits during a shutdown until done reports true, or the time is up.
func (h *host) awaitInGrace(done func() bool) {
	for !done() && !h.isOverdue() {
		time.Sleep(5 * time.Millisecond)
	}
}

func (h *host) isOverdue() bool {
	select {
	case <-h.overdue:
		return true
	default:
		return false
	}
}

// hurryShutdown says goodbye to the players whose handlers or calls are still busy, or wait
// for a Drain, shortly before the grace period ends. After it they could not be told.
func (s *Server[P]) hurryShutdown(begun, finished <-chan struct{}) {
	<-begun
	if s.Config.GracePeriod < 0 {
		return // there is no limit
	}
	grace := cmp.Or(s.Config.GracePeriod, 2*time.Second)
	patience := grace - grace/10
	select {
	case <-finished:
		return
	case <-time.After(patience):
	}
	close(s.overdue)
	s.mu.Lock()
	conns := slices.Collect(maps.Keys(s.conns))
	s.mu.Unlock()
	for _, c := range conns {
		c.end(stream.ErrShutdown, control.Shutdown, "")
	}
}
