package peer

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// A match is a table with datagrams, and one player at it.
type match struct {
	*table
	client *Client
	conn   *Conn
	source *snapshot.Source[v2.Board]
	board  *v2.Board

	newest  atomic.Uint32 // the tick of the client's state
	applied atomic.Int32  // snapshots
	mu      sync.Mutex
	aims    [2][]uint32 // that the server and the client have handled
}

func playMatch(t *testing.T, path netpath.Path, play func(*match)) {
	m := &match{source: snapshot.NewSource[v2.Board](), board: noisyBoard(50)}
	var udp *netpath.UDP
	playTableWith(t, func(s *Server[*Conn]) {
		udp = netpath.NewUDP(path)
		s.Datagrams = udp.Server
		Handle(s, func(_ *Conn, aim v2.Aim) error {
			m.recordAim(0, aim)
			return nil
		})
	}, func(tb *table) {
		m.table = tb
		tb.path, tb.udp = path, udp
		m.client = NewClient(v2.Protocol)
		On(m.client, func(aim v2.Aim) { m.recordAim(1, aim) })
		OnSnapshot(m.client, func(board *v2.Board, _, _ iter.Seq[snapshot.Entity]) {
			m.newest.Store(board.Tick)
			m.applied.Add(1)
		})
		tb.connect(m.client)
		m.conn = tb.server.Conns()[0]
		play(m)
	})
}

func (m *match) recordAim(side int, aim v2.Aim) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.aims[side] = append(m.aims[side], aim.N)
}

func (m *match) aimsOf(side int) []uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.aims[side])
}

// play runs the game, with an input from the client on each tick. It returns how many ticks the
// client's state was behind at each of them, in order of size.
func (m *match) play(d time.Duration) (lags []int) {
	m.broadcastFor(d, m.source, m.board, func() {
		wiretest.NoError(m, Send(m.client, v2.Aim{N: m.board.Tick}))
		lags = append(lags, int(m.board.Tick-m.newest.Load()))
	})
	slices.Sort(lags)
	return lags
}

func (m *match) expectDatagrams(want bool) {
	m.Helper()
	wiretest.Equal(m, []bool{want, want}, []bool{m.conn.UsesDatagrams(), m.client.UsesDatagrams()})
}

func percentile99(sorted []int) int { return sorted[len(sorted)*99/100] }

var farAway = netpath.Path{RoundTrip: 100 * time.Millisecond, Jitter: 5 * time.Millisecond, Rate: 1_000_000}

func TestALostDatagramHoldsUpNothing(t *testing.T) {
	lag := func(loss float64, blocked bool) (lag int) {
		path := farAway
		path.Loss = loss
		playMatch(t, path, func(m *match) {
			m.udp.SetFilter(func(d netpath.Datagram) bool { return !blocked })
			m.play(3 * time.Second)
			before, _ := m.stream.Traffic()
			lag = percentile99(m.play(time.Minute))
			m.expectDatagrams(!blocked)
			if after, _ := m.stream.Traffic(); !blocked {
				atMost(m.T, "packets on the stream", after.Packets-before.Packets, 20)
			}
		})
		return lag
	}
	perfect, lossy, onStream := lag(0, false), lag(0.05, false), lag(0.05, true)
	t.Log(perfect, lossy, onStream)
	atMost(t, "ticks behind", lossy, perfect+2)
	atMost(t, "twice that", 2*lossy, onStream)
}

func TestASlowLinkSkipsTicksAndStaysFresh(t *testing.T) {
	for _, c := range []struct{ rate, noisy, mostTicks int }{{256_000, 300, 25}, {256_000, 900, 50}, {64_000, 100, 33}} {
		playMatch(t, netpath.Path{RoundTrip: 200 * time.Millisecond, Jitter: 5 * time.Millisecond, Rate: c.rate}, func(m *match) {
			m.board = noisyBoard(1000)
			m.play(4 * time.Second)
			var lags []int
			random := rand.New(rand.NewPCG(1, 2))
			m.broadcastFor(30*time.Second, m.source, m.board, func() {
				for i := range c.noisy {
					m.board.Pieces[i].X = random.Int32()
				}
				lags = append(lags, int(m.board.Tick-m.newest.Load()))
			})
			m.expectDatagrams(true)
			worst := slices.Max(lags)
			slices.Sort(lags)
			t.Log(c, lags[len(lags)/2], percentile99(lags), worst)
			atMost(m.T, "ticks behind", percentile99(lags), c.mostTicks)
		})
	}
}

func TestEverythingFallsBackToTheStreamAndReturns(t *testing.T) {
	for name, passes := range map[string]func(netpath.Datagram) bool{
		"both ways":  func(netpath.Datagram) bool { return false },
		"downstream": func(d netpath.Datagram) bool { return d.From != netpath.ServerAddress },
		"upstream":   func(d netpath.Datagram) bool { return d.From == netpath.ServerAddress },
	} {
		t.Run(name, func(t *testing.T) {
			playMatch(t, farAway, func(m *match) {
				m.play(2 * time.Second)
				m.expectDatagrams(true)
				m.udp.SetFilter(passes)
				m.play(2 * time.Second)
				m.expectDatagrams(false)
				before := len(m.aimsOf(0))
				atMost(m.T, "ticks behind", slices.Max(m.play(10*time.Second)), 5)
				atMost(m.T, "inputs lost", 600-(len(m.aimsOf(0))-before), 1)
				m.udp.SetFilter(nil)
				m.play(4 * time.Second)
				m.expectDatagrams(true)
			})
		})
	}
}

func TestAPathThatDropsLargeDatagramsIsGivenUp(t *testing.T) {
	playMatch(t, farAway, func(m *match) {
		m.udp.SetFilter(func(d netpath.Datagram) bool { return len(d.Data) < 32 || d.To == netpath.ServerAddress })
		m.play(time.Minute)
		lags := m.play(time.Minute)
		atMost(m.T, "ticks behind", lags[len(lags)*9/10], 5)
	})
}

func TestDatagramsFollowANewAddress(t *testing.T) {
	playMatch(t, farAway, func(m *match) {
		m.play(2 * time.Second)
		// A router gives the client another port, and it cannot tell.
		old := nextUpstream(m.udp).From
		mapped := netip.MustParseAddrPort("203.0.113.9:9")
		m.udp.SetFilter(func(d netpath.Datagram) bool {
			switch {
			case d.From == old:
				d.From = mapped
			case d.To == mapped:
				d.To = old
			case d.To == old:
				return false
			}
			m.udp.Inject(d)
			return false
		})
		atMost(m.T, "ticks behind", slices.Max(m.play(2*time.Second)), 30)
		m.expectDatagrams(true)

		// The phone leaves that network, so it needs another socket.
		m.udp.SetFilter(func(d netpath.Datagram) bool { return d.From != old && d.To != mapped })
		m.play(3 * time.Second)
		m.expectDatagrams(true)
	})
}

// nextUpstream waits for the client's next datagram.
func nextUpstream(udp *netpath.UDP) netpath.Datagram {
	seen := make(chan netpath.Datagram, 100)
	udp.SetFilter(func(d netpath.Datagram) bool {
		if d.To == netpath.ServerAddress {
			seen <- d
		}
		return true
	})
	defer udp.SetFilter(nil)
	return <-seen
}

func TestBadDatagramsAreCountedAndDisturbNobody(t *testing.T) {
	playMatch(t, farAway, func(m *match) {
		m.play(2 * time.Second)
		var forged [2]atomic.Int64
		m.udp.SetFilter(func(d netpath.Datagram) bool {
			atMost(m.T, "a datagram's size", len(d.Data), 1200)
			altered, long := bytes.Clone(d.Data), append(bytes.Clone(d.Data), make([]byte, 1200)...)
			altered[len(altered)/2]++
			for _, data := range [][]byte{altered, d.Data[:len(d.Data)-1], nil, d.Data, d.Data} {
				m.udp.Inject(netpath.Datagram{From: d.From, To: d.To, Data: data})
			}
			side := 0
			if d.From == netpath.ServerAddress {
				side = 1
			}
			if forged[side].Add(4)%100 == 0 {
				m.udp.Inject(netpath.Datagram{From: d.From, To: d.To, Data: long})
				forged[side].Add(1)
			}
			return false
		})
		atMost(m.T, "ticks behind", slices.Max(m.play(5*time.Second)), 6)
		m.udp.SetFilter(nil)
		time.Sleep(time.Second)
		m.expectDatagrams(true)
		wiretest.Equal(m, []int64{forged[0].Load(), forged[1].Load()}, []int64{m.server.DroppedDatagrams(), m.client.DroppedDatagrams()})
		wiretest.Equal(m, int(m.board.Tick), len(m.aimsOf(0)))
	})
}

// Even a player who has the keys cannot have the world sent to a victim.
func TestAnUnprovedAddressGetsOnlyChallenges(t *testing.T) {
	playMatch(t, farAway, func(m *match) {
		victim := netip.MustParseAddrPort("203.0.113.9:53")
		var spent, drawn atomic.Int64
		m.udp.SetFilter(func(d netpath.Datagram) bool {
			if d.To == victim {
				drawn.Add(int64(len(d.Data)))
				atMost(m.T, "a challenge's size", len(d.Data), 30)
			} else if d.To == netpath.ServerAddress {
				d.From = victim
				spent.Add(int64(len(d.Data)))
				m.udp.Inject(d)
			}
			return false
		})
		m.play(10 * time.Second)
		m.expectDatagrams(false)
		atMost(m.T, "bytes to the victim", drawn.Load(), spent.Load()*12/10)
		wiretest.Equal(m, true, drawn.Load() > 0)
	})
}

// Large ones go on the stream, which is slower here, and datagrams come and go.
func TestAnUnreliableMessageIsNeverRepeatedOrLate(t *testing.T) {
	path := farAway
	path.Loss = 0.1
	playMatch(t, path, func(m *match) {
		random := rand.New(rand.NewPCG(1, 2))
		m.udp.SetFilter(func(netpath.Datagram) bool { return time.Now().Unix()%10 < 7 })
		for n := range uint32(2000) {
			aim := v2.Aim{N: n + 1}
			if random.IntN(10) == 0 {
				aim.Padding = strings.Repeat("x", 1500)
			}
			wiretest.NoError(m, errors.Join(Send(m.client, aim), Broadcast([]*Conn{m.conn}, aim)))
			time.Sleep(20 * time.Millisecond)
		}
		for side := range 2 {
			aims := m.aimsOf(side)
			if len(aims) < 1200 || len(aims) == 2000 || !slices.IsSorted(aims) || len(slices.Compact(aims)) != len(m.aimsOf(side)) {
				t.Errorf("side %d handled %d: %v", side, len(aims), aims)
			}
		}
		wiretest.Fails(m, Send(m.client, v2.Aim{Padding: strings.Repeat("x", 70_000)}), message.ErrTooLarge)
	})
}

func TestEachSnapshotSaysWhichInputItFollows(t *testing.T) {
	for _, blocked := range []bool{false, true} {
		var udp *netpath.UDP
		path := netpath.Path{RoundTrip: 300 * time.Millisecond, Loss: 0.1}
		playTableWith(t, func(s *Server[*Conn]) {
			udp = netpath.NewUDP(path)
			udp.SetFilter(func(netpath.Datagram) bool { return !blocked })
			s.Datagrams = udp.Server
		}, func(tb *table) {
			tb.path, tb.udp = path, udp
			var seen atomic.Int32
			client := NewClient(v2.Protocol)
			OnSnapshot(client, func(board *v2.Board, _, _ iter.Seq[snapshot.Entity]) {
				seen.Add(1)
				wiretest.Equal(tb, 10*(board.Tick-1), client.LastInput())
			})
			tb.connect(client)
			board := noisyBoard(3)
			tb.broadcastFor(10*time.Second, snapshot.NewSource[v2.Board](), board, func() {
				tb.server.Conns()[0].SetLastInput(10 * board.Tick)
				if board.Tick%50 == 0 {
					wiretest.NoError(tb, Broadcast(tb.server.Conns(), v2.Wave{}))
				}
			})
			wiretest.Equal(tb, true, seen.Load() > 200)
		})
	}
}

func TestAClientKnowsTheRoundTripAndTheServersClock(t *testing.T) {
	path := netpath.Path{RoundTrip: 200 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.05}
	playMatch(t, path, func(m *match) {
		wiretest.Equal(m, true, m.client.ServerTime().IsZero())
		for range 2 {
			m.play(time.Minute)
			atMost(m.T, "the clock's error", time.Since(m.client.ServerTime()).Abs(), 12*time.Millisecond)
			atMost(m.T, "the round trip's error", (m.client.RTT() - 240*time.Millisecond).Abs(), 30*time.Millisecond)
			m.conn.clientClock.offset.store(1) // as if the client's clock had stopped for a while
		}
	})
}

func TestDatagramsSurviveAResume(t *testing.T) {
	onPhone(t, func(ph *phone) {
		udp := netpath.NewUDP(ph.path)
		ph.server.Datagrams = udp.Server
		ph.client.dialDatagrams = func(netip.AddrPort) (net.Conn, error) { return udp.Dial(), nil }
		c, source := ph.connect(), snapshot.NewSource[v2.Board]()
		for tick := range uint32(2) {
			time.Sleep(7 * time.Second)
			wiretest.Equal(ph, []bool{true, true}, []bool{c.UsesDatagrams(), ph.client.UsesDatagrams()})
			udp.SetFilter(func(netpath.Datagram) bool { return false })
			wiretest.NoError(ph, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: tick}))
			ph.enterTunnel()
			udp.SetFilter(nil)
			ph.leaveTunnel()
		}
		wiretest.Equal(ph, []uint32{0, 1}, recorded(ph, &ph.ticks))
	})
}

func TestAFloodOfDatagramsIsHeldToItsRate(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		udp := netpath.NewUDP(netpath.Path{})
		s.Datagrams = udp.Server
		s.runInMode(ticks)
		client := NewClient(s.protocol)
		client.dialDatagrams = func(netip.AddrPort) (net.Conn, error) { return udp.Dial(), nil }
		wiretest.NoError(t, client.Connect(context.Background(), netpath.WithServerAddress(s.pipes.Dial())))
		defer client.Close()
		time.Sleep(time.Second)
		flood := bytes.Repeat(datagram.AppendMessage(nil, message.Message{Class: 9}), 300)
		for range 10_000 {
			client.path.send(flood)
			time.Sleep(100 * time.Microsecond)
		}
		atMost(t, "datagrams taken", 10_000-s.DroppedDatagrams(), 450)
		handled := (<-s.joins).Skipped()
		wiretest.Equal(t, true, 0 < handled && handled <= 450)
	})
}

// The snapshots are about twice what the link holds. The ticks that are skipped must be spread out.
func TestAFullLinkNeverFreezesTheWorld(t *testing.T) {
	playMatch(t, netpath.Path{RoundTrip: 200 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.01, Rate: 256_000}, func(m *match) {
		m.board = noisyBoard(1000)
		m.play(4 * time.Second)
		random := rand.New(rand.NewPCG(1, 2))
		var shown uint32
		var longest time.Duration
		shownAt := time.Now()
		m.broadcastFor(time.Minute, m.source, m.board, func() {
			for range 24 {
				m.board.Pieces[random.IntN(1000)].X = random.Int32()
			}
			wiretest.NoError(m, Send(m.client, v2.Aim{}))
			if newest := m.newest.Load(); newest != shown {
				longest = max(longest, time.Since(shownAt))
				shown, shownAt = newest, time.Now()
			}
		})
		m.expectDatagrams(true)
		atMost(m.T, "the longest freeze", longest, 200*time.Millisecond)
	})
}
