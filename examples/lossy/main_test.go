package main

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// Lateness is counted in the game's ticks, so a busy machine slows both players alike.
func TestThePlayerOnDatagramsIsLateLessOften(t *testing.T) {
	var screen strings.Builder
	onStream, onDatagrams, err := play(t.Context(), &screen, link{loss: 0.1}, 180)
	wiretest.NoError(t, err)
	if onDatagrams >= onStream {
		t.Errorf("late in %d ticks on the stream, and in %d on datagrams", onStream, onDatagrams)
	}
	lines := strings.Split(strings.TrimSpace(screen.String()), "\n")
	wiretest.Equal(t, 3*180, len(lines))
	wiretest.Equal(t, "stream", strings.Fields(lines[len(lines)-2])[0])
	wiretest.Equal(t, "datagrams", strings.Fields(lines[len(lines)-1])[0])
}
