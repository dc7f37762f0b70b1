package peer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/throttle"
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
	//
	// A call also counts against its address and the server until it is answered, even after
	// its connection has closed. They have room for 2,048 and 16,384 small calls, or for
	// more in proportion if MaxCalls is raised.
	MaxCalls int
	// MaxBacklog is how many bytes of one player's messages may wait for
	// [Loop.Drain], each counting as at least 256. Then that player is not read until
	// the next tick, and loses nothing. The default is 64 KiB, and a negative value
	// means no limit. Once 8 MiB wait from all players together, or 128 times MaxBacklog
	// if that is more, each may add only 1 KiB.
	MaxBacklog int

	// ResumeWindow is how long a player whose socket has broken may take to come back. The same
	// player then carries on, from any address: join and leave do not run, and every message and
	// reply arrives once and in order. What is sent meanwhile waits, within Config.MaxQueue and
	// Config.MaxMemory. Zero means that a broken socket ends the session, as it always does for a
	// client that cannot dial again.
	ResumeWindow time.Duration

	// Datagrams is a UDP socket, as from [net.ListenPacket], for snapshots and for messages that are
	// declared unreliable. One lost packet then no longer holds up the world. Go and C# clients use
	// it by themselves, at the host of their stream and this socket's port, and fall back to the
	// stream while it does not get through. The server closes it when it stops.
	Datagrams net.PacketConn
	// WebDatagrams is Datagrams for browsers, which have no UDP socket. Set it to a Listener of
	// the module stream/webtransport. A server may have either or both.
	WebDatagrams WebDatagrams

	// Enter lets join be slow, as a look-up in a database is, without holding up the game loop. If
	// it is set, join runs on the player's own goroutine, even under [Server.Start], and must not
	// touch the game's state. Enter then puts the player into the game: it runs where the handlers
	// do, before the first of them.
	//
	// Its error turns the player away as join's does, except that leave still runs. join and Enter
	// together must finish within the ten seconds that a client waits.
	Enter func(P) error

	// Watch is called for each player before join. The function that it returns, unless nil, is
	// shown every message, call, reply and snapshot of that player.
	//
	// For incoming traffic, it runs where the handlers do, before the content is decoded. An error
	// then fails a call as its handler's would, or drops a message. For outgoing traffic, it runs
	// on any goroutine and its error is ignored; it must be quick, and must not send or kick.
	Watch func(*Conn) func(Traffic) error

	join     func(*Conn) (P, error)
	leave    func(P, error)
	messages message.Mux[*player[P]]
	calls    message.Mux[incomingCall[P]]
	host
}

// NewServer returns a server of the protocol that wiregen wrote to the variable
// Protocol of your package.
//
// join is called for each client whose version is compatible, before its handlers.
// It can check [Conn.Credentials]. If it succeeds, leave is called exactly once, after
// the last handler, whatever happens. If it fails or panics, the client is turned away,
// and is told why if the error is a [Refusal].
//
// leave may be nil. Its cause matches [io.EOF] if the client left, or [ErrKicked],
// [stream.ErrIdle], [stream.ErrShutdown], [stream.ErrSlowPeer] or [ErrExpired]. Otherwise it is
// the error of a handler, of the client's bytes or of the network.
func NewServer[P any](protocol *message.Protocol, join func(*Conn) (P, error), leave func(player P, cause error)) *Server[P] {
	if join == nil {
		panic("peer: nil join")
	}
	s := &Server[P]{join: join, leave: leave}
	s.protocol, s.conns, s.overdue = protocol, map[*Conn]stage{}, make(chan struct{})
	s.messages.HandleFallback(func(p *player[P], m message.Message) error {
		p.skipped.Add(1)
		s.noteUnhandled(routeOf(m))
		return nil
	})
	s.messages.Handle(control.Class, control.Call, (*player[P]).handleCall)
	s.messages.Handle(control.Class, control.Cancel, (*player[P]).handleCancel)
	s.calls.HandleFallback(func(call incomingCall[P], m message.Message) error {
		call.from.sendFailure(call.id, protocol.Names[routeOf(m)], control.NoHandler, "")
		return nil
	})
	return s
}

// Serve takes players from all the listeners, as [stream.Serve] does, until ctx ends.
// It then tells them that the server is shutting down, and returns once all have left.
// Before that, unanswered calls get nine tenths of Config.GracePeriod to finish.
//
// Each player's join, handlers and leave run in order on a goroutine of its own, so
// state that players share needs a lock. With [Server.Start] it needs none.
func (s *Server[P]) Serve(ctx context.Context, listeners ...net.Listener) error {
	s.prepare()
	return s.serve(ctx, listeners)
}

// Start is like [Server.Serve], but returns at once. Every join, handler and leave
// waits for the game loop to call [Loop.Drain]. With [Server.Enter] set, that
// waits in place of join.
func (s *Server[P]) Start(ctx context.Context, listeners ...net.Listener) *Loop {
	s.prepare()
	s.inbox = newInbox(limit(s.MaxBacklog, defaultMaxBacklog))
	ctx, cancel := context.WithCancel(ctx)
	return startLoop(s.inbox, cancel, func() error { return cmp.Or(s.serve(ctx, listeners), stream.ErrShutdown) })
}

// Conns returns the connections of the players who have joined and not left, in no
// order. The slice is shared until that changes, so do not modify it.
//
// A player is not among them until its join and any [Server.Enter] have returned, since a client
// that they refuse must not get broadcasts. So a broadcast from there misses the newcomer: [Send]
// to it as well.
func (s *Server[P]) Conns() []*Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joined == nil {
		for c, stage := range s.conns {
			if stage == hasJoined {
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
	s.digest = control.Digest(s.protocol.Fingerprint)
	s.logger = throttle.New(cmp.Or(s.Config.Logger, slog.Default()))
	s.maxCalls = limit(s.MaxCalls, defaultMaxCalls)
	s.maxSendSize = limit(s.Config.MaxSendSize, message.DefaultMaxSize)
	s.places.init(s.maxCalls)
	s.rations.init(s.Config.ReadRate)
	s.versions = newVersionChecks(s.protocol.Fingerprint)

	interval := cmp.Or(max(s.PingInterval, 0), 5*time.Second)
	idle := cmp.Or(s.Config.IdleTimeout, time.Minute)
	if idle > 0 {
		interval = min(interval, idle/3)
	}
	s.pingInterval = min(max(interval.Truncate(time.Millisecond), time.Millisecond), time.Hour)
	s.resumeWindow = min(s.ResumeWindow, 24*time.Hour)
	s.welcome = control.Message{
		Flag:           control.Welcome,
		SizeLimit:      uint32(max(limit(s.Config.MaxReadSize, 64<<10), 16)), // a Pong must fit
		SendLimit:      uint32(max(s.maxSendSize, maxSnapshotSize)),
		IntervalMillis: uint32(s.pingInterval.Milliseconds()),
	}
	if idle > 0 {
		s.welcome.Patience = uint32(min(int64((idle-1)/s.pingInterval)+1, math.MaxUint32))
	}
}

func (s *Server[P]) serve(ctx context.Context, listeners []net.Listener) error {
	stopDatagrams := s.serveDatagrams()
	defer stopDatagrams()
	if len(listeners) == 0 {
		return errors.New("peer: serve: no listener")
	}
	listener := accept.Merge(listeners)
	finished := make(chan struct{})
	defer close(finished)
	go s.hurryShutdown(listener.Closed(), finished)

	farewells := accept.WithFarewells(listener, farewell)
	if s.resumeWindow > 0 {
		farewells.Claim = s.sessions.claim
	}
	values := context.WithoutCancel(ctx)
	err := stream.Serve(ctx, farewells, s.Config, func(conn *stream.Conn) error {
		if session, ok := conn.NetConn().(*session); ok {
			return session.serve(conn)
		}
		p := &player[P]{server: s}
		p.init(values, conn, &s.host)
		return p.serve()
	})
	s.awaitInGrace(func() bool { return !s.places.inUse() }) // for the calls of players who had left
	return err
}

// farewell returns the Goodbye for a client that there is no room for.
func farewell(text string) []byte {
	goodbye := control.Message{Flag: control.Goodbye, Reason: control.Refused, Text: text}
	return goodbye.Append(nil)
}
