package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func TestAFailedHandlerEndsOnlyItsPlayer(t *testing.T) {
	for name, c := range map[string]struct {
		fail         func() error
		want         error
		text, logged string
	}{
		"refusal": {func() error { return fmt.Errorf("secret: %w", Refusal("no")) }, ErrKicked, "no", ""},
		"error":   {func() error { return errors.New("secret\nline") }, ErrInternal, "", `secret\nline`},
		"panic":   {func() error { panic("secret\nline") }, ErrInternal, "", `secret\nline`},
	} {
		check := func(t *testing.T, s *testServer, err error) {
			t.Helper()
			wiretest.Equal(t, (&RemoteError{c.want, c.text}).Error(), err.Error())
			mentions(t, s.log.String(), c.logged)
		}
		t.Run(name+" in a handler", func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
				var handled atomic.Int32
				Handle(s.Server, func(*Conn, v1.Note) error {
					handled.Add(1)
					return c.fail()
				})
				HandleCall(s.Server, echoBack)
				s.runInMode(ticks)
				client, other := s.client(), s.client()
				note := wiretest.Stream(message.Message{Class: 1, Flag: 1, Content: []byte{0}})
				wiretest.NoError(t, client.conn.SendEncoded(slices.Repeat(note, 3)))
				check(t, s, client.Wait())
				<-s.leaves
				_, err := Call(t.Context(), other, v1.Echo{})
				wiretest.NoError(t, err)
				wiretest.Equal(t, [3]int{1, 0, 1}, [3]int{int(handled.Load()), len(s.leaves), len(s.Conns())})
			})
		})
		t.Run(name+" in join", func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
				s.onJoin = func(*Conn) error { return c.fail() }
				Handle(s.Server, func(*Conn, v1.Note) error { panic("handled without a join") })
				s.runInMode(ticks)
				client := s.client()
				Send(client, v1.Note{})
				check(t, s, client.Wait())
				time.Sleep(time.Second)
				wiretest.Equal(t, 0, len(s.leaves)+len(s.Conns())+strings.Count(s.log.String(), "without a join"))
			})
		})
	}
}

func TestLeaveFollowsAGoexitAndMayPanic(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		s.leave = func(_ *Conn, cause error) {
			s.leaves <- cause
			panic("in leave")
		}
		Handle(s.Server, func(*Conn, v1.Note) error {
			runtime.Goexit()
			return nil
		})
		s.runInMode(ticks)
		wiretest.NoError(t, Send(s.client(), v1.Note{}))
		<-s.leaves
		synctest.Wait()
		mentions(t, s.log.String(), "in leave")
	})
}

func TestBadBytesEndTheConnectionWithACause(t *testing.T) {
	call := control.Message{Flag: control.Call, ID: 4, Route: v1.Echo{}.WireRoute(), Content: []byte{0}}
	for want, wire := range map[string][]byte{
		"Note.Text":          {1, 1, 1, 0, 0, 0, 5},
		"Echo is a call":     {2, 1, 1, 0, 0, 0, 0},
		"control message 7":  {255, control.Pong, 0, 0, 0, 0},
		"control message 8":  {255, control.Call, 0, 0, 0, 0},
		"control message 11": {255, control.Cancel, 0, 0, 0, 0},
		"65537":              {1, 1, 1, 0, 1, 0},
		"4 is still":         wireOf(call, call),
	} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			Handle(s.Server, func(*Conn, v1.Note) error { return nil })
			HandleCallLater(s.Server, func(*Conn, v1.Echo, *Reply[v1.Echoed]) {})
			s.runInMode(ticks)
			heard := talk(s.pipes.Dial(), append(wireOf(v1Hello), wire...))
			wiretest.Equal(t, control.BadMessage, heard[len(heard)-1].Reason)
			mentions(t, heard[len(heard)-1].Text, want)
			mentions(t, (<-s.leaves).Error(), want)
		})
	}
}

func TestSendingToADepartedPlayerIsNoError(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxSendSize = 100
		s.run()
		s.client().Close()
		gone := <-s.joins
		wiretest.ErrorIs(t, <-s.leaves, io.EOF)
		notes := make(chan v1.Note, 2)
		client := NewClient(v1.Protocol)
		On(client, func(note v1.Note) { notes <- note })
		s.connect(client)
		both := []*Conn{gone, <-s.joins}

		wiretest.NoError(t, Send(gone, v1.Note{}))
		wiretest.ErrorIs(t, Broadcast(both, v1.Note{Text: strings.Repeat("x", 100)}), message.ErrTooLarge)
		wiretest.NoError(t, Broadcast(both, v1.Note{Text: "hi"}))
		wiretest.Equal(t, "hi", (<-notes).Text)
		synctest.Wait() // for the write that was under way when the player left
		wiretest.Equal(t, 0, gone.Queued())
	})
}

func TestAWaitingHandlerLearnsOfTheEnd(t *testing.T) {
	for _, shutDown := range []bool{false, true} {
		onFakeClock(t, func(t *testing.T, s *testServer) {
			Handle(s.Server, func(c *Conn, _ v1.Note) error {
				<-c.Context().Done()
				return nil
			})
			s.run()
			client := s.client()
			wiretest.NoError(t, Send(client, v1.Note{}))
			time.Sleep(time.Second)
			if shutDown {
				s.stop()
				wiretest.ErrorIs(t, client.Wait(), stream.ErrShutdown)
			} else {
				client.conn.Abort()
			}
			receive(t, s.leaves)
		})
	}
}

func TestTheRoundTripTimeIsMeasured(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		conn := stream.NewConn(s.pipes.Dial())
		defer conn.Abort()
		conn.SendEncoded(wireOf(v1Hello))
		asControl(conn.ReadMessage())
		ping, _ := asControl(conn.ReadMessage())
		time.Sleep(40 * time.Millisecond)
		// Neither a Pong for no Ping nor one from the future is a measurement.
		conn.SendEncoded(wireOf(control.Message{Flag: control.Pong}, control.Message{Flag: control.Pong, Stamp: 90_000}, control.Message{Flag: control.Pong, Stamp: ping.Stamp}))
		ping, _ = asControl(conn.ReadMessage())
		wiretest.Equal(t, 40_000, ping.RoundTripMicros)
		wiretest.Equal(t, 40*time.Millisecond, (<-s.joins).RTT())
	})
}

func TestMisuseIsLoud(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		panics := func(want string, misuse func()) {
			t.Helper()
			defer func() { mentions(t, fmt.Sprint(recover()), want) }()
			misuse()
		}
		panics("nil join", func() { NewServer[int](v1.Protocol, nil, nil) })
		panics("nil handler", func() { Handle[*Conn, v1.Note](s.Server, nil) })
		panics("not in this protocol", func() { On(NewClient(v1.Protocol), func(v2.Wave) {}) })
		mentions(t, s.Serve(t.Context()).Error(), "no listener")
		panics("too late", func() { HandleCall(s.Server, echoBack) })
		panics("already started", func() { s.Serve(t.Context(), s.pipes) })
	})
}

func TestListenersShareTheLimits(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxConns, s.Config.IdleTimeout, s.MaxBacklog = 1, -1, -1
		second := wiretest.NewPipeListener()
		loop := s.Start(t.Context(), s.pipes, second)
		s.client()
		wiretest.ErrorIs(t, NewClient(v1.Protocol).Connect(t.Context(), second.Dial()), Refusal("the server is full"))
		second.Close()
		time.Sleep(time.Minute)
		wiretest.ErrorIs(t, loop.Drain(), net.ErrClosed)
		wiretest.ErrorIs(t, <-s.leaves, stream.ErrShutdown)
	})
}

// The figure includes stream.Serve's share, but not the goroutine or the net.TCPConn.
func TestAnIdlePlayerIsSmall(t *testing.T) {
	const players = 200
	listener := listenOnLoopback(t)
	var sockets []net.Conn
	for range players {
		socket, err := net.Dial("tcp", listener.Addr().String())
		wiretest.NoError(t, err)
		defer socket.Close()
		_, err = socket.Write(wireOf(v1Hello, control.Message{Flag: control.Call, Route: v1.Echo{}.WireRoute(), Content: []byte{0}}))
		wiretest.NoError(t, err)
		accepted, err := listener.Accept()
		wiretest.NoError(t, err)
		sockets = append(sockets, accepted)
	}
	var answered, warm sync.WaitGroup
	answered.Add(players)
	server := NewServer(v1.Protocol, func(c *Conn) (*Conn, error) { return c, nil }, nil)
	HandleCallLater(server, func(_ *Conn, _ v1.Echo, reply *Reply[v1.Echoed]) {
		reply.Send(v1.Echoed{})
		answered.Done()
	})
	// The runtime keeps the records of goroutines, so these serve the players later.
	release := make(chan struct{})
	for range 3 * players {
		warm.Go(func() { <-release })
	}
	close(release)
	warm.Wait()

	handover := wiretest.NewPipeListener()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	before, goroutines := wiretest.LiveHeap(), runtime.NumGoroutine()
	go server.Serve(ctx, handover)
	for _, socket := range sockets {
		handover.Offer(socket)
	}
	answered.Wait()
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines+players+5; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d players have %d goroutines", players, runtime.NumGoroutine()-goroutines)
		}
	}
	each := (wiretest.LiveHeap() - before) / players
	if t.Logf("%d bytes each", each); each >= 2560 {
		t.Error("that is not under 2.5 KiB")
	}
}
