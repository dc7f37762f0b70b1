package session

import (
	"net"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestAServerReadsOnWhileItSends(t *testing.T) {
	simulate(t, Config{MaxQueue: 8 << 20}, func(t *testing.T, w *world) {
		w.seat(1, 1)
		from, resume := udp("10.0.0.1:1"), make(chan struct{})
		w.conn.failWrites(func(net.Addr) error { <-resume; return nil })
		w.inject(from, frame.Text{From: 0, To: frame.Everyone})

		// It takes in 4 MiB, reads one more, and leaves the rest to the socket.
		const frames = 70
		for i := range frames {
			w.inject(from, frame.Data{Payload: slices.Repeat([]byte{byte(i)}, 65_100)})
		}
		unread := len(w.conn.inbox)
		close(resume)
		synctest.Wait()
		wiretest.Equal(t, frames-64-1, unread)

		wiretest.Equal(t, frame.TypeText, must(w.server.Receive(t.Context())).Frame.Type())
		for i := range frames {
			wiretest.Equal(t, byte(i), must(w.server.Receive(t.Context())).Frame.(frame.Data).Payload[0])
		}
	})
}

func TestEveryFrameThatFansOutLeavesTheReaderFree(t *testing.T) {
	for _, f := range []frame.Frame{frame.Login{Name: "a"}, frame.Logout{ID: 1}, frame.Alive{}} {
		simulate(t, Config{Allowance: 1}, func(t *testing.T, w *world) {
			w.seat(1, 1)
			w.inject(host("a"), frame.Login{Name: "a"})
			wiretest.NoError(t, w.server.Broadcast(frame.Data{})) // held until the Alive
			resume := make(chan struct{})
			w.conn.failWrites(func(net.Addr) error { <-resume; return nil })
			w.inject(host("a"), f)
			w.inject(host("stranger"), frame.Data{})
			unread := len(w.conn.inbox)
			close(resume)
			wiretest.Equal(t, 0, unread)
		})
	}
}
