package peer

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func TestAZeroConnAndAZeroReplyAreHarmless(t *testing.T) {
	c := new(Conn)
	c.Kick("for a test")
	wiretest.NoError(t, c.Context().Err())
	wiretest.Equal(t, [3]int64{}, [3]int64{int64(c.Queued()), c.Skipped(), int64(c.RTT())})
	wiretest.Equal(t, "pipe", c.NetConn().RemoteAddr().String())
	wiretest.NoError(t, Send(c, v1.Note{}))
	wiretest.NoError(t, Broadcast([]*Conn{c}, v1.Note{}))
	wiretest.NoError(t, BroadcastSnapshot(snapshot.NewSource[v2.Board](), []*Conn{c}, new(v2.Board)))

	new(Reply[v1.Echoed]).Send(v1.Echoed{})
	new(Reply[v1.Echoed]).Fail(errors.New("for a test"))
	wiretest.NoError(t, new(Reply[v1.Echoed]).Context().Err())
}

func TestConnsLeavesOutAPlayerUntilJoinHasAcceptedIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		s.onJoin = func(c *Conn) error {
			if slices.Contains(s.Conns(), c) {
				t.Error("others' broadcasts would reach a client that may yet be refused")
			}
			return nil
		}
		s.runInMode(ticks)
		s.client()
		c := <-s.joins
		synctest.Wait()
		wiretest.Equal(t, true, slices.Contains(s.Conns(), c))
	})
}
