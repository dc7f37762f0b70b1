package peer

import (
	"bytes"
	"fmt"
	"iter"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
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

// stallBehind stalls a client, and sends it boards with those pieces until the server skips
// one. It returns a function that sends the next tick's board, and returns how its event starts.
func (s *scene) stallBehind(c *Conn, pieces ...v2.Piece) (send func(...v2.Piece) string) {
	source := snapshot.NewSource[v2.Board]()
	tick := uint32(0)
	send = func(pieces ...v2.Piece) string {
		tick++
		wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: tick, Pieces: pieces}))
		return line("board", tick)
	}
	send(pieces...)
	receive(s.T, s.events)
	// On a busy machine the stall may pass before a tick is skipped, so there may be several.
	for start := time.Now(); !c.owes.Load(); {
		if time.Since(start) > scriptPatience {
			s.Fatal("the server skipped no tick")
		}
		s.do("stall", 600)
		for stalled := time.Now(); !c.owes.Load() && time.Since(stalled) < time.Second; time.Sleep(10 * time.Millisecond) {
			send(pieces...)
		}
	}
	return send
}

// boardsUntil returns the boards that the client reports, up to and with the event that starts with last.
func (s *scene) boardsUntil(last string) (boards []string) {
	s.Helper()
	for {
		event := receive(s.T, s.events)
		if strings.HasPrefix(event, "board ") {
			boards = append(boards, event)
		}
		if strings.HasPrefix(event, last) {
			return boards
		}
	}
}

func (s *scene) expectLast(want string, events []string) {
	s.Helper()
	wiretest.Equal(s, []string{want}, events[max(len(events)-1, 0):])
}

// ackCounter counts the Acks of Boards that its connections read, and those that nothing follows in their read.
type ackCounter struct {
	net.Listener
	all, alone atomic.Int64
}

func (l *ackCounter) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return ackCountingConn{conn, l}, err
}

type ackCountingConn struct {
	net.Conn
	counter *ackCounter
}

func (c ackCountingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	start := []byte{control.Class, byte(control.Ack), 6, 0, 0, 0, 3, 1} // all but the sequence number
	c.counter.all.Add(int64(bytes.Count(p[:n], start)))
	if n >= 4 && bytes.HasSuffix(p[:n-4], start) {
		c.counter.alone.Add(1)
	}
	return n, err
}

// playTicks sends 40 boards, and calls between after the client has handled each. It checks
// that at most one Ack in each interval came alone, and returns how many came in all.
func (s *scene) playTicks(between func(*Conn)) (acks int64) {
	counter := &ackCounter{Listener: s.listener}
	s.listener = counter
	c := s.connect(2, 2)
	source := snapshot.NewSource[v2.Board]()
	start := time.Now()
	for tick := range uint32(40) {
		wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: tick}))
		s.expect(line("board", tick))
		between(c)
	}
	for inFlight(c) > 0 {
		if time.Since(start) > scriptPatience {
			s.Fatal("the last snapshot was not acknowledged")
		}
		time.Sleep(time.Millisecond)
	}
	alone, took := counter.alone.Load(), time.Since(start)
	if alone > 2+int64(took/ackInterval) {
		s.Fatalf("%d Acks came alone in %v", alone, took)
	}
	return counter.all.Load()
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
	{name: "a world of over 1 MiB reaches a late joiner", run: func(s *scene) {
		source := snapshot.NewSource[v2.Board]()
		board := v2.Board{Tick: 1, Pieces: []v2.Piece{{ID: 1, X: 5}}, Ground: []byte(muchText)}
		wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{}, &board))
		c := s.connect(2, 2)
		s.show(source, c, board, "board 1 1=5 +1")
		board.Tick++
		s.show(source, c, board, "board 2 1=5")
	}},
	{name: "the Acks of a silent client are few", run: func(s *scene) {
		s.playTicks(func(*Conn) { time.Sleep(5 * time.Millisecond) })
	}},
	{name: "Acks travel with other messages", run: func(s *scene) {
		acks := s.playTicks(func(c *Conn) {
			s.do("note", text("input"))
			receive(s.T, s.notes)
			wiretest.Equal(s, 0, inFlight(c))
		})
		wiretest.Equal(s, 40, acks)
	}},
	{name: "a stalled client gets the state before a message about it", run: func(s *scene) {
		c := s.connect(2, 2)
		board := s.stallBehind(c)(v2.Piece{ID: 9})
		wiretest.NoError(s, Send(c, v2.Note{Text: "9 is hit"}))
		s.expectLast(board+" 9=0 +9", s.boardsUntil("note "))
	}},
	{name: "a stalled client gets the last state before a kick", run: func(s *scene) {
		c := s.connect(2, 2)
		board := s.stallBehind(c)(v2.Piece{ID: 9})
		c.Kick("over")
		s.expectLast(board+" 9=0 +9", s.boardsUntil("closed kicked "))
	}},
	{name: "a stalled client gets the last state when the game stops", run: func(s *scene) {
		board := s.stallBehind(s.connect(2, 2))(v2.Piece{ID: 9})
		s.expectLast(board+" 9=0 +9", s.boardsUntil(board+" "))
	}},
	{name: "a stalled client learns that a key left and returned", run: func(s *scene) {
		send := s.stallBehind(s.connect(2, 2), v2.Piece{ID: 7, X: 1})
		absent := send()
		back := send(v2.Piece{ID: 7, X: 2})
		boards := s.boardsUntil(back + " ")
		wiretest.Equal(s, []string{absent + " -7", back + " 7=2 +7"}, boards[max(len(boards)-2, 0):])
	}},
	{name: "a bad snapshot", run: func(s *scene) {
		s.inject(s.connect(2, 2), 3, 1, "\x00\x01\xc0") // a full one with no root
		s.expect("closed bad-bytes s")
	}},
	{name: "a client is sent no snapshot that it does not know", run: func(s *scene) {
		c := s.connect(2, 1)
		wiretest.NoError(s, BroadcastSnapshot(snapshot.NewSource[v2.Board](), []*Conn{c}, &v2.Board{}))
		wiretest.NoError(s, Send(c, v2.Note{}))
		s.expect("note s 0")
		_, skipped := s.stats()
		wiretest.Equal(s, 0, skipped)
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
