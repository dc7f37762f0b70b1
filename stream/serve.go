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
// For TLS, pass a listener from [crypto/tls.NewListener].
func Serve(ctx context.Context, listener net.Listener, config Config, handle func(*Conn) error) error {
	s := &server{config: config.resolved(), handle: handle, conns: map[*servedConn]struct{}{}, perAddress: map[netip.Prefix]int{}}
	err := accept.Loop(ctx, listener, s.accepted, func(err error) {
		s.acceptErrors.log(s.config.Logger, slog.LevelError, "stream: cannot accept connections; retrying", slog.String("error", err.Error()))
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
	config  Config
	handle  func(*Conn) error
	running sync.WaitGroup

	acceptErrors, fullServer, fullAddress repeatedEvent

	mu           sync.Mutex
	open         int // accepted, not refused for MaxConns, and not yet closed
	perAddress   map[netip.Prefix]int
	conns        map[*servedConn]struct{}
	shuttingDown bool
}

// accepted starts conn's goroutine. No method of conn is called on the accept loop's
// goroutine, because some wrappers block in Close, or even in RemoteAddr.
func (s *server) accepted(conn net.Conn) {
	s.mu.Lock()
	full := s.open >= s.config.MaxConns
	if !full {
		s.open++
	}
	s.mu.Unlock()
	s.running.Go(func() {
		if full {
			conn.Close()
			s.fullServer.log(s.config.Logger, slog.LevelWarn, "stream: refusing connections over MaxConns", slog.Int("limit", s.config.MaxConns))
			return
		}
		source := cappedSource(conn.RemoteAddr())
		defer s.release(source)
		if !s.admit(source) {
			conn.Close()
			s.fullAddress.log(s.config.Logger, slog.LevelWarn, "stream: refusing connections over MaxConnsPerAddress",
				slog.Int("limit", s.config.MaxConnsPerAddress), slog.String("remote", source.String()))
			return
		}
		s.serve(conn)
	})
}

// cappedSource returns the network that addr counts against for
// MaxConnsPerAddress, or the zero Prefix if it is exempt.
func cappedSource(addr net.Addr) netip.Prefix {
	if addr == nil {
		return netip.Prefix{}
	}
	remote, _ := netip.ParseAddrPort(addr.String()) // an address of another kind is exempt
	return hosts.Network(remote.Addr())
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
	if s.perAddress[source]--; s.perAddress[source] == 0 {
		delete(s.perAddress, source)
	}
}

// serve runs the handler, and closes the connection however that ends.
func (s *server) serve(conn net.Conn) {
	c := newServedConn(conn, &s.config)
	s.mu.Lock()
	s.conns[c] = struct{}{}
	late := s.shuttingDown
	s.mu.Unlock()
	if late {
		c.endReads(ErrShutdown)
	}

	var err error
	defer func() {
		if value := recover(); value != nil {
			logPanic(s.config.Logger, c.Conn, value)
		}
		logHandlerError(s.config.Logger, c.Conn, err)
		logCloseError(s.config.Logger, c.Conn, err, c.finish())
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	}()
	err = s.handle(c.Conn)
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

	mu       sync.Mutex
	grace    *time.Timer // started by endReads
	finished bool
}

func newServedConn(conn net.Conn, config *Config) *servedConn {
	c := &servedConn{Conn: NewConn(conn), config: config}
	c.noteMessages()
	c.out.served = true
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
	c.grace = time.AfterFunc(c.config.GracePeriod, func() { c.close(fmt.Errorf("%w: %w", cause, net.ErrClosed)) })
}

// finish closes the connection after its handler has returned.
func (c *servedConn) finish() error {
	c.mu.Lock()
	if c.finished = true; c.grace != nil {
		c.grace.Stop()
	}
	c.mu.Unlock()
	c.in.limits.stop()
	return c.Close()
}
