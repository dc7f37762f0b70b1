package peer

import (
	"testing"
	"testing/synctest"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
	v3 "github.com/gamewire/gamewire/stream/peer/internal/v3"
)

// overlongNote starts a Note whose text is past version 1's limit.
const overlongNote = "\xff\xff\xff\x7f"

func hasAndExactly[M message.Declared](c *Conn) [2]bool { return [2]bool{Has[M](c), HasExactly[M](c)} }

func TestTheServerKnowsWhatAPlayersVersionHas(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.protocol = v2.Protocol
		s.run()
		lacking, different, same := [2]bool{}, [2]bool{true, false}, [2]bool{true, true}
		for range 2 { // the second player's version is remembered
			client := s.connect(NewClient(v1.Protocol))
			c := <-s.joins
			wiretest.Equal(t, [][2]bool{different, same, same, lacking, lacking, lacking, lacking}, [][2]bool{
				hasAndExactly[v2.Note](c), hasAndExactly[v2.Score](c), hasAndExactly[v2.Echo](c),
				hasAndExactly[v2.Wave](c), hasAndExactly[v2.Shout](c), hasAndExactly[v2.Board](c), hasAndExactly[v3.Score](c),
			})

			wiretest.NoError(t, BroadcastSnapshot(snapshot.NewSource[v2.Board](), []*Conn{c}, &v2.Board{Tick: 1}))
			synctest.Wait()
			wiretest.Equal(t, 0, client.Skipped())
		}
		s.connect(NewClient(v2.Protocol))
		wiretest.Equal(t, same, hasAndExactly[v2.Note](<-s.joins))
		wiretest.Equal(t, same, hasAndExactly[v2.Note](new(Conn)))
	})
}

func TestAValuePastTheServersLimitIsForgivenOnlyFromAnotherVersion(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		Handle(s.Server, func(*Conn, v1.Note) error { return Refusal("the server ran Note") })
		HandleCall(s.Server, echoBack)
		s.run()
		overlong := message.Message{Class: 1, Flag: 1, Content: []byte(overlongNote)}

		newer := s.connect(NewClient(v2.Protocol))
		wiretest.NoError(t, newer.send(overlong))
		_, err := Call(t.Context(), newer, v2.Echo{})
		wiretest.NoError(t, err)
		wiretest.Equal(t, 1, (<-s.joins).Skipped())
		mentions(t, s.log.String(), "cannot hold")

		wiretest.NoError(t, s.client().send(overlong))
		wiretest.ErrorIs(t, <-s.leaves, message.ErrTooLarge)
	})
}
