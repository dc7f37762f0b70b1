package peer

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

const tick60 = time.Second / 60

// noisyBoard has pieces that take four bytes each in a full snapshot.
func noisyBoard(pieces int) *v2.Board {
	random := rand.New(rand.NewPCG(1, 2))
	board := &v2.Board{Pieces: make([]v2.Piece, pieces)}
	for i := range board.Pieces {
		board.Pieces[i] = v2.Piece{ID: uint16(i), X: int32(random.Uint32())}
	}
	return board
}

// broadcastFor sends board at 60 Hz, with its first pieces on the move. It calls each after each tick.
func (tb *table) broadcastFor(d time.Duration, source *snapshot.Source[v2.Board], board *v2.Board, each func()) {
	for range d / tick60 {
		board.Tick++
		for i := range min(len(board.Pieces), 50) {
			board.Pieces[i].X += int32(i) + int32(board.Tick)/8%5
		}
		wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), board))
		if each != nil {
			each()
		}
		time.Sleep(tick60)
	}
}

func TestDistanceIsFreeAndAcksAreFew(t *testing.T) {
	traffic := func(roundTrip time.Duration, sendsInputs bool) (down, up netpath.Traffic) {
		playTable(t, func(tb *table) {
			tb.path = netpath.Path{RoundTrip: roundTrip, Jitter: roundTrip / 20}
			var got atomic.Int32
			client := tb.seat(func(*v2.Board) { got.Add(1) })
			tb.broadcastFor(10*time.Second, snapshot.NewSource[v2.Board](), noisyBoard(50), func() {
				if sendsInputs {
					wiretest.NoError(tb, Send(client, v2.Wave{}))
				}
			})
			down, up = tb.stream.Traffic()
			time.Sleep(time.Second)
			atMost(tb.T, "ticks that were skipped", 600-got.Load(), 3)
		})
		return down, up
	}
	near, _ := traffic(2*time.Millisecond, false)
	far, acks := traffic(160*time.Millisecond, false)
	atMost(t, "bytes at 160 ms", far.Bytes, near.Bytes*11/10)
	atMost(t, "packets of a silent client in 10 s", acks.Packets, 100+6) // and the handshake and Pongs
	_, inputs := traffic(160*time.Millisecond, true)
	atMost(t, "packets of a client that sends on each tick", inputs.Packets, 600+30)
}

func TestALateJoinerGetsOneFullSnapshotAndThenEveryTick(t *testing.T) {
	for name, c := range map[string]struct{ pieces, rate, maxSendSize int }{
		"135 KB at 1 Mbit/s":    {pieces: 33_750, rate: 1e6},
		"135 KB at 100 kbit/s":  {pieces: 33_750, rate: 1e5},
		"over MaxSendSize":      {pieces: 33_750, rate: 20e6, maxSendSize: 20_000},
		"over the queue's size": {pieces: 33_750, rate: 20e6, maxSendSize: 2_000},
	} {
		t.Run(name, func(t *testing.T) {
			playTableWith(t, func(s *Server[*Conn]) {
				s.Config.MaxSendSize = c.maxSendSize
				s.Config.MaxQueue = 16 * c.maxSendSize
			}, func(tb *table) {
				tb.path = netpath.Path{RoundTrip: 100 * time.Millisecond, Rate: c.rate}
				var got atomic.Int32
				tb.seat(func(*v2.Board) { got.Add(1) })
				source, board := snapshot.NewSource[v2.Board](), noisyBoard(c.pieces)
				fullSize := 4 * c.pieces
				tb.broadcastFor(time.Duration(fullSize*9)*time.Second/time.Duration(c.rate)+time.Second, source, board, nil)
				got.Store(0)
				tb.broadcastFor(time.Second, source, board, nil)
				atMost(tb.T, "ticks that were missed", 60-got.Load(), 1)
				down, _ := tb.stream.Traffic()
				atMost(tb.T, "bytes", down.Bytes, fullSize*12/10)
			})
		})
	}
}

func TestACrowdTakesTurnsToJoinALargeWorld(t *testing.T) {
	playTableWith(t, func(s *Server[*Conn]) { s.Config.MaxMemory = 2 << 20 }, func(tb *table) {
		tb.path = netpath.Path{RoundTrip: 20 * time.Millisecond, Rate: 20e6}
		seen := make([]atomic.Bool, 20)
		for i := range seen {
			tb.seat(func(*v2.Board) { seen[i].Store(true) })
		}
		source, board := snapshot.NewSource[v2.Board](), noisyBoard(65_536)
		for range 30 {
			wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), board))
			time.Sleep(100 * time.Millisecond)
		}
		for i := range seen {
			wiretest.Equal(tb, true, seen[i].Load())
		}
	})
}

func TestAnOldClientIsToldThatTheWorldIsTooLarge(t *testing.T) {
	playTableWith(t, func(s *Server[*Conn]) { s.Config.MaxSendSize = 1000 }, func(tb *table) {
		heard := make(chan []control.Message)
		go func() {
			heard <- talk(tb.listener.Dial(), wireOf(control.Message{Flag: control.Hello, Version: 1, Digest: control.Digest(v2.Protocol.Fingerprint)}))
		}()
		time.Sleep(time.Second)
		wiretest.NoError(tb, BroadcastSnapshot(snapshot.NewSource[v2.Board](), tb.server.Conns(), noisyBoard(1000)))
		all := <-heard
		wiretest.Equal(tb, 1, all[0].Version)
		wiretest.Equal(tb, control.Incompatible, all[len(all)-1].Reason)
		mentions(tb.T, all[len(all)-1].Text, "the world takes")
	})
}

// A message forces out the snapshot before it, which must not defeat the pacing.
func TestASlowClientKeepsUpThoughEveryTickHasAMessage(t *testing.T) {
	playTable(t, func(tb *table) {
		tb.path.RoundTrip = 20 * time.Millisecond
		var newest, notes atomic.Uint32
		client := NewClient(v2.Protocol)
		On(client, func(v2.Note) { notes.Add(1) })
		OnSnapshot(client, func(board *v2.Board, _, _ iter.Seq[snapshot.Entity]) {
			newest.Store(board.Tick)
			time.Sleep(2 * tick60)
		})
		tb.connect(client)
		board := noisyBoard(5)
		tb.broadcastFor(time.Minute, snapshot.NewSource[v2.Board](), board, func() {
			wiretest.NoError(tb, Broadcast(tb.server.Conns(), v2.Note{}))
			atMost(tb.T, "ticks behind", int(board.Tick-newest.Load()), 180)
		})
		time.Sleep(5 * time.Second)
		wiretest.Equal(tb, board.Tick, notes.Load())
	})
}

// A step is what the game does after one tick's snapshot.
type step struct {
	Toggle          uint16 // the key that leaves or comes
	Note, Aim, Move bool
	LinkStall       time.Duration
	ClientStall     time.Duration
}

var steps = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
	oneIn := func(n int, label string) bool { return rapid.IntRange(0, n-1).Draw(t, label) == n/2 }
	stall := func(label string) time.Duration {
		if !oneIn(12, label) {
			return 0
		}
		return time.Duration(rapid.IntRange(100, 4000).Draw(t, "ms")) * time.Millisecond
	}
	return step{rapid.Uint16Range(0, 12).Draw(t, "key"), oneIn(3, "note"), oneIn(3, "aim"), oneIn(30, "move"), stall("link"), stall("client")}
}), 30, 150)

func TestTheThreeGuaranteesHoldUnderStalls(t *testing.T) {
	wiretest.Properties{"guarantees": func(r *rapid.T) {
		path := netpath.Path{
			RoundTrip: time.Duration(rapid.IntRange(0, 400).Draw(r, "round trip")) * time.Millisecond,
			Loss:      rapid.SampledFrom([]float64{0, 0.05, 0.2}).Draw(r, "loss"),
			Rate:      rapid.SampledFrom([]int{0, 9_600, 256_000}).Draw(r, "rate"),
			Jitter:    rapid.SampledFrom([]time.Duration{0, 2 * time.Millisecond, 200 * time.Millisecond}).Draw(r, "jitter"),
			Reorders:  true,
		}
		game, kick, views := steps.Draw(r, "steps"), rapid.Bool().Draw(r, "kick"), rapid.Bool().Draw(r, "views")
		var faults error
		var udp *netpath.UDP
		hasDatagrams := rapid.Bool().Draw(r, "datagrams")
		playTableWith(t, func(s *Server[*Conn]) {
			if hasDatagrams {
				udp = netpath.NewUDP(path)
				s.Datagrams = udp.Server
			}
		}, func(tb *table) {
			tb.path, tb.udp = path, udp
			faults = playSteps(tb, game, kick, views)
		})
		wiretest.NoError(r, faults)
	}}.Check(t)
}

// playSteps returns the ways in which a guarantee was broken. A Note or an Aim holds the tick after which it
// was sent, and a piece's X the tick at which it came.
func playSteps(tb *table, game []step, kick, views bool) (faults error) {
	var seenTick uint32
	var notes int
	spawned := map[int64]int32{}
	client := NewClient(v2.Protocol)
	On(client, func(note v2.Note) {
		notes++
		if after, _ := strconv.Atoi(note.Text); int(seenTick) < after {
			faults = errors.Join(faults, fmt.Errorf("the note of tick %d was handled at tick %d", after, seenTick))
		}
	})
	On(client, func(aim v2.Aim) {
		if seenTick < aim.N {
			faults = errors.Join(faults, fmt.Errorf("the aim of tick %d was handled at tick %d", aim.N, seenTick))
		}
	})
	OnSnapshot(client, func(board *v2.Board, came, went iter.Seq[snapshot.Entity]) {
		seenTick = board.Tick
		for e := range went {
			delete(spawned, e.Key)
		}
		for e := range came {
			spawned[e.Key] = -1
		}
		for _, piece := range board.Pieces {
			if spawned[int64(piece.ID)] == -1 {
				spawned[int64(piece.ID)] = piece.X
			}
			if spawned[int64(piece.ID)] != piece.X {
				faults = errors.Join(faults, fmt.Errorf("at tick %d, key %d is another entity", board.Tick, piece.ID))
			}
		}
		time.Sleep(game[board.Tick-1].ClientStall / 4)
	})
	tb.connect(client)

	players, source, born, notesSent := tb.server.Conns(), snapshot.NewSource[v2.Board](), map[uint16]int32{}, 0
	for i, s := range game {
		board := v2.Board{Tick: uint32(i + 1)}
		switch {
		case s.Move && !views:
			source = snapshot.NewSource[v2.Board]()
			for key := range born {
				born[key] = int32(board.Tick)
			}
		case born[s.Toggle] != 0:
			delete(born, s.Toggle)
		default:
			born[s.Toggle] = int32(board.Tick)
		}
		for key, x := range born {
			board.Pieces = append(board.Pieces, v2.Piece{ID: key, X: x})
		}
		if views {
			wiretest.NoError(tb, BroadcastViews(players, func(*Conn) *v2.Board { return &board }))
		} else {
			wiretest.NoError(tb, BroadcastSnapshot(source, players, &board))
		}
		if s.Note {
			notesSent++
			wiretest.NoError(tb, Send(players[0], v2.Note{Text: fmt.Sprint(board.Tick)}))
		}
		if s.Aim {
			wiretest.NoError(tb, Send(players[0], v2.Aim{N: board.Tick}))
		}
		if s.LinkStall > 0 {
			tb.stream.Stall(s.LinkStall)
		}
		time.Sleep(50 * time.Millisecond)
	}
	if kick {
		players[0].Kick("over")
	}
	time.Sleep(40 * time.Second)
	client.Close()
	if err := client.Wait(); kick && !errors.Is(err, ErrKicked) {
		faults = errors.Join(faults, err)
	}
	if int(seenTick) != len(game) || notes != notesSent {
		faults = errors.Join(faults, fmt.Errorf("the client ended at tick %d of %d, with %d notes of %d", seenTick, len(game), notes, notesSent))
	}
	return faults
}

func TestARepliesStateComesFirst(t *testing.T) {
	playTableWith(t, func(s *Server[*Conn]) {
		HandleCall(s, func(_ *Conn, echo v2.Echo) (v2.Echoed, error) {
			if echo.Text == "refuse" {
				return v2.Echoed{}, Refusal("no")
			}
			return v2.Echoed{}, nil
		})
	}, func(tb *table) {
		tb.path.RoundTrip = 2 * time.Second // so that the pacer skips all but the first few
		var newest atomic.Uint32
		client := tb.seat(func(board *v2.Board) { newest.Store(board.Tick) })
		source, board := snapshot.NewSource[v2.Board](), noisyBoard(1)
		for _, text := range []string{"", "refuse"} {
			tb.stream.Stall(time.Second)
			answered := make(chan uint32)
			go func() {
				Call(context.Background(), client, v2.Echo{Text: text})
				answered <- newest.Load()
			}()
			tb.broadcastFor(900*time.Millisecond, source, board, nil)
			wiretest.Equal(tb, board.Tick, <-answered)
		}
	})
}
