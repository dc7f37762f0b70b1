//go:build linux

package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/cpu/game"
)

// Real players' frames are not in step, so their inputs wake a server throughout a tick.
// The players here are in this many groups, which take turns about a millisecond apart.
const groups = 32

// load plays all the players on one goroutine, to leave the machine to the server. Like a
// game, a player looks at its socket once in each frame, and then sends its input.
type load struct {
	mu      sync.Mutex
	players []*player
	playing bool // before that, players only answer pings
	stopped bool
	total   traffic
	err     error
}

// traffic is what all players have received.
type traffic struct{ updates, bytes int64 }

func (l *load) add(p *player) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.players = append(l.players, p)
}

func (l *load) play() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.playing = true
}

// traffic returns the totals so far, or the first failure of a player.
func (l *load) traffic() (traffic, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total, l.err
}

// run plays frames until stop is called, or a player fails.
func (l *load) run() {
	buf := make([]byte, 64<<10)
	due := time.Now()
	for turn := 0; l.takeTurn(turn%groups, turn/groups, buf); turn++ {
		due = due.Add(game.Tick / groups)
		if time.Since(due) > game.Tick { // frames that a busy machine has missed are not made up
			due = time.Now()
		}
		time.Sleep(time.Until(due))
	}
}

// takeTurn plays one frame of one group, and reports whether to go on.
func (l *load) takeTurn(group, frame int, buf []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := group; i < len(l.players) && !l.stopped; i += groups {
		p := l.players[i]
		err := p.receive(buf, &l.total)
		if err == nil && l.playing {
			course := (frame+i)/game.TickRate + i // it changes once a second
			err = p.protocol.send(p, game.Input{DX: int8(course%4 + 1), DY: int8(course%7 - 3)})
		}
		if err != nil {
			l.err = fmt.Errorf("player %d: %w", i, err)
			return false
		}
	}
	return !l.stopped
}

func (l *load) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	for _, p := range l.players {
		p.close()
	}
}
