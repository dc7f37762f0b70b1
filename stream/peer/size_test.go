package peer

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// replyWith returns a handler whose replies have a text of that size.
func replyWith(size int) func(*Conn, v1.Echo) (v1.Echoed, error) {
	reply := v1.Echoed{Text: strings.Repeat("x", size)}
	return func(*Conn, v1.Echo) (v1.Echoed, error) { return reply, nil }
}

func TestAReplyThatIsTooLargeNamesTheSetting(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		HandleCall(s.Server, replyWith(3_000_000))
		s.runInMode(ticks)
		_, err := Call(t.Context(), s.client(), v1.Echo{})
		wiretest.ErrorIs(t, err, ErrInternal)
		mentions(t, err.Error(), "Config.MaxSendSize")
		mentions(t, s.log.String(), "Config.MaxSendSize")
	})
}

func TestRaisingMaxSendSizeIsEnough(t *testing.T) {
	for _, size := range []int{3_000_000, 9_000_000} { // the second is more than the usual queue
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.Config.MaxSendSize = size + 100
			HandleCall(s.Server, replyWith(size))
			s.runInMode(ticks)
			reply, err := Call(t.Context(), s.client(), v1.Echo{})
			wiretest.NoError(t, err)
			wiretest.Equal(t, size, len(reply.Text))
		})
	}
}

func TestAClientsOwnLimitWins(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		HandleCall(s.Server, replyWith(2000))
		s.run()
		client := NewClient(v1.Protocol)
		client.MaxReadSize = 1000
		_, err := Call(t.Context(), s.connect(client), v1.Echo{})
		wiretest.ErrorIs(t, err, message.ErrTooLarge)
		mentions(t, err.Error(), "Client.MaxReadSize")
	})
}

func TestALowMaxSendSizeLeavesRoomForAReason(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxSendSize = 10
		long := Refusal(strings.Repeat("x", 1024))
		HandleCall(s.Server, func(*Conn, v1.Echo) (v1.Echoed, error) { return v1.Echoed{}, long })
		s.run()
		_, err := Call(t.Context(), s.client(), v1.Echo{})
		wiretest.ErrorIs(t, err, long)
	})
}
