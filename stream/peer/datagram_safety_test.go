package peer

import (
	"context"
	"encoding/binary"
	"iter"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// playWithDatagrams is playTableWith, for a server that has a UDP socket on a perfect network.
func playWithDatagrams(t *testing.T, prepare func(*Server[*Conn]), play func(*table)) {
	var udp *netpath.UDP
	playTableWith(t, func(s *Server[*Conn]) {
		udp = netpath.NewUDP(netpath.Path{})
		s.Datagrams = udp.Server
		if prepare != nil {
			prepare(s)
		}
	}, func(tb *table) {
		tb.udp = udp
		play(tb)
	})
}

// connectAndGoUp returns when the client uses datagrams.
func (tb *table) connectAndGoUp(client *Client) *Client {
	tb.connect(client)
	time.Sleep(time.Second)
	wiretest.Equal(tb, true, client.UsesDatagrams())
	return client
}

// askForKeys joins a player with those features, who sends no datagram by itself.
func (tb *table) askForKeys(features uint32) datagram.Keys {
	talk := newHandshake(tb.listener.Dial())
	talk.send(control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(v2.Protocol.Fingerprint), Features: features})
	offer, err := talk.receive()
	wiretest.NoError(tb, err)
	wiretest.Equal(tb, control.Datagrams, offer.Flag)
	keys := datagram.Keys{ID: offer.ID, Up: datagram.Key([]byte(offer.Keys[:48])), Down: datagram.Key([]byte(offer.Keys[48:]))}
	go func() {
		for err == nil {
			_, err = talk.receive()
		}
		talk.socket.Close()
	}()
	return keys
}

// exchange sends a datagram to the server from that address, and returns the server's answers.
func exchange(udp *netpath.UDP, from netip.AddrPort, packet []byte) (answers [][]byte) {
	sent := make(chan []byte, 100)
	udp.SetFilter(func(d netpath.Datagram) bool {
		sent <- d.Data
		return false
	})
	udp.Inject(netpath.Datagram{From: from, To: netpath.ServerAddress, Data: packet})
	time.Sleep(challengeInterval)
	for len(sent) > 0 {
		answers = append(answers, <-sent)
	}
	return answers
}

var (
	ownAddress   = netip.MustParseAddrPort("198.51.100.7:7")
	otherAddress = netip.MustParseAddrPort("203.0.113.9:9")
	emptyReport  = datagram.Report{}.Head()
)

// fakeWebDatagrams lets a socket on a test's network stand for WebTransport.
type fakeWebDatagrams struct{ net.PacketConn }

func (fakeWebDatagrams) Endpoint() (string, []byte) { return "https://game.example/", nil }

func TestKeysServeOnlyTheirOwnSocketAndForm(t *testing.T) {
	var web *netpath.UDP
	playWithDatagrams(t, func(s *Server[*Conn]) {
		web = netpath.NewUDP(netpath.Path{})
		s.WebDatagrams = fakeWebDatagrams{web.Server}
	}, func(tb *table) {
		sockets := map[uint32]*netpath.UDP{control.CanUDP: tb.udp, control.CanWebTransport: web}
		distinct := map[datagram.Key]bool{}
		for asked := range sockets {
			for sentTo, socket := range sockets {
				for _, plain := range []bool{false, true} {
					keys := tb.askForKeys(asked)
					distinct[keys.Up] = true
					distinct[keys.Down] = true
					keys.Plain = plain
					sealer, _ := keys.ForClient()
					answers := exchange(socket, ownAddress, sealer.Seal(nil, emptyReport[:], nil))
					wiretest.Equal(tb, sentTo == asked && plain == (socket == web), len(answers) > 0)
				}
			}
		}
		wiretest.Equal(tb, 16, len(distinct))
		wiretest.Equal(tb, 6, tb.server.DroppedDatagrams())
	})
}

func TestAProofHoldsOnlyForTheAddressThatWasAsked(t *testing.T) {
	playWithDatagrams(t, nil, func(tb *table) {
		keys := tb.askForKeys(control.CanUDP)
		sealer, opener := keys.ForClient()
		send := func(from netip.AddrPort, messages []byte) [][]byte {
			return exchange(tb.udp, from, sealer.Seal(nil, emptyReport[:], messages))
		}
		proofFor := func(address netip.AddrPort) []byte {
			text, ok := opener.Open(send(address, nil)[0])
			wiretest.Equal(tb, true, ok)
			return appendShort(nil, control.Message{Flag: control.Proof, Token: [8]byte(text[len(text)-8:])})
		}
		proof := proofFor(ownAddress)
		for range 2 { // the second time, that address has a challenge of its own
			send(otherAddress, proof)
			wiretest.Equal(tb, false, tb.server.Conns()[0].UsesDatagrams())
		}
		send(ownAddress, proofFor(ownAddress))
		wiretest.Equal(tb, true, tb.server.Conns()[0].UsesDatagrams())
	})
}

// An eavesdropper may be nearer to the server than the player is, so that its copies come first.
func TestCopiesFromElsewhereDrawOnlyChallengesAndRepeatNothing(t *testing.T) {
	playMatch(t, farAway, func(m *match) {
		m.play(2 * time.Second)
		m.udp.SetFilter(func(d netpath.Datagram) bool {
			if d.To == otherAddress {
				atMost(m.T, "a challenge's size", len(d.Data), 26)
			}
			if d.To == netpath.ServerAddress && binary.LittleEndian.Uint32(d.Data[4:])%2 == 0 {
				m.udp.Inject(netpath.Datagram{From: otherAddress, To: d.To, Data: d.Data})
			}
			return true
		})
		atMost(m.T, "ticks behind", slices.Max(m.play(5*time.Second)), 6)
		time.Sleep(time.Second)
		m.expectDatagrams(true)
		wiretest.Equal(m, true, m.server.DroppedDatagrams() > 100)
		wiretest.Equal(m, int(m.board.Tick), len(m.aimsOf(0)))
	})
}

func TestNumbersOnlyRiseThroughNewSocketsAndResumes(t *testing.T) {
	playWithDatagrams(t, func(s *Server[*Conn]) { s.ResumeWindow = time.Minute }, func(tb *table) {
		var mu sync.Mutex
		var blocked atomic.Bool
		var up, down []uint32
		sockets := map[netip.AddrPort]bool{}
		tb.udp.SetFilter(func(d netpath.Datagram) bool {
			mu.Lock()
			defer mu.Unlock()
			if d.From == netpath.ServerAddress {
				down = append(down, binary.LittleEndian.Uint32(d.Data))
			} else {
				up = append(up, binary.LittleEndian.Uint32(d.Data[4:]))
				sockets[d.From] = true
			}
			return !blocked.Load()
		})
		client := NewClient(v2.Protocol)
		client.Redial = func(context.Context) (net.Conn, error) { return netpath.WithServerAddress(tb.listener.Dial()), nil }
		defer tb.connectAndGoUp(client).Close()
		conn := tb.server.Conns()[0]
		for round := range 6 {
			blocked.Store(round%2 == 0)
			client.relay.Break(errSilent)
			var senders sync.WaitGroup
			for _, link := range []Link{client, client, conn, conn} {
				senders.Go(func() {
					for range 100 {
						wiretest.NoError(tb, Send(link, v2.Aim{}))
						time.Sleep(70 * time.Millisecond)
					}
				})
			}
			senders.Wait()
			wiretest.Equal(tb, !blocked.Load(), client.UsesDatagrams())
		}
		mu.Lock()
		defer mu.Unlock()
		wiretest.Equal(tb, true, len(sockets) > 3 && len(up) > 300 && len(down) > 300)
		for _, numbers := range [][]uint32{up, down} {
			for i, number := range numbers {
				wiretest.Equal(tb, uint32(i+1), number)
			}
		}
	})
}

func TestALowReadRateHoldsForDatagramsToo(t *testing.T) {
	var handled atomic.Int64
	playWithDatagrams(t, func(s *Server[*Conn]) {
		s.Config.ReadRate = 2000
		Handle(s, func(*Conn, v2.Aim) error {
			handled.Add(1)
			return nil
		})
	}, func(tb *table) {
		client := tb.connectAndGoUp(NewClient(v2.Protocol))
		sendForTenSeconds := func(padding int) int64 {
			for range 600 {
				wiretest.NoError(tb, Send(client, v2.Aim{Padding: strings.Repeat("x", padding)}))
				time.Sleep(tick60)
			}
			return handled.Swap(0)
		}
		wiretest.Equal(tb, 600, sendForTenSeconds(20)) // the stream would carry these in time too
		large := sendForTenSeconds(1000)
		atMost(tb.T, "large messages", large, 25)
		wiretest.Equal(tb, 600-large, tb.server.DroppedDatagrams())
		wiretest.Equal(tb, true, large >= 18 && client.UsesDatagrams())
	})
}

func TestAMessageOverTheReadLimitIsDroppedAndCounted(t *testing.T) {
	playWithDatagrams(t, func(s *Server[*Conn]) { s.Config.MaxReadSize = 100 }, func(tb *table) {
		client := tb.connectAndGoUp(NewClient(v2.Protocol))
		large := aimMessage(1)
		large.Content = make([]byte, 101)
		client.path.send(datagram.AppendMessage(nil, large))
		time.Sleep(time.Second)
		wiretest.Equal(tb, []int64{1, 0}, []int64{tb.server.DroppedDatagrams(), tb.server.Conns()[0].Skipped()})
	})
}

func TestAClientsCountOfDroppedDatagramsOutlastsIt(t *testing.T) {
	playWithDatagrams(t, nil, func(tb *table) {
		client := tb.connectAndGoUp(NewClient(v2.Protocol))
		tb.udp.Inject(netpath.Datagram{From: netpath.ServerAddress, To: nextUpstream(tb.udp).From, Data: []byte("noise")})
		time.Sleep(time.Second)
		wiretest.NoError(tb, client.Close())
		wiretest.Equal(tb, 1, client.DroppedDatagrams())
	})
}

func TestAGoexitInADatagramsHandlerEndsTheClient(t *testing.T) {
	playWithDatagrams(t, nil, func(tb *table) {
		client := NewClient(v2.Protocol)
		On(client, func(v2.Aim) { runtime.Goexit() })
		tb.connectAndGoUp(client)
		wiretest.NoError(tb, Broadcast(tb.server.Conns(), v2.Aim{}))
		time.Sleep(time.Second)
		wiretest.ErrorIs(tb, context.Cause(client.Context()), errHandlerExited)
	})
}

// A zero address would stand for the client's own machine.
func TestDatagramsKeepTheirHostIfAResumedStreamHasNone(t *testing.T) {
	playWithDatagrams(t, func(s *Server[*Conn]) { s.ResumeWindow = time.Minute }, func(tb *table) {
		dialed := make(chan netip.AddrPort, 100)
		client := NewClient(v2.Protocol)
		client.Redial = func(context.Context) (net.Conn, error) { return tb.listener.Dial(), nil }
		client.dialDatagrams = func(to netip.AddrPort) (net.Conn, error) {
			dialed <- to
			return tb.udp.Dial(), nil
		}
		tb.udp.SetFilter(func(netpath.Datagram) bool { return false })
		wiretest.NoError(tb, client.Connect(context.Background(), netpath.WithServerAddress(tb.listener.Dial())))
		defer client.Close()
		wiretest.Equal(tb, netpath.ServerAddress.String(), (<-dialed).String())
		client.relay.Break(errSilent)
		wiretest.Equal(tb, netpath.ServerAddress.String(), (<-dialed).String())
	})
}

func TestAClientWithNoHostIgnoresAnOfferOfDatagrams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go talk(far, wireOf(control.Message{Flag: control.Datagrams, ID: 1, Port: 7, Keys: strings.Repeat("k", 96)}, anyWelcome))
		client := NewClient(v2.Protocol)
		client.dialDatagrams = func(to netip.AddrPort) (net.Conn, error) {
			t.Errorf("the client dialed %v", to)
			return nil, net.ErrClosed
		}
		wiretest.NoError(t, client.Connect(context.Background(), near))
		synctest.Wait()
		client.Close()
	})
}

func TestOnlyASnapshotThatIsAppliedSetsTheLastInput(t *testing.T) {
	playTable(t, func(tb *table) {
		client := tb.seat(func(*v2.Board) {})
		source, conns := snapshot.NewSource[v2.Board](), tb.server.Conns()
		wiretest.NoError(tb, BroadcastSnapshot(source, conns, &v2.Board{Tick: 1}))
		stale := control.Message{Flag: control.AfterInput, LastInput: 5, Route: new(v2.Board).WireRoute(), Content: []byte{0, 1, 0x60}}
		wiretest.NoError(tb, conns[0].sendControl(stale))
		wiretest.NoError(tb, BroadcastSnapshot(source, conns, &v2.Board{Tick: 2}))
		time.Sleep(time.Second)
		wiretest.NoError(tb, context.Cause(client.Context()))
		wiretest.Equal(tb, 0, client.LastInput())
	})
}

// Here datagrams are far quicker than the stream, so the path is up before the first Pong comes.
func TestTheFirstPongDrawsOnePingWhateverThePathHasDone(t *testing.T) {
	for _, roundTrip := range []time.Duration{600 * time.Millisecond, 4 * time.Millisecond} {
		playWithDatagrams(t, nil, func(tb *table) {
			tb.path.RoundTrip = roundTrip
			client := tb.connect(NewClient(v2.Protocol))
			time.Sleep(2 * time.Second)
			down, _ := tb.stream.Traffic()
			atMost(tb.T, "packets on the stream", down.Packets, 4)
			wiretest.Equal(tb, false, client.ServerTime().IsZero())
		})
	}
}

// FuzzSealedText gives each side any text from a peer who has the keys. The worst that it may do
// is to end that peer's own connection.
func FuzzSealedText(f *testing.F) {
	board := new(v2.Board).WireRoute()
	for _, m := range []control.Message{
		{Flag: control.Ack, Route: board, Seq: 3}, {Flag: control.Proof}, {Flag: control.Challenge}, {Flag: control.After, Route: board},
		{Flag: control.AfterInput, Route: board, Content: []byte{0, 9, 0x60}}, {Flag: control.Unreliable, Route: v2.Aim{}.WireRoute()},
	} {
		messages := datagram.AppendMessage(appendShort(nil, m), aimMessage(1))
		f.Add(append([]byte{5, 0, 5, 0, 0}, messages...), append([]byte{0}, messages...))
		f.Add(append([]byte{5, 0, 9, 0, 0}, messages...), append([]byte{1}, messages...))
	}
	f.Fuzz(func(t *testing.T, up, down []byte) {
		playMatch(t, netpath.Path{RoundTrip: 2 * time.Millisecond}, func(m *match) {
			odd := NewClient(v2.Protocol)
			On(odd, func(v2.Aim) {})
			OnSnapshot(odd, func(*v2.Board, iter.Seq[snapshot.Entity], iter.Seq[snapshot.Entity]) {})
			m.connectAndGoUp(odd)
			conns := m.server.Conns()
			conn := conns[1-slices.Index(conns, m.conn)]
			m.play(3 * tick60)

			odd.path.mu.Lock()
			odd.path.socket.Write(odd.path.sealer.Seal(nil, nil, up))
			odd.path.mu.Unlock()
			conn.path.mu.Lock()
			firstPiece := conn.path.sealer.Seal(nil, []byte{0x80}, make([]byte, datagram.MaxPiece)) // it comes late, and down may continue it
			conn.path.endpoint.socket.Send(conn.path.sealer.Seal(nil, nil, down), conn.path.address)
			conn.path.endpoint.socket.Send(firstPiece, conn.path.address)
			conn.path.mu.Unlock()

			atMost(m.T, "ticks that the other player is behind", slices.Max(m.play(10*tick60)), 1)
			m.expectDatagrams(true)
		})
	})
}
