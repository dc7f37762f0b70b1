package main

import (
	"context"
	"iter"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

func TestHeroesWalkAndLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := wiretest.NewPipeListener()
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- play(ctx, listener) }()

		ada, seen := enter(t, t.Context(), listener.Dial())
		defer ada.Close()
		second, _ := enter(t, t.Context(), listener.Dial())
		wiretest.NoError(t, peer.Send(ada, Move{DX: 2, DY: -5}))
		time.Sleep(time.Second)
		wiretest.Equal(t, []Hero{{ID: 1, Name: "ada", X: 3}, {ID: 2, Name: "ada", X: 1}}, seen())

		_, err := peer.Call(t.Context(), second, Login{})
		wiretest.ErrorIs(t, err, peer.Refusal("choose a name"))
		wiretest.NoError(t, second.Close())
		time.Sleep(time.Second)
		wiretest.Equal(t, []Hero{{ID: 1, Name: "ada", X: 3}}, seen())

		stop()
		wiretest.ErrorIs(t, <-stopped, stream.ErrShutdown)
	})
}

// enter logs a client in and takes one step. seen returns the heroes of its latest snapshot.
func enter(t *testing.T, ctx context.Context, conn net.Conn) (_ *peer.Client, seen func() []Hero) {
	var heroes []Hero
	show := func(world *World, _, _ iter.Seq[snapshot.Entity]) { heroes = world.Heroes }

	client := peer.NewClient(Protocol)
	peer.OnSnapshot(client, show)
	err := client.Connect(ctx, conn) // from net.Dial, tls.Dial or ws.Dial
	wiretest.NoError(t, err)
	_, err = peer.Call(ctx, client, Login{Name: "ada"})
	wiretest.NoError(t, err)
	wiretest.NoError(t, peer.Send(client, Move{DX: 1}))
	return client, func() []Hero {
		synctest.Wait()
		return heroes
	}
}
