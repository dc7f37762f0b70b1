package peer

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func (s *testServer) connectWith(credentials string) (*Client, error) {
	client := NewClient(v1.Protocol)
	client.Credentials = []byte(credentials)
	s.t.Cleanup(func() { client.Close() })
	return client, client.Connect(s.t.Context(), s.pipes.Dial())
}

func TestJoinChecksCredentialsBeforeAnythingElse(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		s.onJoin = func(c *Conn) error {
			switch string(c.Credentials()) {
			case "good":
				return Send(c, v1.Note{})
			case "secret that fails":
				return errors.New("the database is down")
			}
			return Refusal("who are you?")
		}
		Handle(s.Server, func(*Conn, v1.Score) error { panic("a handler ran") })
		s.runInMode(ticks)

		hello := v1Hello
		hello.Credentials = "secret that is wrong"
		score := wiretest.Stream(message.Message{Class: 1, Flag: 2, Content: make([]byte, 8)})
		refused := []control.Message{{Flag: control.Goodbye, Reason: control.Kicked, Text: "who are you?"}}
		wiretest.Equal(t, refused, talk(s.pipes.Dial(), append(wireOf(hello), score...)))
		_, err := s.connectWith("secret that fails")
		wiretest.ErrorIs(t, err, ErrInternal)
		_, err = s.connectWith(strings.Repeat("secret", 2000))
		wiretest.ErrorIs(t, err, message.ErrTooLarge)

		client, err := s.connectWith("good")
		wiretest.NoError(t, err)
		time.Sleep(time.Second)
		wiretest.Equal(t, 1, client.Skipped())
		wiretest.Equal(t, nil, (<-s.joins).Credentials())
		wiretest.Equal(t, 0, len(s.joins)+len(s.leaves))
		if log := s.log.String(); strings.Contains(log, "secret") || strings.Contains(log, "panic") {
			t.Error(log)
		}
	})
}

func TestASlowJoinDoesNotStallTheGameLoop(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.onJoin = func(c *Conn) error {
			wait, _ := time.ParseDuration(string(c.Credentials()))
			time.Sleep(wait)
			return nil
		}
		entered := 0 // with no lock, as a game's state has
		s.Enter = func(*Conn) error {
			entered++
			if entered > 1 {
				return Refusal("full")
			}
			return nil
		}
		loop := s.start()
		results := make([]error, 3)
		var clients sync.WaitGroup
		for i, wait := range []string{"2s", "3s", "12s"} {
			clients.Go(func() { _, results[i] = s.connectWith(wait) })
		}
		for range 15 * 20 {
			start := time.Now()
			wiretest.NoError(t, loop.Drain())
			wiretest.Equal(t, 0, time.Since(start))
			time.Sleep(50 * time.Millisecond)
		}
		clients.Wait()
		wiretest.NoError(t, results[0])
		wiretest.ErrorIs(t, results[1], ErrKicked)
		if results[2] == nil {
			t.Error("a join of 12 s got in")
		}
		wiretest.Equal(t, []int{3, 2, 1}, []int{len(s.joins), len(s.leaves), len(s.Conns())})
		wiretest.ErrorIs(t, <-s.leaves, ErrKicked)
		wiretest.ErrorIs(t, <-s.leaves, stream.ErrIdle)
	})
}

func TestWatchSeesAllTrafficAndCanRefuse(t *testing.T) {
	var mu sync.Mutex
	var seen []string
	handled := 0
	playTableWith(t, func(s *Server[*Conn]) {
		s.Watch = func(*Conn) func(Traffic) error {
			return func(t Traffic) error {
				mu.Lock()
				defer mu.Unlock()
				seen = append(seen, fmt.Sprint(t))
				if t.Size > 10 {
					return Refusal("too long")
				}
				return nil
			}
		}
		Handle(s, func(c *Conn, note v2.Note) error {
			handled++
			return Send(c, v2.Wave{})
		})
		HandleCall(s, func(_ *Conn, echo v2.Echo) (v2.Echoed, error) { return v2.Echoed{Text: "answer"}, nil })
	}, func(tb *table) {
		client := NewClient(v2.Protocol)
		OnSnapshot(client, func(*v2.Board, iter.Seq[snapshot.Entity], iter.Seq[snapshot.Entity]) {})
		tb.connect(client)
		wiretest.NoError(tb, Send(client, v2.Note{}))
		wiretest.NoError(tb, Send(client, v2.Note{Text: "far too long a note"}))
		wiretest.NoError(tb, client.conn.Send(message.Message{Class: 99}))
		_, err := Call(tb.Context(), client, v2.Echo{Text: "far too long a call"})
		wiretest.ErrorIs(tb, err, Refusal("too long"))
		_, err = Call(tb.Context(), client, v2.Shout{})
		wiretest.ErrorIs(tb, err, message.ErrUnrouted)
		_, err = Call(tb.Context(), client, v2.Echo{Text: "hi"})
		wiretest.NoError(tb, err)
		synctest.Wait()
		wiretest.NoError(tb, Broadcast(tb.server.Conns(), v2.Score{}))
		wiretest.NoError(tb, BroadcastSnapshot(snapshot.NewSource[v2.Board](), tb.server.Conns(), &v2.Board{}))
		wiretest.Equal(tb, 2, tb.server.Conns()[0].Skipped())
	})
	wiretest.Equal(t, 1, handled)
	wiretest.Equal(t, []string{
		"{true message Note 5}", "{false message Wave 0}", "{true message Note 24}", "{true message  0}",
		"{true call Echo 20}", "{false reply Echo 0}", "{true call Shout 1}", "{false reply Shout 0}",
		"{true call Echo 3}", "{false reply Echo 7}", "{false message Score 8}", "{false snapshot Board 3}",
	}, seen)
}
