package peer

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v3 "github.com/gamewire/gamewire/stream/peer/internal/v3"
)

func TestAForgottenHandlerIsLoggedOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		for range 2 {
			client := NewClient(v1.Protocol)
			wiretest.NoError(t, client.Connect(t.Context(), s.pipes.Dial()))
			defer client.Close()
			wiretest.NoError(t, Send(client, v1.Note{}))
			wiretest.NoError(t, client.conn.Send(message.Message{Class: 99})) // as a newer client may
		}
		synctest.Wait()
		mentions(t, s.log.String(), "message=Note")
		wiretest.Equal(t, 1, strings.Count(s.log.String(), "has no handler"))
	})
}

func TestAnIncompatibleClientIsLoggedAsSuch(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		wiretest.ErrorIs(t, NewClient(v3.Protocol).Connect(t.Context(), s.pipes.Dial()), message.ErrIncompatible)
		time.Sleep(5 * time.Second)
		mentions(t, s.log.String(), "refused a client of another version")
		wiretest.Equal(t, false, strings.Contains(s.log.String(), "handler failed"))
	})
}

func TestStrangersCannotFloodTheLog(t *testing.T) {
	for _, wire := range [][]byte{
		[]byte("8 bytes!"),
		nil,
		append(wireOf(v1Hello), 1, 1, 1, 0, 0, 0, 5), // a Note that cannot be decoded
		append(wireOf(v1Hello), 1, 1, 1, 0, 0, 0, 0), // one whose handler panics
		helloAndCalls(1),
	} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.admitCrowds()
			Handle(s.Server, func(*Conn, v1.Note) error { panic("a bug") })
			HandleCall(s.Server, func(*Conn, v1.Echo) (v1.Echoed, error) { return v1.Echoed{}, fmt.Errorf("broken") })
			s.runInMode(ticks)
			for range 100 {
				s.sendAndIgnore(loopback, wire)
			}
			time.Sleep(15 * time.Second)
			wiretest.Equal(t, 10, strings.Count(s.log.String(), "\n"))
		})
	}
}
