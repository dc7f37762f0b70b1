package peer

import (
	"iter"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
	v3 "github.com/gamewire/gamewire/stream/peer/internal/v3"
)

// Version 3's Score has the name and the route of version 1's, but other fields.
func TestATypeOfAnotherProtocolIsNotSent(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		Handle(s.Server, func(*Conn, v1.Score) error { return Refusal("the server ran Score") })
		HandleCall(s.Server, echoBack)
		s.run()
		client := s.client()
		conns := []*Conn{<-s.joins}
		_, callErr := Call(t.Context(), client, v3.Echo{})

		for _, err := range []error{
			Send(client, v3.Score{}),
			Send(conns[0], v3.Score{}),
			Broadcast(conns, v3.Score{}),
			BroadcastSnapshot(snapshot.NewSource[v2.Board](), conns, new(v2.Board)),
			BroadcastViews(conns, func(*Conn) *v2.Board { return new(v2.Board) }),
			callErr,
		} {
			wiretest.ErrorIs(t, err, message.ErrIncompatible)
			mentions(t, err.Error(), "another protocol")
		}
		_, err := Call(t.Context(), client, v1.Echo{})
		wiretest.NoError(t, err)
		wiretest.Equal(t, 0, client.Skipped())
	})
}

func TestATypeOfAnotherProtocolGetsNoHandler(t *testing.T) {
	server := NewServer(v1.Protocol, func(c *Conn) (*Conn, error) { return c, nil }, nil)
	client := NewClient(v1.Protocol)
	for name, register := range map[string]func(){
		"Handle":     func() { Handle(server, func(*Conn, v3.Score) error { return nil }) },
		"HandleCall": func() { HandleCall(server, func(*Conn, v3.Echo) (v3.Echoed, error) { return v3.Echoed{}, nil }) },
		"On":         func() { On(client, func(v3.Score) {}) },
		"OnSnapshot": func() { OnSnapshot(client, func(*v2.Board, iter.Seq[snapshot.Entity], iter.Seq[snapshot.Entity]) {}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				text, _ := recover().(string)
				mentions(t, text, "is not in this protocol")
			}()
			register()
		})
	}
}
