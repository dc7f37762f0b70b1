package main

import (
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// playVirtually plays a game on a virtual clock, with netpath's stream in place of TCP.
func playVirtually(t *testing.T, g game, c contender, path netpath.Path) (r result, err error) {
	synctest.Test(t, func(*testing.T) {
		listener := wiretest.NewPipeListener()
		var stream *netpath.Stream
		dial := func() (net.Conn, error) {
			near, far := net.Pipe()
			stream = netpath.Pipe(near, path)
			go listener.Offer(far)
			return stream.Client, nil
		}
		traffic := func() (down, up netpath.Traffic) {
			down, up = stream.Traffic()
			down.Bytes += netpath.HeaderSize * down.Packets
			up.Bytes += netpath.HeaderSize * up.Packets
			return down, up
		}
		r, err = play(g, c, link{listener, dial, traffic})
		time.Sleep(time.Minute) // for both ends to close
	})
	return r, err
}

func mustPlay(t *testing.T, g game, c contender, path netpath.Path) result {
	t.Helper()
	r, err := playVirtually(t, g, c, path)
	wiretest.NoError(t, err)
	return r
}

func between[N int | float64 | time.Duration](t *testing.T, what string, got, least, most N) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}

func TestDistanceIsFree(t *testing.T) {
	for _, g := range append(madeUpTraces(), calmShooter()) {
		t.Run(g.name, func(t *testing.T) {
			near := mustPlay(t, g, throughPeer, clearPath(2))
			far := mustPlay(t, g, throughPeer, clearPath(160))
			rival := mustPlay(t, g, byHand, clearPath(160))
			between(t, "bytes at 160 ms ÷ bytes at 2 ms", far.down.stream/near.down.stream, 0.99, 1.1)
			between(t, "bytes by hand ÷ ours", rival.down.stream/far.down.stream, 2, 10)
			between(t, "skipped ticks", far.skipped, 0, 0)
			if !g.hasInputs {
				// The first Ack goes at once, which puts a short game a little over ten.
				between(t, "Acks alone a second", far.acksPerSec, 1, 10.2)
			}
		})
	}
}

func TestTheShooterFitsANarrowPath(t *testing.T) {
	calm := mustPlay(t, calmShooter(), throughPeer, narrowPath(200, 0))
	between(t, "IP bytes a tick", calm.down.ip, 100, 200)
	between(t, "Acks alone a second", calm.acksPerSec, 0, 1)
	fight := mustPlay(t, shooterWithFight(), throughPeer, narrowPath(200, 0))
	between(t, "99th percentile of age in a fight", fight.age.p99, 100*time.Millisecond, 200*time.Millisecond)
}

func TestAWorldThatWasNeverSentIsAnError(t *testing.T) {
	garbling := func(ctx context.Context, g game, listener net.Listener, conn net.Conn, got func(uint32)) (session, error) {
		return byHand(ctx, g, listener, conn, func(checksum uint32) { got(checksum + 1) })
	}
	_, err := playVirtually(t, calmShooter().cutTo(time.Second), garbling, clearPath(2))
	if err == nil || !strings.Contains(err.Error(), "not that of tick 0") {
		t.Errorf("got %v", err)
	}
}

func TestAgeGrowsWhileNothingArrives(t *testing.T) {
	const ms = time.Millisecond
	var sentAt []time.Time
	var arrivals []arrival
	for tick := range 1000 {
		sentAt = append(sentAt, time.Unix(0, 0).Add(time.Duration(tick)*20*ms))
		if tick <= 500 || tick >= 550 {
			arrivals = append(arrivals, arrival{tick, sentAt[tick].Add(100 * ms)})
		}
	}
	// A twentieth of the frames fall in the gap of a second, so the oldest 1% are its last fifth.
	got := ageOf(sentAt, arrivals)
	between(t, "median", got.median, 108*ms, 113*ms)
	between(t, "99th percentile", got.p99, 870*ms, 930*ms)
	between(t, "longest", got.longest, 1100*ms-2*frameTime, 1100*ms)
}
