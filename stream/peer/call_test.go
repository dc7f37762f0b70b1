package peer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

func TestCallsWithoutADeadlineTimeOut(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		replies := make(chan *Reply[v1.Echoed], 3)
		HandleCallLater(s.Server, func(_ *Conn, _ v1.Echo, reply *Reply[v1.Echoed]) { replies <- reply })
		s.run()
		client := s.client()
		patient, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		waits := make(chan time.Duration)
		for _, ctx := range []context.Context{t.Context(), patient, t.Context()} {
			go func() {
				start := time.Now()
				if _, err := Call(ctx, client, v1.Echo{}); !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
				waits <- time.Since(start)
			}()
			time.Sleep(time.Second)
		}
		wiretest.Equal(t, []time.Duration{defaultCallTimeout, defaultCallTimeout, time.Hour - time.Second}, []time.Duration{<-waits, <-waits, <-waits})
		synctest.Wait()
		wiretest.ErrorIs(t, (<-replies).Context().Err(), context.Canceled)
		_, err := Call(patient, client, v1.Echo{})
		wiretest.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestACallFromAHandlerSaysWhyItTimedOut(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		HandleCall(s.Server, echoBack)
		s.Config.SendTimeout = -1
		s.run()
		client, result := NewClient(v1.Protocol), make(chan error)
		On(client, func(v1.Note) {
			_, err := Call(t.Context(), client, v1.Echo{})
			result <- err
		})
		s.connect(client)
		Send(<-s.joins, v1.Note{})
		mentions(t, (<-result).Error(), "waited for a handler")
	})
}

func TestOnlyTheFirstAnswerCounts(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxSendSize = 100
		HandleCallLater(s.Server, func(_ *Conn, echo v1.Echo, reply *Reply[v1.Echoed]) {
			if echo.Text == "" {
				reply.Fail(nil)
			}
			reply.Send(v1.Echoed(echo))
			reply.Fail(Refusal("second"))
		})
		s.run()
		call := func(id uint32, content string) control.Message {
			return control.Message{Flag: control.Call, ID: id, Route: v1.Echo{}.WireRoute(), Content: []byte(content)}
		}
		var got []string
		for _, c := range talk(s.pipes.Dial(), wireOf(v1Hello, call(1, "\x01a"), call(2, "\x00"), call(3, "\x64"+strings.Repeat("x", 100)), call(4, "\x05"))) {
			if c.ID != 0 {
				got = append(got, fmt.Sprint(c.ID, c.Flag, c.Reason))
			}
		}
		wiretest.Equal(t, []string{"1 9 0", "2 10 6", "3 10 6", "4 10 5"}, got)
		mentions(t, s.log.String(), "nil error")
	})
}

func TestOnePlayerCannotFloodTheLog(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		HandleCall(s.Server, func(*Conn, v1.Echo) (v1.Echoed, error) { return v1.Echoed{}, errors.New("broken") })
		s.run()
		client := s.client()
		for round := 1; round <= 2; round++ {
			for range 100 {
				_, err := Call(t.Context(), client, v1.Echo{})
				wiretest.ErrorIs(t, err, ErrInternal)
			}
			wiretest.Equal(t, round*10, strings.Count(s.log.String(), "broken"))
			time.Sleep(10 * time.Second)
		}
	})
}

func TestCallIDsWrapAndPassOverThoseInUse(t *testing.T) {
	calls := pendingCalls{lastID: math.MaxUint32, waiting: map[uint32]*waiter{0: {}, 1: {}}}
	id, _, err := calls.add(true)
	wiretest.NoError(t, err)
	wiretest.Equal(t, 2, id)
}

func TestAClientConnectsOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		unused := NewClient(v1.Protocol)
		wiretest.ErrorIs(t, Send(unused, v1.Note{}), errNotConnected)
		wiretest.NoError(t, unused.Close())
		wiretest.ErrorIs(t, unused.Wait(), net.ErrClosed)
		for _, used := range []*Client{unused, s.client()} {
			mentions(t, used.Connect(t.Context(), s.pipes.Dial()).Error(), "only once")
		}
	})
}

func TestAPeersTextIsQuoted(t *testing.T) {
	wiretest.Equal(t, `peer: kicked: "a\n\x1b[2J"`, remoteError(control.Kicked, "a\n\x1b[2J").Error())
	wiretest.Equal(t, `peer: refused: "a\n"`, remoteError(control.Refused, "a\n").Error())
}

func TestSteadyPlayDoesNotAllocate(t *testing.T) {
	listener := listenOnLoopback(t)
	server := NewServer(v1.Protocol, func(c *Conn) (*Conn, error) { return c, nil }, nil)
	Handle(server, func(_ *Conn, score v1.Score) error { return Broadcast(server.Conns(), score) })
	go server.Serve(t.Context(), listener)
	client, echoes := NewClient(v1.Protocol), make(chan v1.Score)
	On(client, func(score v1.Score) { echoes <- score })
	conn, err := net.Dial("tcp", listener.Addr().String())
	wiretest.NoError(t, err)
	wiretest.NoError(t, client.Connect(t.Context(), conn))
	defer client.Close()
	allocs := 0.0
	if !socket.Of(conn).CanTryWrite() {
		allocs = 4 // each of the two writes may block, and so needs a timer and its function
	}
	wiretest.Allocs(t, allocs, func() {
		wiretest.NoError(t, Send(client, v1.Score{}))
		<-echoes
	})
}
