package session

import (
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// Hooks let a [Server]'s application refuse a login or a text before any other player
// hears of it. A nil function allows everything. A frame that is over its sender's
// budget is dropped before it reaches a hook.
//
// Each call has a goroutine of its own and holds no lock. So a hook may call any method
// of the Server, or wait for a database, and delays only the player that it is about.
// Calls about different players run at the same time, so guard what they share with a
// mutex. A panic is logged through [log/slog] and counts as a refusal. [Server.Close]
// does not wait for a call, and its answer is then ignored.
type Hooks struct {
	// AllowLogin reports whether addr may start a session under name. If not, the
	// client gets [ErrRefused] and there is no event. It is not asked about a
	// login that repeats the name of a running session.
	AllowLogin func(s *Server, name string, addr net.Addr) bool

	// AllowText reports whether a player's text may be relayed. If not, nobody gets it and
	// there is no event. It is asked about one player's texts one at a time and in order.
	// Meanwhile that player's other frames are still delivered, but its logout waits until
	// the texts are dealt with.
	AllowText func(s *Server, from Player, text frame.Text) bool
}

// install makes the rules of s ask the hooks that are set.
func (h Hooks) install(s *Server) {
	if h.AllowLogin != nil {
		s.rules.allowLogin = func(name string, addr net.Addr) bool { return h.AllowLogin(s, name, addr) }
	}
	if h.AllowText != nil {
		s.rules.allowText = func(from Player, text frame.Text) bool { return h.AllowText(s, from, text) }
	}
}

func (n *node) consult(hook func() bool, answer func(now time.Time, allowed bool)) {
	go func() {
		allowed := false
		defer func() {
			if v := recover(); v != nil {
				slog.Error("session: a hook panicked", "panic", v, "stack", string(debug.Stack()))
			}
			n.mu.Lock()
			defer n.mu.Unlock()
			if n.err == nil {
				answer(time.Now(), allowed)
			}
		}()
		allowed = hook()
	}()
}
