package main

import (
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
	"github.com/gamewire/gamewire/internal/wiretest"
)

func TestSmallSoak(t *testing.T) {
	var out strings.Builder
	wiretest.NoError(t, run(&out, 5, 200*time.Millisecond))
	wiretest.Equal(t, 2, strings.Count(out.String(), "Refused:1 "))
}

func TestTheChecksCanFail(t *testing.T) {
	ann, bob := session.Player{Name: "ann"}, session.Player{Name: "bob"}
	awaiting := func() *expected { return &expected{payload(1, 7), payload(1, 8)} }
	for fault, err := range map[string]error{
		"reordered":     awaiting().arrived(frame.Data{Payload: payload(1, 8)}),
		"misattributed": awaiting().arrived(frame.Data{Payload: payload(2, 7)}),
		"cut":           awaiting().arrived(frame.Data{Payload: payload(1, 7)[:12]}),
		"unexpected":    new(expected).arrived(frame.Data{}),
		"joined twice":  roster{0: ann}.follow(session.Event{Kind: session.Joined, Player: ann}),
		"never joined":  roster{}.follow(session.Event{Kind: session.Left, Player: ann}),
		"old holder":    roster{0: bob}.follow(session.Event{Kind: session.Received, Player: ann}),
	} {
		if err == nil {
			t.Errorf("%s went unnoticed", fault)
		}
	}
}
