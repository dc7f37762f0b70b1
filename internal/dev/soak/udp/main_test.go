package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestSmallSoak(t *testing.T) {
	var out strings.Builder
	wiretest.NoError(t, run(&out, 5, 200*time.Millisecond))
	wiretest.Equal(t, 2, strings.Count(out.String(), "Refused:1 "))
}

func TestTheLinkLosesAFrameInTwenty(t *testing.T) {
	for _, d := range []direction{up, down} {
		lost := 0
		for n := range uint32(10_000) {
			if new(link).loses(d, wiretest.Encode(t, frame.Data{Payload: payload(1, n)})) {
				lost++
			}
		}
		if lost < 400 || lost > 600 {
			t.Errorf("lost %d of 10,000 frames", lost)
		}
	}
}

// finishExpecting ends a trial that had no traffic, but expects the given counts.
func finishExpecting(t *testing.T, want session.Stats) error {
	conn, err := listen()
	wiretest.NoError(t, err)
	server, err := session.NewServer(conn, session.Config{})
	wiretest.NoError(t, err)
	return (&trial{ctx: t.Context(), server: server, want: want}).finish()
}

// This checks that each flood reaches the server as what it claims to be. How
// well the server copes is a timing, which only the command judges.
func TestSmallFloods(t *testing.T) {
	for _, kind := range floodKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			r, err := measureFlood(kind, floodSetup{seats: 3, rate: 200, duration: 100 * time.Millisecond})
			wiretest.NoError(t, err)
			if len(r.lags) == 0 || len(r.lags) > r.sent || r.flooded == 0 || (r.stats.Malformed > 0) != (kind.name == "garbage") {
				t.Fatalf("%+v", r)
			}
		})
	}
}

func TestAFloodIsJudged(t *testing.T) {
	setup := floodSetup{rate: 100, duration: time.Second}
	lags := func(n int, lag time.Duration) []time.Duration { return slices.Repeat([]time.Duration{lag}, n) }
	wiretest.NoError(t, floodResult{flooded: 95, sent: 1000, lags: lags(991, 99*time.Millisecond)}.judge(setup))
	for fault, r := range map[string]floodResult{
		"a weak flood": {flooded: 94, sent: 1000, lags: lags(1000, 0)},
		"loss":         {flooded: 100, sent: 1000, lags: lags(990, 0)},
		"no frames":    {flooded: 100},
		"lag":          {flooded: 100, sent: 1000, lags: append(lags(499, 0), lags(501, 100*time.Millisecond)...)},
		"an eviction":  {flooded: 100, sent: 1000, lags: lags(1000, 0), evicted: 1},
	} {
		if r.judge(setup) == nil {
			t.Errorf("%s went unnoticed", fault)
		}
	}
}

func TestTheChecksCanFail(t *testing.T) {
	ann, bob := session.Player{Name: "ann"}, session.Player{Name: "bob"}
	awaiting := func() *expected { return &expected{payload(1, 7), payload(1, 8)} }
	for fault, err := range map[string]error{
		"miscounted":     finishExpecting(t, session.Stats{Ignored: 1}),
		"evicted":        (&trial{byName: map[string]*player{"ann": {}}}).serve(session.Event{Kind: session.Left, Player: ann}),
		"heap left":      checkLeftovers(heapSlack+1, 0),
		"goroutine left": checkLeftovers(0, 1),
		"no flood":       runFloods(io.Discard, regexp.MustCompile("garbage"), floodSetup{seats: 2, rate: 1 << 30, duration: time.Millisecond}),
		"reordered":      awaiting().arrived(frame.Data{Payload: payload(1, 8)}),
		"misattributed":  awaiting().arrived(frame.Data{Payload: payload(2, 7)}),
		"cut":            awaiting().arrived(frame.Data{Payload: payload(1, 7)[:12]}),
		"unexpected":     new(expected).arrived(frame.Data{}),
		"joined twice":   roster{0: ann}.follow(session.Event{Kind: session.Joined, Player: ann}),
		"never joined":   roster{}.follow(session.Event{Kind: session.Left, Player: ann}),
		"old holder":     roster{0: bob}.follow(session.Event{Kind: session.Received, Player: ann}),
	} {
		if err == nil {
			t.Errorf("%s went unnoticed", fault)
		}
	}
}
