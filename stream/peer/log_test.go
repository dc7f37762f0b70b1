package peer

import (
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
