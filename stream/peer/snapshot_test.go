package peer

import (
	"context"
	"iter"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// A table is a server and its clients on a fake clock.
type table struct {
	*testing.T
	server   *Server[*Conn]
	listener *wiretest.PipeListener
	path     netpath.Path    // of the next client
	udp      *netpath.UDP    // or nil, if the server has no datagrams
	stream   *netpath.Stream // of the last client
}

func playTable(t *testing.T, play func(*table)) { playTableWith(t, func(*Server[*Conn]) {}, play) }

func playTableWith(t *testing.T, prepare func(*Server[*Conn]), play func(*table)) {
	synctest.Test(t, func(t *testing.T) {
		tb := &table{T: t, listener: wiretest.NewPipeListener()}
		tb.server = NewServer(v2.Protocol, func(c *Conn) (*Conn, error) { return c, nil }, nil)
		tb.server.Config.Logger = slog.New(slog.DiscardHandler)
		prepare(tb.server)
		ctx, cancel := context.WithCancel(context.Background())
		var serving sync.WaitGroup
		serving.Go(func() { tb.server.Serve(ctx, tb.listener) })
		defer time.Sleep(time.Minute) // for what is still on the network
		defer serving.Wait()
		defer cancel()
		play(tb)
	})
}

// seat connects a client that passes each Board to h.
func (tb *table) seat(h func(*v2.Board)) *Client {
	client := NewClient(v2.Protocol)
	OnSnapshot(client, func(board *v2.Board, _, _ iter.Seq[snapshot.Entity]) { h(board) })
	return tb.connect(client)
}

// connect returns when the client has joined.
func (tb *table) connect(client *Client) *Client {
	tb.stream = netpath.Pipe(tb.listener.Dial(), tb.path)
	client.dialDatagrams = func(netip.AddrPort) (net.Conn, error) { return tb.udp.Dial(), nil }
	wiretest.NoError(tb, client.Connect(context.Background(), netpath.WithServerAddress(tb.stream.Client)))
	synctest.Wait()
	return client
}

func TestPacing(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		tick, work        time.Duration // the client takes work for each snapshot
		delay, laterDelay time.Duration // each way; the second applies after 5 s
		share             float64       // of the ticks after 20 s that must arrive
		behind            time.Duration // the most that any may be, besides a tick of waiting for the pacer
	}{
		"keeps up":                            {50 * ms, 0, 10 * ms, 10 * ms, 1, 10 * ms},
		"half the rate":                       {50 * ms, 100 * ms, 10 * ms, 10 * ms, 0.48, 700 * ms},
		"half the rate at 60 Hz":              {16 * ms, 32 * ms, 10 * ms, 10 * ms, 0.48, 500 * ms},
		"half the rate at 10 Hz":              {100 * ms, 200 * ms, 10 * ms, 10 * ms, 0.45, 1000 * ms},
		"a fifth of the rate":                 {50 * ms, 250 * ms, 10 * ms, 10 * ms, 0.18, 1000 * ms},
		"far away":                            {16 * ms, 0, 400 * ms, 400 * ms, 1, 400 * ms},
		"far away and at half the rate":       {50 * ms, 100 * ms, 150 * ms, 150 * ms, 0.4, 1000 * ms},
		"a path that becomes slower":          {16 * ms, 0, 10 * ms, 170 * ms, 1, 170 * ms},
		"a path that becomes slower at 30 Hz": {33 * ms, 0, 10 * ms, 230 * ms, 1, 230 * ms},
		"a path that becomes much slower":     {50 * ms, 0, 10 * ms, 400 * ms, 1, 400 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			playTable(t, func(tb *table) {
				const settled, end = 20 * time.Second, 40 * time.Second
				var mu sync.Mutex
				var start time.Time
				var arrived, ticks int
				var behind time.Duration
				tb.path.RoundTrip = 2 * c.delay
				tb.seat(func(board *v2.Board) {
					mu.Lock()
					sent := time.Duration(board.Tick) * c.tick
					behind = max(behind, time.Since(start)-sent)
					if sent >= settled {
						arrived++
					}
					mu.Unlock()
					time.Sleep(c.work)
				})
				start = time.Now()
				source := snapshot.NewSource[v2.Board]()
				for tick := uint32(0); time.Since(start) < end; tick++ {
					if time.Since(start) >= 5*time.Second {
						tb.stream.SetRoundTrip(2 * c.laterDelay)
					}
					if time.Since(start) >= settled {
						ticks++
					}
					wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), &v2.Board{Tick: tick}))
					time.Sleep(c.tick)
				}
				time.Sleep(time.Second)
				mu.Lock()
				defer mu.Unlock()
				tb.Logf("%d of %d ticks arrived, at most %v late", arrived, ticks, behind)
				if float64(arrived) < c.share*float64(ticks) || behind > c.behind+c.tick {
					tb.Errorf("want a share of %v, and at most %v", c.share, c.behind)
				}
			})
		})
	}
}

func TestAPlayerWhoAcknowledgesNothingIsSentLessAndLess(t *testing.T) {
	playTable(t, func(tb *table) {
		client, source := tb.connect(NewClient(v2.Protocol)), snapshot.NewSource[v2.Board]()
		for tick := range uint32(20 * 600) {
			wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), &v2.Board{Tick: tick}))
			time.Sleep(50 * time.Millisecond)
		}
		// A few go out at first, and again after pauses that double from 1 to 256 seconds.
		atMost(tb.T, "snapshots", client.Skipped(), 4*10)
	})
}

func TestViews(t *testing.T) {
	playTable(t, func(tb *table) {
		var got [3]atomic.Pointer[v2.Board]
		var players []*Conn
		for i := range got {
			tb.seat(got[i].Store)
			for _, c := range tb.server.Conns() {
				if i == 0 || c != players[0] && c != players[i-1] {
					players = append(players, c)
				}
			}
		}
		var view v2.Board
		for tick := range uint32(5) {
			err := BroadcastViews(players, func(c *Conn) *v2.Board {
				view.Tick, view.Pieces = tick, append(view.Pieces[:0], v2.Piece{ID: 1, X: int32(tick)})
				switch {
				case c == players[0] && tick == 4:
					view.Pieces = append(view.Pieces, v2.Piece{ID: 1})
				case c == players[1]:
					return nil
				case c == players[2]:
					view.Pieces[0].ID = 2
				}
				return &view
			})
			if tick < 4 {
				wiretest.NoError(tb, err)
			} else {
				wiretest.Fails(tb, err, message.ErrMalformed)
			}
			synctest.Wait()
		}
		wiretest.Equal(tb, &v2.Board{Tick: 3, Pieces: []v2.Piece{{ID: 1, X: 3}}}, got[0].Load())
		wiretest.Equal(tb, nil, got[1].Load())
		wiretest.Equal(tb, &v2.Board{Tick: 4, Pieces: []v2.Piece{{ID: 2, X: 4}}}, got[2].Load())

		// The same players can go on to a shared world, and one who has gone is no error.
		players[0].Kick("")
		wiretest.NoError(tb, BroadcastSnapshot(snapshot.NewSource[v2.Board](), players, &v2.Board{Tick: 9}))
		synctest.Wait()
		wiretest.Equal(tb, []uint32{3, 9, 9}, []uint32{got[0].Load().Tick, got[1].Load().Tick, got[2].Load().Tick})
	})
}

func TestSnapshotThatCannotBeSentHarmsNothing(t *testing.T) {
	playTable(t, func(tb *table) {
		var got atomic.Pointer[v2.Board]
		tb.seat(got.Store)
		source, players := snapshot.NewSource[v2.Board](), tb.server.Conns()
		wiretest.Fails(tb, BroadcastSnapshot(source, players, &v2.Board{Pieces: make([]v2.Piece, 2)}), message.ErrMalformed)
		wiretest.NoError(tb, BroadcastSnapshot(source, players, &v2.Board{Tick: 7}))
		synctest.Wait()
		wiretest.Equal(tb, &v2.Board{Tick: 7}, got.Load())
	})
}

func TestFalseAcksHarmOnlyTheirSender(t *testing.T) {
	playTable(t, func(tb *table) {
		var honest atomic.Int32
		tb.seat(func(*v2.Board) { honest.Add(1) })
		liar, source := tb.seat(func(*v2.Board) {}), snapshot.NewSource[v2.Board]()
		for tick := range uint32(100) {
			for _, route := range []message.Route{{Class: 3, Flag: 1}, {Class: 9, Flag: uint8(tick)}} {
				wiretest.NoError(tb, liar.sendControl(control.Message{Flag: control.Ack, Route: route, Seq: tick * tick}))
			}
			wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), &v2.Board{Tick: tick}))
			time.Sleep(50 * time.Millisecond)
		}
		wiretest.Equal(tb, 100, honest.Load())
		wiretest.NoError(tb, liar.conn.Send(message.Message{Class: control.Class, Flag: control.Ack, Content: []byte{3, 1}}))
		wiretest.ErrorIs(tb, liar.Wait(), message.ErrMalformed)
	})
}

// An acknowledgement only says how fast to send. If it chose the baseline, a player could ask
// for a full snapshot, or for an encoding of its own, on every tick.
func TestNoAckMakesSnapshotsLarger(t *testing.T) {
	for name, lie := range map[string]func(seq uint32) uint32{
		"a high bit": func(seq uint32) uint32 { return seq | 1<<20 },
		"an old one": func(seq uint32) uint32 { return seq - 2 },
	} {
		t.Run(name, func(t *testing.T) {
			playTable(t, func(tb *table) {
				var sizes []int
				liar := NewClient(v2.Protocol)
				liar.handlers.Handle(3, 1, func(c *Client, m message.Message) error {
					sizes = append(sizes, len(m.Content))
					return c.sendControl(control.Message{Flag: control.Ack, Route: message.Route{Class: 3, Flag: 1}, Seq: lie(uint32(len(sizes)))})
				})
				wiretest.NoError(tb, liar.Connect(context.Background(), tb.listener.Dial()))
				synctest.Wait()
				source, board := snapshot.NewSource[v2.Board](), v2.Board{Pieces: make([]v2.Piece, 200)}
				for tick := range int32(30) {
					for i := range int32(len(board.Pieces)) {
						board.Pieces[i] = v2.Piece{ID: uint16(i), X: i * i * (tick + 1)}
					}
					wiretest.NoError(tb, BroadcastSnapshot(source, tb.server.Conns(), &board))
					time.Sleep(20 * time.Millisecond)
				}
				synctest.Wait()
				wiretest.Equal(tb, 30, len(sizes))
				if largest := slices.Max(sizes[2:]); largest > sizes[0]/4 {
					tb.Errorf("a change took %d bytes, and the full snapshot %d", largest, sizes[0])
				}
			})
		})
	}
}

// A browser drops snapshots while it has no handler for them.
func TestClientThatDroppedSnapshotsRecovers(t *testing.T) {
	playTable(t, func(tb *table) {
		var applied atomic.Uint32
		client, replica, received := NewClient(v2.Protocol), snapshot.NewReplica[v2.Board](), 0
		client.handlers.Handle(3, 1, func(c *Client, m message.Message) error {
			received++
			if received == 5 {
				return nil
			}
			var board v2.Board
			if seq, err := replica.Apply(m.Content, &board); err == nil {
				applied.Store(board.Tick)
				c.sendControl(control.Message{Flag: control.Ack, Route: message.Route{Class: 3, Flag: 1}, Seq: seq})
			}
			return nil
		})
		wiretest.NoError(tb, client.Connect(context.Background(), tb.listener.Dial()))
		synctest.Wait()
		for tick := range uint32(60) {
			wiretest.NoError(tb, BroadcastViews(tb.server.Conns(), func(*Conn) *v2.Board { return &v2.Board{Tick: tick} }))
			time.Sleep(50 * time.Millisecond)
		}
		wiretest.Equal(tb, 59, applied.Load())
	})
}

func TestOnlyAServerSendsSnapshots(t *testing.T) {
	playTable(t, func(tb *table) {
		client := tb.seat(func(*v2.Board) {})
		if BroadcastSnapshot(snapshot.NewSource[v2.Board](), []*Client{client}, &v2.Board{}) == nil {
			tb.Error("a client sent a snapshot")
		}
	})
}
