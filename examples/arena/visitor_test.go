package main

import (
	"errors"
	"iter"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

// inArena runs test against a game on in-memory connections and a fake clock.
func inArena(t *testing.T, name string, test func(t *testing.T, enter func() *visitor)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			listener := wiretest.NewPipeListener()
			played := make(chan error)
			go func() { played <- play(t.Context(), newArena(), listener) }()
			t.Cleanup(func() { must(t, <-played) })
			time.Sleep(tickLength / 2) // so that the test acts between ticks
			test(t, func() *visitor { return newVisitor(t, listener) })
		})
	})
}

// visitor is a Go client that remembers what it was sent.
type visitor struct {
	*peer.Client
	t     *testing.T
	loop  *peer.Loop
	id    uint32
	world *World
	heard []Said
}

func newVisitor(t *testing.T, listener *wiretest.PipeListener) *visitor {
	v := &visitor{Client: peer.NewClient(Protocol), t: t}
	peer.On(v.Client, func(joined Joined) { v.id = joined.ID })
	peer.On(v.Client, func(line Said) { v.heard = append(v.heard, line) })
	peer.OnSnapshot(v.Client, func(world *World, _, _ iter.Seq[snapshot.Entity]) { v.world = world })
	var err error
	v.loop, err = v.Start(t.Context(), listener.Dial())
	must(t, err)
	t.Cleanup(v.loop.Close)
	v.after(tickLength)
	return v
}

// after plays for that long, and returns the newest world.
func (v *visitor) after(d time.Duration) *World {
	v.t.Helper()
	for range d / tickLength {
		time.Sleep(tickLength)
		must(v.t, v.loop.Drain())
	}
	return v.world
}

func (v *visitor) say(text string) error {
	_, err := peer.Call(v.t.Context(), v.Client, Say{text})
	return err
}

func (v *visitor) wantKick(want peer.Refusal) {
	v.t.Helper()
	time.Sleep(2 * tickLength)
	var got *peer.RemoteError
	if err := v.loop.Drain(); !errors.As(err, &got) || got.Err != peer.ErrKicked || got.Text != string(want) {
		v.t.Errorf("the connection's end is %v, want a kick with %v", err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
