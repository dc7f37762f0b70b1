package peer

import (
	"net"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// One attacker can leave thousands of connections behind, each with calls that wait. These tests
// are about what those may cost the game loop.

const abandonedAnswerSize = 20_000

// abandoned is a server whose players have made calls and closed their sockets.
type abandoned struct {
	t       *testing.T
	loop    *Loop
	handled int // calls
	encoded int // bytes of replies
}

func abandonCalls(s *testServer, features uint32, players, calls int) *abandoned {
	a := &abandoned{t: s.t}
	s.admitCrowds()
	large := replyWith(abandonedAnswerSize)
	HandleCall(s.Server, func(c *Conn, echo v1.Echo) (v1.Echoed, error) {
		a.handled++
		return large(c, echo)
	})
	s.Watch = func(*Conn) func(Traffic) error {
		return func(traffic Traffic) error {
			if traffic.Kind == "reply" {
				a.encoded += traffic.Size
			}
			return nil
		}
	}
	a.loop = s.start()

	hello := v1Hello
	hello.Features = features
	var conns []net.Conn
	for range players {
		conns = append(conns, s.sendAndIgnore(loopback, wireOf(hello)))
	}
	a.play(1)
	requests := helloAndCalls(calls)[len(wireOf(v1Hello)):]
	for _, conn := range conns {
		conn.SetWriteDeadline(time.Now().Add(time.Millisecond)) // a pipe has no buffer
		conn.Write(requests)
		conn.Close()
	}
	return a
}

func (a *abandoned) play(ticks int) {
	for range ticks {
		time.Sleep(50 * time.Millisecond)
		wiretest.NoError(a.t, a.loop.Drain())
	}
}

func TestNoAnswersAreEncodedOnceTheSocketHasFailed(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		// Each reader stops at the backlog, so it does not see the end of its input.
		const players, calls = 100, 2 * defaultMaxBacklog / minMessageCost
		a := abandonCalls(s, 0, players, calls)
		a.play(20)
		atMost(t, "calls of a full backlog that were not handled", players*calls/2-a.handled, 0)
		atMost(t, "bytes of replies", a.encoded, players*4*abandonedAnswerSize+8<<20)
	})
}

func TestAbsentPlayersHaveOnlyTheSharedRationOfAnswers(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.ResumeWindow = time.Minute
		a := abandonCalls(s, control.CanResume, 1000, 10)
		a.play(20)
		atMost(t, "bytes of replies in a second", a.encoded, 69<<20)
		a.play(60)
		wiretest.Equal(t, 1000*10, a.handled)
	})
}
