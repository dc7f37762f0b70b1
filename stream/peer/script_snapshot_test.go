package peer

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func init() { script = append(script, snapshotScript...) }

func (g *goRunner) printBoard(board *v2.Board, came, went iter.Seq[snapshot.Entity]) {
	words := []any{"board", board.Tick}
	for _, piece := range board.Pieces {
		words = append(words, fmt.Sprintf("%d=%d", piece.ID, piece.X))
	}
	for e := range came {
		words = append(words, fmt.Sprint("+", e.Key))
	}
	for e := range went {
		words = append(words, fmt.Sprint("-", e.Key))
	}
	g.print(words...)
}

// show sends a Board, and returns when the server has the client's acknowledgement.
func (s *scene) show(source *snapshot.Source[v2.Board], c *Conn, board v2.Board, want string) {
	s.Helper()
	wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &board))
	s.expect(want)
	s.works()
	wiretest.Equal(s, 0, inFlight(c))
}

func inFlight(c *Conn) int {
	c.outbox.mu.Lock()
	defer c.outbox.mu.Unlock()
	return len(c.outbox.feeds[0].pacer.flight)
}

var snapshotScript = []scriptCase{
	{name: "snapshots are applied and acknowledged", run: func(s *scene) {
		c, source := s.connect(2, 2), snapshot.NewSource[v2.Board]()
		s.show(source, c, v2.Board{Tick: 1, Pieces: []v2.Piece{{ID: 9, X: -5}, {ID: 2, X: 10}}}, "board 1 2=10 9=-5 +2 +9")
		s.show(source, c, v2.Board{Tick: 2, Pieces: []v2.Piece{{ID: 2, X: 20}, {ID: 4, X: 1}}}, "board 2 2=20 4=1 +4 -9")
		s.show(source, c, v2.Board{Tick: 3, Pieces: []v2.Piece{{ID: 2, X: 30}, {ID: 4, X: 1}}}, "board 3 2=30 4=1")
		s.show(snapshot.NewSource[v2.Board](), c, v2.Board{Tick: 1, Pieces: []v2.Piece{{ID: 4, X: 7}}}, "board 1 4=7 +4 -2 -4")
	}},
	{name: "a snapshot that is stale or has no baseline is dropped", run: func(s *scene) {
		c, source := s.connect(2, 2), snapshot.NewSource[v2.Board]()
		s.show(source, c, v2.Board{Tick: 1}, "board 1")
		s.inject(c, 3, 1, "\x00\x01\x60") // number 1, a change from 0
		s.inject(c, 3, 1, "\x00\x09\x60")
		s.show(source, c, v2.Board{Tick: 2}, "board 2")
	}},
	{name: "a bad snapshot", run: func(s *scene) {
		s.inject(s.connect(2, 2), 3, 1, "\x00\x01\xc0") // a full one with no root
		s.expect("closed bad-bytes s")
	}},
	{name: "a client that does not know a snapshot", run: func(s *scene) {
		c := s.connect(2, 1)
		wiretest.NoError(s, BroadcastSnapshot(snapshot.NewSource[v2.Board](), []*Conn{c}, &v2.Board{}))
		wiretest.NoError(s, Send(c, v2.Note{}))
		s.expect("note s 0")
		_, skipped := s.stats()
		wiretest.Equal(s, 1, skipped)
	}},
	{name: "a stalled client acknowledges no snapshot", run: func(s *scene) {
		c, source := s.connect(2, 2), snapshot.NewSource[v2.Board]()
		start := time.Now()
		s.do("note", text(""))
		s.do("stall", 1000)
		receive(s.T, s.notes)
		tick := uint32(0)
		for ; time.Since(start) < 900*time.Millisecond; time.Sleep(10 * time.Millisecond) {
			tick++
			wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: tick}))
		}
		for receive(s.T, s.events) != "resumed" {
		}
		wiretest.NoError(s, Send(c, v2.Note{}))
		waited := 0
		for strings.HasPrefix(receive(s.T, s.events), "board") {
			waited++
		}
		if waited > 45 {
			s.Fatalf("%d of %d snapshots waited for the client", waited, tick)
		}
	}},
}
