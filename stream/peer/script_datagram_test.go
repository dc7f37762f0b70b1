package peer

import (
	"bytes"
	"encoding"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func init() { script = append(script, datagramScript...) }

// faultySocket is a server's UDP socket that can be made to misbehave.
type faultySocket struct {
	net.PacketConn
	faults *datagramFaults
}

type datagramFaults struct {
	deaf, mute atomic.Bool
	noisy      atomic.Bool  // each datagram is sent after a cut-off copy, and then again
	sent       atomic.Int64 // bytes
	last       atomic.Value // the string of the client's address
	banned     atomic.Value // that of one that has stopped working
}

func (s faultySocket) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(p)
		if err != nil {
			return n, from, err
		}
		if !s.faults.deaf.Load() && s.faults.banned.Load() != from.String() {
			s.faults.last.Store(from.String())
			return n, from, nil
		}
	}
}

func (s faultySocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if s.faults.mute.Load() || s.faults.banned.Load() == to.String() {
		return len(p), nil
	}
	s.faults.sent.Add(int64(len(p)))
	if s.faults.noisy.Load() {
		s.PacketConn.WriteTo(p[:8], to)
		defer s.PacketConn.WriteTo(p, to)
	}
	return s.PacketConn.WriteTo(p, to)
}

// Endpoint lets plain UDP stand for WebTransport, for a runner that is not a browser.
func (s faultySocket) Endpoint() (string, []byte) {
	return "https://" + s.LocalAddr().String() + "/", bytes.Repeat([]byte{7}, 32)
}

// offerDatagrams gives the server a socket of each kind.
func (s *scene) offerDatagrams() *datagramFaults {
	faults := new(datagramFaults)
	listen := func() faultySocket {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		wiretest.NoError(s, err)
		return faultySocket{socket, faults}
	}
	s.udp, s.web = listen(), listen()
	return faults
}

// awaitDatagrams waits until both sides do, or do not, use datagrams.
func (s *scene) awaitDatagrams(c *Conn, want bool) {
	s.Helper()
	for start := time.Now(); time.Since(start) < scriptPatience; time.Sleep(20 * time.Millisecond) {
		s.do("datagrams")
		if strings.HasPrefix(receive(s.T, s.events), line("datagrams", want)) && c.UsesDatagrams() == want {
			return
		}
	}
	s.Fatalf("the use of datagrams never became %v", want)
}

// connectWithDatagrams returns when the path is up, and has carried its first snapshot.
func (s *scene) connectWithDatagrams() (*Conn, *snapshot.Source[v2.Board], *datagramFaults) {
	faults := s.offerDatagrams()
	c, source := s.connect(2, 2), snapshot.NewSource[v2.Board]()
	s.awaitDatagrams(c, true)
	s.showAndAwaitAck(c, source, v2.Board{Tick: 1}, "board 1")
	return c, source, faults
}

func (s *scene) showAndAwaitAck(c *Conn, source *snapshot.Source[v2.Board], board v2.Board, want string) {
	s.Helper()
	wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &board))
	s.expect(want)
	for start := time.Now(); inFlight(c) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > scriptPatience {
			s.Fatal("the snapshot was not acknowledged")
		}
	}
}

// aimBothWays checks that an unreliable message with that much padding arrives in each direction.
func (s *scene) aimBothWays(c *Conn, n uint32, padding int) {
	s.Helper()
	s.do("aim", n, padding)
	wiretest.Equal(s, n, receive(s.T, s.aims))
	wiretest.NoError(s, Send(c, v2.Aim{N: n, Padding: strings.Repeat("x", padding)}))
	s.expect(line("aim", n))
}

func aimMessage(n uint32) message.Message {
	content, _ := v2.Aim{N: n}.MarshalBinary()
	return message.Message{Class: 1, Flag: 4, Content: content}
}

// sealAhead makes the datagrams of each text's messages, and returns a function that sends them by index.
func sealAhead(c *Conn, texts ...[]byte) (send func(indexes ...int)) {
	p := c.path
	p.mu.Lock()
	defer p.mu.Unlock()
	var packets [][]byte
	for _, messages := range texts {
		for head, piece := range datagram.Pieces(messages) {
			packets = append(packets, p.sealer.Seal(nil, []byte{head}, piece))
		}
	}
	address := p.address
	return func(indexes ...int) {
		for _, i := range indexes {
			p.endpoint.socket.Send(packets[i], address)
		}
	}
}

// shortForm returns a message as a datagram holds it.
func shortForm(m interface {
	message.Declared
	encoding.BinaryMarshaler
}) []byte {
	content, _ := m.MarshalBinary()
	route := m.WireRoute()
	return datagram.AppendMessage(nil, message.Message{Class: route.Class, Flag: route.Flag, Content: content})
}

var datagramScript = []scriptCase{
	{name: "an unreliable message needs no datagrams", run: func(s *scene) {
		s.aimBothWays(s.connect(2, 2), 1, 0)
	}},
	{name: "a snapshot says which input it follows", run: func(s *scene) {
		c, source := s.connect(2, 2), snapshot.NewSource[v2.Board]()
		c.SetLastInput(4_000_000_000)
		s.showAndAwaitAck(c, source, v2.Board{Tick: 1}, "board 1")
		s.inject(c, control.Class, control.AfterInput, "\x05\x00\x00\x00\x03\x01"+"\x00\x01\x60") // it is stale
		s.works()
		s.do("input")
		s.expect("input 4000000000")
	}},
	{name: "a client knows the server's clock", run: func(s *scene) {
		s.connect(1, 1)
		s.works() // the first Pong has arrived by the end of this call
		s.works() // and the second Ping by the end of this one
		before := time.Now().UnixMilli()
		s.do("clock")
		var millis int64
		fmt.Sscanf(receive(s.T, s.events), "clock %d", &millis)
		if after := time.Now().UnixMilli(); millis < before-2000 || millis > after+2000 {
			s.Fatalf("the client says %d, between %d and %d", millis, before, after)
		}
	}},
	{name: "snapshots and unreliable messages go in datagrams", udp: true, run: func(s *scene) {
		c, source, faults := s.connectWithDatagrams()
		ground := make([]byte, 4000)
		rand.NewChaCha8([32]byte{}).Read(ground)
		before := faults.sent.Load()
		c.SetLastInput(7)
		s.showAndAwaitAck(c, source, v2.Board{Tick: 2, Ground: ground}, "board 2") // in four pieces
		wiretest.Equal(s, true, faults.sent.Load()-before > 4000)
		s.do("input")
		s.expect("input 7")
		s.aimBothWays(c, 1, 1000)
		s.aimBothWays(c, 2, 2000) // which goes on the stream
		s.aimBothWays(c, 3, 0)
	}},
	{name: "an unreliable message is not handled if it is late or early", udp: true, run: func(s *scene) {
		c, _, _ := s.connectWithDatagrams()
		old := c.path.nextOrder()
		s.aimBothWays(c, 2, 0)
		withWrapped(old, aimMessage(1), func(late message.Message) { wiretest.NoError(s, c.conn.Send(late)) })
		s.works()
		for seq := range uint32(3) { // the client has applied snapshot 1
			after := appendShort(nil, control.Message{Flag: control.After, Route: message.Route{Class: 3, Flag: 1}, Seq: 2 - seq})
			c.path.send(datagram.AppendMessage(after, aimMessage(10+seq)), time.Now())
		}
		s.expect("aim 11", "aim 12")
	}},
	{name: "the last 32 datagrams that are early wait for their snapshot", udp: true, run: func(s *scene) {
		c, source, faults := s.connectWithDatagrams()
		sendAfter := func(seq, n uint32) {
			after := appendShort(nil, control.Message{Flag: control.After, Route: new(v2.Board).WireRoute(), Seq: seq})
			c.path.send(datagram.AppendMessage(after, aimMessage(n)), time.Now())
		}
		for n := range uint32(39) {
			sendAfter(2, n)
		}
		sendAfter(3, 39)
		s.showAndAwaitAck(c, source, v2.Board{Tick: 2}, "board 2")
		for n := 8; n < 39; n++ {
			s.expect(line("aim", n))
		}
		s.works()

		faults.mute.Store(true) // so this snapshot comes on the stream
		s.showAndAwaitAck(c, source, v2.Board{Tick: 3}, "board 3")
		s.expect("aim 39")
	}},
	{name: "a late datagram is accepted once, and pieces join in any order", udp: true, run: func(s *scene) {
		c, source, _ := s.connectWithDatagrams()
		send := sealAhead(c, shortForm(v2.Aim{N: 1}), shortForm(v2.Aim{N: 2, Padding: strings.Repeat("x", 4000)}), shortForm(v2.Wave{}))
		send(4, 2, 5, 5, 1, 3) // the Wave is whole, and comes between the pieces
		s.expect("wave")
		s.expect("aim 2")
		send(3, 0) // the first Aim is older than the one that was handled
		s.aimBothWays(c, 3, 0)
		s.do("datagrams")
		s.expect("datagrams true 2")
		s.showAndAwaitAck(c, source, v2.Board{Tick: 2}, "board 2")
	}},
	{name: "a late snapshot takes back neither the last input nor the Ack", udp: true, run: func(s *scene) {
		c, source, _ := s.connectWithDatagrams()
		stale := control.Message{Flag: control.AfterInput, LastInput: 5, Route: new(v2.Board).WireRoute(), Content: []byte{0, 1, 0x60}}
		send := sealAhead(c, datagram.AppendMessage(appendShort(nil, stale), aimMessage(1)))
		c.SetLastInput(7)
		s.showAndAwaitAck(c, source, v2.Board{Tick: 2}, "board 2")
		send(0)
		s.expect("aim 1")
		s.do("input")
		s.expect("input 7")

		// An After is compared with the sequence number that the client acknowledges.
		after := appendShort(nil, control.Message{Flag: control.After, Route: stale.Route, Seq: 2})
		c.path.send(datagram.AppendMessage(after, aimMessage(2)), time.Now())
		s.expect("aim 2")
	}},
	{name: "bad and repeated datagrams are dropped and counted", udp: true, run: func(s *scene) {
		c, _, faults := s.connectWithDatagrams()
		faults.noisy.Store(true)
		s.aimBothWays(c, 1, 0)
		s.aimBothWays(c, 2, 0)
		s.do("datagrams")
		var dropped int
		fmt.Sscanf(receive(s.T, s.events), "datagrams true %d", &dropped)
		wiretest.Equal(s, true, dropped >= 3)
	}},
	{name: "a snapshot that was lost comes before the next message", udp: true, run: func(s *scene) {
		c, source, faults := s.connectWithDatagrams()
		faults.mute.Store(true)
		wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: 2}))
		wiretest.NoError(s, Send(c, v2.Wave{}))
		s.expect("board 2")
		s.expect("wave")
	}},
	{name: "everything falls back to the stream, and returns", udp: true, slow: true, run: func(s *scene) {
		c, source, faults := s.connectWithDatagrams()
		for i, fault := range []*atomic.Bool{&faults.deaf, &faults.mute} {
			tick := uint32(2 + 2*i)
			fault.Store(true)
			s.showAndAwaitAck(c, source, v2.Board{Tick: tick}, line("board", tick))
			s.awaitDatagrams(c, false)
			s.aimBothWays(c, tick, 0)
			fault.Store(false)
			s.awaitDatagrams(c, true)
			s.showAndAwaitAck(c, source, v2.Board{Tick: tick + 1}, line("board", tick+1))
			s.aimBothWays(c, tick+1, 0)
		}
	}},
	{name: "a client whose address stops working takes another", udp: true, slow: true, run: func(s *scene) {
		c, _, faults := s.connectWithDatagrams()
		old := faults.last.Load()
		faults.banned.Store(old)
		for start := time.Now(); faults.last.Load() == old && time.Since(start) < scriptPatience; {
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(time.Second) // for the challenge
		s.awaitDatagrams(c, true)
		s.aimBothWays(c, 1, 0)
	}},
	{name: "datagrams survive a resume", udp: true, run: func(s *scene) {
		s.resumeWindow = time.Minute
		c, source, _ := s.connectWithDatagrams()
		s.cutOff(c)
		s.do("datagrams")
		s.expect("datagrams false 0")
		s.sockets.setRefuse(false)
		s.awaitState("connected")
		s.works()
		s.awaitDatagrams(c, true)
		s.showAndAwaitAck(c, source, v2.Board{Tick: 2}, "board 2")
		s.aimBothWays(c, 1, 0)
	}},
}
