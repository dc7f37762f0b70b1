package peer

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// logBuffer is a log that a test can read while a server writes it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// testServer is a server of version 1 on pipes, for tests on a fake clock.
type testServer struct {
	*Server[*Conn]
	t      *testing.T
	pipes  *wiretest.PipeListener
	log    logBuffer
	onJoin func(*Conn) error
	joins  chan *Conn
	leaves chan error
	stop   func()
}

// onFakeClock runs test with a server that has not started yet.
func onFakeClock(t *testing.T, test func(*testing.T, *testServer)) {
	synctest.Test(t, func(t *testing.T) {
		s := &testServer{t: t, pipes: wiretest.NewPipeListener(), joins: make(chan *Conn, 100), leaves: make(chan error, 100)}
		s.Server = NewServer(v1.Protocol, func(c *Conn) (*Conn, error) {
			if s.onJoin != nil {
				if err := s.onJoin(c); err != nil {
					return nil, err
				}
			}
			s.joins <- c
			return c, nil
		}, func(_ *Conn, cause error) { s.leaves <- cause })
		s.Config.Logger = slog.New(slog.NewTextHandler(&s.log, nil))
		t.Cleanup(func() { time.Sleep(time.Minute) }) // for connections that are still closing
		test(t, s)
	})
}

func (s *testServer) run() {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- s.Serve(ctx, s.pipes) }()
	s.stop = cancel
	s.t.Cleanup(func() {
		cancel()
		wiretest.NoError(s.t, <-stopped)
	})
}

func (s *testServer) start() *Loop {
	ctx, cancel := context.WithCancel(context.Background())
	loop := s.Start(ctx, s.pipes)
	s.stop = cancel
	s.t.Cleanup(loop.Close)
	return loop
}

// runInMode starts the server, with a game loop that drains it if ticks is set.
func (s *testServer) runInMode(ticks bool) {
	if !ticks {
		s.run()
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	loop, done := s.Start(ctx, s.pipes), make(chan struct{})
	go func() {
		defer close(done)
		defer loop.Close()
		for loop.Drain() == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	s.stop = cancel
	s.t.Cleanup(func() {
		cancel()
		<-done
	})
}

// inBothModes runs test for a server with Serve, and again for one with a Loop.
func inBothModes(t *testing.T, test func(t *testing.T, s *testServer, ticks bool)) {
	for name, ticks := range map[string]bool{"Serve": false, "Start": true} {
		t.Run(name, func(t *testing.T) { onFakeClock(t, func(t *testing.T, s *testServer) { test(t, s, ticks) }) })
	}
}

func (s *testServer) connect(c *Client) *Client {
	s.t.Helper()
	wiretest.NoError(s.t, c.Connect(s.t.Context(), s.pipes.Dial()))
	s.t.Cleanup(func() { c.Close() })
	return c
}

func (s *testServer) client() *Client { return s.connect(NewClient(v1.Protocol)) }

func echoBack(_ *Conn, echo v1.Echo) (v1.Echoed, error) { return v1.Echoed(echo), nil }

// wireOf returns the bytes of some control messages.
func wireOf(messages ...control.Message) (wire []byte) {
	for _, c := range messages {
		wire = c.Append(wire)
	}
	return wire
}

var (
	v1Hello    = control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(v1.Protocol.Fingerprint)}
	otherHello = control.Message{Flag: control.Hello, Version: control.Version}
	anyWelcome = control.Message{Flag: control.Welcome, Version: control.Version, SizeLimit: 1000, IntervalMillis: 1000, Patience: 3}
)

// talk writes wire to conn, and returns the control messages that come until it is closed.
func talk(conn net.Conn, wire []byte) (heard []control.Message) {
	defer conn.Close()
	go conn.Write(wire)
	for m, err := range stream.NewReader(conn).Views() {
		if err != nil || m.Class != control.Class {
			continue
		}
		if c, err := control.Parse(m.Flag, m.Clone().Content); err == nil {
			heard = append(heard, c)
		}
	}
	return heard
}

func mentions(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in %q", part, text)
	}
}

func atMost[T int | int32 | int64 | time.Duration](t *testing.T, what string, got, most T) {
	t.Helper()
	if got > most {
		t.Errorf("%s: %v, want at most %v", what, got, most)
	}
}
