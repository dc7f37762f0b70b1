//go:build linux

package main

import (
	"os"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestGoServersPlay(t *testing.T) {
	for _, r := range rowsOf(60) {
		if r.server != colyseus {
			checkPlays(t, r)
		}
	}
}

// checkPlays leaves room for a busy machine. Players whose Acks were wrong would get under a tenth
// of their ticks.
func checkPlays(t *testing.T, r row) {
	t.Run(r.String(), func(t *testing.T) {
		t.Parallel()
		got, err := measure(r, settings{node: "node", warmUp: 500 * time.Millisecond, length: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		if got.ticks < 0.3 || got.inputs < 0.3 || got.peakMiB == 0 {
			t.Errorf("got %+v, want most ticks and inputs to arrive, and some memory", got)
		}
	})
}
