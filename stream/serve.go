package stream

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/hosts"
	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/throttle"
)

// Serve accepts connections from listener, and calls handle for each on a
// goroutine of its own. When handle returns, Serve closes the Conn, which delivers
// what is queued. An error or a panic of handle is logged, and ends only that
// connection. After an accept error, Serve pauses and goes on.
//
// When ctx ends, Serve closes the listener and makes every handler's reads fail
// with [ErrShutdown]. It returns nil once all handlers have returned and their
// connections are closed. If someone else closes the listener, Serve shuts down
// in the same way and returns the listener's error.
//
// For TLS, pass a listener from [crypto/tls.NewListener]. Serve runs each handshake before it
// calls handle, 256 at a time. One may take 10 seconds, or 3 while others wait their turn.
// If it fails, so do the handler's reads: with [ErrIdle], if it took too long.
func Serve(ctx context.Context, listener net.Listener, config Config, handle func(*Conn) error) error {
	config = config.resolved()
	s := &server{
		config: config, listener: listener, handle: handle,
		logger: throttle.New(config.Logger), ledger: ledger.New(config.MaxMemory),
		handshakes: accept.NewHandshakes(max(config.MaxConnsPerAddress/16, 4)),
		conns:      map[*servedConn]struct{}{}, perAddress: map[netip.Prefix]int{},
	}
	err := accept.Loop(ctx, listener, func(conn net.Conn) { s.accepted(ctx, conn) }, func(err error) {
		s.logger.Log(ctx, slog.LevelError, "stream: cannot accept connections; retrying", "error", err.Error())
	})
	s.shutDown()
	s.running.Wait()
	if err != nil {
		return fmt.Errorf("stream: serve: %w", err)
	}
	return nil
}

// server is the state of one call of Serve.
type server struct {
	config     Config
	listener   net.Listener
	handle     func(*Conn) error
	logger     *throttle.Logger
	ledger     *ledger.Ledger
	handshakes *accept.Handshakes
	running    sync.WaitGroup

	mu           sync.Mutex
	open         int // accepted, not refused for MaxConns, and not yet closed
	perAddress   map[netip.Prefix]int
	conns        map[*servedConn]struct{}
	shuttingDown bool
}

// accepted starts conn's goroutine. No method of conn is called on the accept loop's
// goroutine, because some wrappers block in Close, or even in RemoteAddr.
func (s *server) accepted(ctx context.Context, conn net.Conn) {
	s.mu.Lock()
	full := s.open >= s.config.MaxConns
	if !full {
		s.open++
	}
	s.mu.Unlock()
	s.running.Go(func() {
		if full {
			if accept.Rescue(ctx, s.listener, conn) {
				return
			}
			s.logger.Log(ctx, slog.LevelWarn, "stream: refusing connections over MaxConns", "limit", s.config.MaxConns)
			accept.Refuse(ctx, s.listener, conn, s.handshakes, "the server is full")
			return
		}
		source := hosts.Of(conn.RemoteAddr())
		if !s.admit(source) {
			s.release(source)
			if accept.Rescue(ctx, s.listener, conn) {
				return
			}
			s.logger.Log(ctx, slog.LevelWarn, "stream: refusing connections over MaxConnsPerAddress",
				"limit", s.config.MaxConnsPerAddress, "remote", source.String())
			accept.Refuse(ctx, s.listener, conn, s.handshakes, "too many players are connected from your address")
			return
		}
		defer s.release(source)
		s.serve(ctx, conn, &s.config)
	})
}

// admit counts a connection from source, and reports whether it is within the cap. It
// must be followed by release in either case.
func (s *server) admit(source netip.Prefix) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.perAddress[source]++
	return !source.IsValid() || s.perAddress[source] <= s.config.MaxConnsPerAddress
}

func (s *server) release(source netip.Prefix) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
	s.perAddress[source]--
	if s.perAddress[source] == 0 {
		delete(s.perAddress, source)
	}
}

// serve handles a connection, and then any that the handler has put in its place.
func (s *server) serve(ctx context.Context, conn net.Conn, config *Config) {
	next, extraIdle := s.serveOne(ctx, conn, config)
	if next != nil {
		patient := *config
		patient.IdleTimeout += extraIdle
		s.serve(ctx, next, &patient)
	}
}

// serveOne runs the handler, and closes the connection however that ends, unless the handler
// takes it over.
func (s *server) serveOne(ctx context.Context, conn net.Conn, config *Config) (next net.Conn, extraIdle time.Duration) {
	stalled := s.handshakes.Finish(ctx, conn, config.IdleTimeout)
	c := newServedConn(conn, config, s.ledger)
	s.mu.Lock()
	s.conns[c] = struct{}{}
	late := s.shuttingDown
	s.mu.Unlock()
	if late || stalled && ctx.Err() != nil {
		c.endReads(ErrShutdown)
	} else if stalled {
		c.endReads(fmt.Errorf("%w: its TLS handshake took too long", ErrIdle))
	}

	var err error
	defer func() {
		if value := recover(); value != nil {
			logPanic(s.logger, c.Conn, value)
		}
		logHandlerError(s.logger, c.Conn, err)
		logCloseError(s.logger, c.Conn, err, c.finish())
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	}()
	err = s.handle(c.Conn)
	handover, ok := err.(*accept.Handover)
	if !ok {
		return nil, 0
	}
	err = nil
	return c.handOver(handover), handover.ExtraIdle
}

func (s *server) shutDown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shuttingDown = true
	for c := range s.conns {
		c.endReads(ErrShutdown)
	}
}

// servedConn is a Conn under Serve's limits.
type servedConn struct {
	*Conn
	config *Config

	mu             sync.Mutex
	grace          *time.Timer        // started by endReads
	stopDiscarding context.CancelFunc // set by endReads in a shutdown
	finished       bool
}

func newServedConn(conn net.Conn, config *Config, memory *ledger.Ledger) *servedConn {
	c := &servedConn{Conn: NewConn(conn), config: config}
	c.noteMessages()
	c.out.limits.fromConfig = true
	c.out.backlog.account = memory.Open(func() {
		c.out.fail(fmt.Errorf("%w: it was the worst when all peers together held over Config.MaxMemory, %d bytes", ErrSlowPeer, config.MaxMemory))
		c.drop(ErrSlowPeer) // in case sending had failed before, for another cause
	})
	c.SetMaxSize(config.MaxReadSize)
	c.SetMaxSendSize(config.MaxSendSize)
	c.SetMaxQueue(config.MaxQueue)
	c.SetSendTimeout(config.SendTimeout)
	c.in.limits = newReadLimits(config, func() {
		c.endReads(fmt.Errorf("%w: it completed no message for %v", ErrIdle, config.IdleTimeout))
	})
	return c
}

// endReads makes the handler's reads fail with cause. Sends go on working for the
// grace period, so that the handler can tell the peer why.
func (c *servedConn) endReads(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished || c.grace != nil {
		return
	}
	if c.in.stopped.store(cause) {
		c.in.interrupt()
	}
	if cause == ErrShutdown {
		// A peer that is busy sending would otherwise overflow its own queue during the grace
		// period, and never learn the reason.
		var ctx context.Context
		ctx, c.stopDiscarding = context.WithCancel(context.Background())
		c.startDiscarding(ctx)
	}
	c.grace = time.AfterFunc(c.config.GracePeriod, func() {
		c.close(fmt.Errorf("%w: %w", cause, net.ErrClosed), pace.Patience{})
	})
}

// finish closes the connection after its handler has returned.
func (c *servedConn) finish() error {
	c.mu.Lock()
	c.finished = true
	if c.grace != nil {
		c.grace.Stop()
	}
	if c.stopDiscarding != nil {
		defer c.stopDiscarding()
	}
	c.mu.Unlock()
	c.in.limits.stop()
	defer c.account().Close()
	return c.Close()
}
