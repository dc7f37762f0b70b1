package main

import (
	"context"
	"iter"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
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

func TestOnlyThoseWhoLogInSeeTheWorld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := wiretest.NewPipeListener()
		stopped := make(chan error)
		go func() { stopped <- play(t.Context(), listener) }()
		t.Cleanup(func() { wiretest.ErrorIs(t, <-stopped, stream.ErrShutdown) })
		ada, _ := enter(t, t.Context(), listener.Dial())
		defer ada.Close()

		stranger := peer.NewClient(Protocol)
		defer stranger.Close()
		worlds := 0
		peer.OnSnapshot(stranger, func(*World, iter.Seq[snapshot.Entity], iter.Seq[snapshot.Entity]) { worlds++ })
		loop, err := stranger.Start(t.Context(), listener.Dial())
		wiretest.NoError(t, err)
		for _, name := range []string{"", "bob"} {
			_, err := peer.Call(t.Context(), stranger, Login{Name: name})
			time.Sleep(time.Second)
			wiretest.NoError(t, loop.Drain())
			if (err == nil) != (name != "") || (worlds > 0) != (name != "") {
				t.Errorf("logging in as %q gave %v, and then %d worlds", name, err, worlds)
			}
		}
	})
}

func TestTheSiteTakesLocalPagesAndHasLimits(t *testing.T) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	site, browsers := newSite("")
	defer site.Close()
	defer browsers.Close()
	go site.Serve(socket)

	for _, row := range []struct{ header, value, refusal string }{
		{"Origin", "http://localhost:5173", ""},
		{"Origin", "http://127.0.0.1:5173", ""},
		{"Origin", "http://[::1]:5173", ""},
		{"Origin", "https://localhost", ""},
		{"Origin", "capacitor://localhost", ""},
		{"Origin", "https://localhost.example.com", "403"},
		{"Cookie", strings.Repeat("c", 20<<10), "431"},
	} {
		dialer := ws.Dialer{Header: http.Header{row.header: {row.value}}}
		conn, err := dialer.Dial(t.Context(), "ws://"+socket.Addr().String()+"/play")
		if err == nil {
			conn.Close()
		}
		if (err == nil) != (row.refusal == "") || err != nil && !strings.Contains(err.Error(), row.refusal) {
			t.Errorf("%s: %.40s: got %v, want the refusal %q", row.header, row.value, err, row.refusal)
		}
	}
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
