package peer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// Server takes players who speak one protocol. P is your own value for each of them,
// usually a pointer to a struct that embeds the player's [*Conn].
//
// Set its fields and register its handlers, and then call [Server.Serve] or
// [Server.Start], once. In every field, zero means the default.
type Server[P any] struct {
	// Config has the limits on connections, and the logger. Its IdleTimeout is how
	// long either side waits for a peer that has vanished. A quiet player stays.
	Config stream.Config
	// PingInterval is how often the round-trip time is measured. The default is
	// 5 seconds. It is never more than a third of the idle timeout.
	PingInterval time.Duration
	// MaxCalls is how many of one player's calls may wait for a [Reply]. One more
	// fails with [ErrBusy]. The default is 256, and a negative value means no limit.
	MaxCalls int
	// MaxBacklog is how many bytes of one player's messages may wait for
	// [Loop.Drain], each counting as at least 256. Then that player is not read until
	// the next tick, and loses nothing. The default is 64 KiB, and a negative value
	// means no limit.
	MaxBacklog int

	join     func(*Conn) (P, error)
	leave    func(P, error)
	messages message.Mux[*player[P]]
	calls    message.Mux[incomingCall[P]]
	host
}

// host is the part of a Server that does not depend on P.
type host struct {
	protocol *message.Protocol
	started  atomic.Bool

	unhandled sync.Map // the routes that noteUnhandled has logged

	// These are set when the server starts.
	digest       [16]byte
	welcome      control
	logger       *slog.Logger
	pingInterval time.Duration
	maxCalls     int
	inbox        *inbox // nil unless a Loop runs the handlers

	mu      sync.Mutex
	conns   map[*Conn]bool // every open connection, and whether its player has joined
	joined  []*Conn        // the result of Conns, or nil if that has changed
	overdue chan struct{}  // closed when a shutdown has waited long enough for handlers
}

// NewServer returns a server of the protocol that wiregen wrote to the variable
// Protocol of your package.
//
// join is called for each client whose version is compatible, before its handlers.
// If it returns nil for the error, leave is called exactly once, after the last of
// them, whatever happens. If it fails or panics, the client is turned away, and is
// told why if the error is a [Refusal].
//
// leave may be nil. Its cause matches [io.EOF] if the client left, or [ErrKicked],
// [stream.ErrIdle], [stream.ErrShutdown] or [stream.ErrSlowPeer]. Otherwise it is
// the error of a handler, of the client's bytes or of the network.
func NewServer[P any](protocol *message.Protocol, join func(*Conn) (P, error), leave func(player P, cause error)) *Server[P] {
	if join == nil {
		panic("peer: nil join")
	}
	s := &Server[P]{join: join, leave: leave}
	s.protocol, s.conns, s.overdue = protocol, map[*Conn]bool{}, make(chan struct{})
	s.messages.HandleFallback(func(p *player[P], m message.Message) error {
		p.skipped.Add(1)
		s.noteUnhandled(message.Route{Class: m.Class, Flag: m.Flag})
		return nil
	})
	s.messages.Handle(controlClass, flagCall, (*player[P]).handleCall)
	s.messages.Handle(controlClass, flagCancel, (*player[P]).handleCancel)
	s.calls.HandleFallback(func(call incomingCall[P], _ message.Message) error {
		call.from.sendControl(control{flag: flagFailure, id: call.id, reason: reasonNoHandler})
		return nil
	})
	return s
}

// Serve takes players from all the listeners, as [stream.Serve] does, until ctx ends.
// It then tells them that the server is shutting down, and returns once all have left.
//
// Each player's join, handlers and leave run in order on a goroutine of its own, so
// state that players share needs a lock. With [Server.Start] it needs none.
func (s *Server[P]) Serve(ctx context.Context, listeners ...net.Listener) error {
	s.prepare()
	return s.serve(ctx, listeners)
}

// Start is like [Server.Serve], but returns at once. Every join, handler and leave
// waits for the game loop to call [Loop.Drain].
func (s *Server[P]) Start(ctx context.Context, listeners ...net.Listener) *Loop {
	s.prepare()
	s.inbox = newInbox(limit(s.MaxBacklog, 64<<10))
	ctx, cancel := context.WithCancel(ctx)
	return startLoop(s.inbox, cancel, func() error { return cmp.Or(s.serve(ctx, listeners), stream.ErrShutdown) })
}

// Conns returns the connections of the players who have joined and not left, in no
// order. The slice is shared until that changes, so do not modify it.
func (s *Server[P]) Conns() []*Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joined == nil {
		for c, joined := range s.conns {
			if joined {
				s.joined = append(s.joined, c)
			}
		}
	}
	return slices.Clip(s.joined)
}

// limit resolves a setting in which zero means the default, and less means no limit.
func limit(value, byDefault int) int {
	if value < 0 {
		return math.MaxInt32
	}
	return min(cmp.Or(value, byDefault), math.MaxInt32)
}

// prepare resolves the settings.
func (s *Server[P]) prepare() {
	if s.started.Swap(true) {
		panic("peer: the server has already started; give all listeners to one call")
	}
	s.digest = fingerprint.Digest(s.protocol.Fingerprint)
	s.logger = cmp.Or(s.Config.Logger, slog.Default())
	s.maxCalls = limit(s.MaxCalls, 256)

	interval, idle := cmp.Or(max(s.PingInterval, 0), 5*time.Second), cmp.Or(s.Config.IdleTimeout, time.Minute)
	if idle > 0 {
		interval = min(interval, idle/3)
	}
	s.pingInterval = min(max(interval.Truncate(time.Millisecond), time.Millisecond), time.Hour)
	s.welcome = control{
		flag: flagWelcome, version: controlVersion,
		sizeLimit:      uint32(max(limit(s.Config.MaxReadSize, 64<<10), 4)), // a Pong must fit
		sendLimit:      uint32(max(limit(s.Config.MaxSendSize, message.DefaultMaxSize), maxFailureSize)),
		intervalMillis: uint32(s.pingInterval.Milliseconds()),
	}
	if idle > 0 {
		s.welcome.patience = uint32(min(int64((idle-1)/s.pingInterval)+1, math.MaxUint32))
	}
}

func (s *Server[P]) serve(ctx context.Context, listeners []net.Listener) error {
	if len(listeners) == 0 {
		return errors.New("peer: serve: no listener")
	}
	listener := accept.Merge(listeners)
	finished := make(chan struct{})
	defer close(finished)
	go s.hurryShutdown(listener.Closed(), finished)

	values := context.WithoutCancel(ctx)
	return stream.Serve(ctx, listener, s.Config, func(conn *stream.Conn) error {
		p := &player[P]{server: s}
		p.init(values, conn, &s.host)
		return p.serve()
	})
}

// hurryShutdown says goodbye to the players whose handlers are still busy, or wait
// for a Drain, halfway through the grace period. After it they could not be told.
func (s *Server[P]) hurryShutdown(begun, finished <-chan struct{}) {
	<-begun
	patience := time.Second
	if s.Config.GracePeriod > 0 {
		patience = s.Config.GracePeriod / 2
	}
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
		c.end(stream.ErrShutdown, reasonShutdown, "")
	}
}

// noteUnhandled logs the first message of each declared type that has no handler. A newer
// client's unknown messages are normal, but a declared one suggests a forgotten Handle.
func (h *host) noteUnhandled(route message.Route) {
	if name, declared := h.protocol.Names[route]; declared {
		if _, logged := h.unhandled.LoadOrStore(route, true); !logged {
			h.logger.Warn("peer: skipping a message that has no handler", "message", name)
		}
	}
}

// track records that c is open, and whether its player has joined.
func (h *host) track(c *Conn, joined bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conns[c] != joined {
		h.joined = nil
	}
	h.conns[c] = joined
}

func (h *host) forget(c *Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conns[c] {
		h.joined = nil
	}
	delete(h.conns, c)
}
