package main

import (
	"context"
	"errors"
	"io"
	"iter"
	"log"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

func TestServesPageAndGame(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
	defer stop()
	served := make(chan error, 1)
	go func() { served <- serve(ctx, listener) }()
	address := listener.Addr().String()

	for path, want := range map[string]string{"/": "<canvas", "/style.css": "canvas", "/arena.min.js": "WebSocket"} {
		response, err := http.Get("http://" + address + path)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || !strings.Contains(string(body), want) {
			t.Errorf("GET %s = %s, %v; want a body with %q", path, response.Status, err, want)
		}
	}

	foreign := ws.Dialer{Header: http.Header{"Origin": {"https://other.example"}}}
	if conn, err := foreign.Dial(ctx, "ws://"+address+"/play"); err == nil {
		conn.Close()
		t.Error("another site's page was let in")
	}

	greedy := ws.Dialer{Header: http.Header{"Cookie": {strings.Repeat("c", 20<<10)}}}
	if conn, err := greedy.Dial(ctx, "ws://"+address+"/play"); err == nil {
		conn.Close()
		t.Error("a header of 20 KiB was taken")
	}

	conn, err := ws.Dial(ctx, "ws://"+address+"/play")
	must(t, err)
	client := peer.NewClient(Protocol)
	bots := 0
	peer.OnSnapshot(client, func(world *World, _, _ iter.Seq[snapshot.Entity]) {
		bots = len(world.Bots)
		stop()
	})
	must(t, client.Connect(t.Context(), conn))
	if err := client.Wait(); !errors.Is(err, stream.ErrShutdown) || bots != botCount {
		t.Errorf("saw %d bots and then %v; want %d and a shutdown", bots, err, botCount)
	}
	must(t, <-served)
}

func TestSteering(t *testing.T) {
	for name, c := range map[string]struct{ sent, want Steer }{
		"full speed": {Steer{1, 0}, Steer{1, 0}},
		"half speed": {Steer{0, -0.5}, Steer{0, -0.5}},
		"too fast":   {Steer{-30, 40}, Steer{-0.6, 0.8}},
		"largest":    {Steer{math.MaxFloat32, math.MaxFloat32}, Steer{math.Sqrt2 / 2, math.Sqrt2 / 2}},
	} {
		inArena(t, name, func(t *testing.T, enter func() *visitor) {
			mover, watcher := enter(), enter()
			must(t, peer.Send(mover, c.sent))
			before := watcher.after(2 * tickLength).Players[0]
			got := watcher.after(10 * tickLength).Players[0]
			want := Body{mover.id, before.X + 10*playerSpeed*c.want.X, before.Y + 10*playerSpeed*c.want.Y}
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.25)); diff != "" {
				t.Errorf("after 10 ticks (-want +got):\n%s", diff)
			}
		})
	}
}

func TestBotsMoveAndWallsHold(t *testing.T) {
	inArena(t, "a corner", func(t *testing.T, enter func() *visitor) {
		v := enter()
		must(t, peer.Send(v, Steer{1, -1}))
		before, world := v.after(tickLength), v.after(10*time.Second)
		if got, want := world.Players[0], (Body{v.id, width, 0}); got != want {
			t.Errorf("the player is at %v, want %v", got, want)
		}
		for i, bot := range world.Bots {
			if bot == before.Bots[i] || bot.X < 0 || bot.X > width || bot.Y < 0 || bot.Y > height {
				t.Errorf("a bot went from %v to %v", before.Bots[i], bot)
			}
		}
	})
}

func TestImpossibleSteerKicksOnlyItsSender(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, steer := range map[string]Steer{"NaN": {0, nan}, "infinity": {-inf, 0}, "both": {inf, nan}} {
		inArena(t, name, func(t *testing.T, enter func() *visitor) {
			cheat, other := enter(), enter()
			must(t, peer.Send(cheat, steer))
			cheat.wantKick(errBadSteer)
			if got := other.after(time.Second).Players; len(got) != 1 || got[0].ID != other.id {
				t.Errorf("the players are %v, want only %d", got, other.id)
			}
		})
	}
}

func TestABadWorldIsLoggedAndTheGameGoesOn(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	synctest.Test(t, func(t *testing.T) {
		a := newArena()
		a.bots[0].body.X = float32(math.NaN())
		listener := wiretest.NewPipeListener()
		played := make(chan error, 1)
		go func() { played <- play(t.Context(), a, listener) }()
		time.Sleep(time.Second + tickLength/2)
		if len(played) > 0 {
			t.Fatalf("the game ended with %v", <-played)
		}
		t.Cleanup(func() { must(t, <-played) })

		v := newVisitor(t, listener)
		must(t, v.say("still here"))
		v.after(time.Second)
		wiretest.Equal(t, []Said{{v.id, "still here"}}, v.heard)
	})
	if got := strings.Count(logged.String(), "cannot send the world"); got != 1 {
		t.Errorf("got %d lines about the world, want 1:\n%s", got, &logged)
	}
}

func TestChat(t *testing.T) {
	inArena(t, "a steady talker stays", func(t *testing.T, enter func() *visitor) {
		talker, listener := enter(), enter()
		must(t, talker.say(" \n"))
		for range 2 * chatBurst {
			must(t, talker.say(" <b>hi</b> "))
			listener.after(chatInterval)
		}
		if diff := cmp.Diff(slices.Repeat([]Said{{talker.id, "<b>hi</b>"}}, 2*chatBurst), listener.heard); diff != "" {
			t.Errorf("heard (-want +got):\n%s", diff)
		}
	})
	inArena(t, "a flood is cut short", func(t *testing.T, enter func() *visitor) {
		talker, listener := enter(), enter()
		listener.after(3 * chatInterval) // silence does not raise the limit
		for range chatBurst {
			must(t, talker.say("spam"))
		}
		if err := talker.say("spam"); !errors.Is(err, errTooFast) {
			t.Errorf("one more line got %v, want %v", err, errTooFast)
		}
		listener.after(chatInterval)
		must(t, talker.say("sorry"))
		listener.after(tickLength)
		wiretest.Equal(t, chatBurst+1, len(listener.heard))
	})
	inArena(t, "a line stays one line", func(t *testing.T, enter func() *visitor) {
		v := enter()
		must(t, v.say("a\nPlayer 2\u2028b"))
		v.after(tickLength)
		wiretest.Equal(t, []Said{{v.id, "a Player 2 b"}}, v.heard)
	})
}

func TestATapWithinOneTickIsAStep(t *testing.T) {
	inArena(t, "right", func(t *testing.T, enter func() *visitor) {
		v := enter()
		want := v.after(time.Second).Players[0]
		want.X += playerSpeed
		must(t, peer.Send(v, Steer{1, 0}))
		must(t, peer.Send(v, Steer{}))
		wiretest.Equal(t, want, v.after(time.Second).Players[0])
	})
}

func TestFullArena(t *testing.T) {
	a := newArena()
	a.players = make([]*player, *maxPlayers)
	if _, err := a.join(nil); !errors.Is(err, errFull) {
		t.Errorf("join = %v, want %v", err, errFull)
	}
}
