package peer

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// This file has what the tests of the limits share: players that misbehave, on pipes.

// labelled is a pipe that claims to come from a network address.
type labelled struct {
	net.Conn
	remote net.Addr
}

func (l labelled) RemoteAddr() net.Addr { return l.remote }

const (
	loopback = "127.0.0.1"
	carrier  = "192.0.2.1"
)

// dialFrom connects a pipe that has the IP address as its label.
func (s *testServer) dialFrom(ip string) net.Conn {
	near, far := net.Pipe()
	s.t.Cleanup(func() { near.Close() })
	s.pipes.Offer(labelled{far, &net.TCPAddr{IP: netip.MustParseAddr(ip).AsSlice()}})
	return near
}

// clientFrom connects an honest client from that address.
func (s *testServer) clientFrom(ip string, protocol *message.Protocol) (*Client, error) {
	c := NewClient(protocol)
	s.t.Cleanup(func() { c.Close() })
	return c, c.Connect(s.t.Context(), s.dialFrom(ip))
}

// sendAndIgnore connects a player who sends wire, and drops all that it is sent.
func (s *testServer) sendAndIgnore(ip string, wire []byte) net.Conn {
	conn := s.dialFrom(ip)
	go io.Copy(io.Discard, conn)
	go conn.Write(wire)
	return conn
}

// admitCrowds lets more players join and leave than s.joins and s.leaves hold.
func (s *testServer) admitCrowds() {
	s.join = func(c *Conn) (*Conn, error) { return c, nil }
	s.leave = nil
}

// helloAndCalls returns a Hello, and then n calls of Echo.
func helloAndCalls(n int) []byte {
	wire := wireOf(v1Hello)
	for id := range uint32(n) {
		wire = append(wire, wireOf(control.Message{Flag: control.Call, ID: id, Route: v1.Echo{}.WireRoute(), Content: []byte{0}})...)
	}
	return wire
}

// readSlowly passes on what is read at about a megabyte a second.
type readSlowly struct{ net.Conn }

func (r readSlowly) Read(p []byte) (int, error) {
	n, err := r.Conn.Read(p[:min(len(p), 10_000)])
	time.Sleep(time.Duration(n) * time.Microsecond)
	return n, err
}

// balloon stands for a message that inflates. It has the route of Score. Its first four
// bytes say how much memory it takes, and it takes that a little at a time, as a list of
// pointers does, so that a refused one has cost all that it was allowed.
type balloon struct {
	v1.Score
	memory int64
}

// inflated counts the memory that decoding balloons has taken.
var inflated atomic.Int64

func (b balloon) WireDecode(content []byte) (balloon, error) {
	b, _, err := b.WireDecodeWithin(content, budget.Total(int64(len(content))))
	return b, err
}

func (balloon) WireDecodeWithin(content []byte, maxMemory int64) (balloon, int64, error) {
	memory := int64(binary.LittleEndian.Uint32(content))
	inflated.Add(min(memory, maxMemory))
	if memory > maxMemory {
		return balloon{}, maxMemory, &message.Error{Subject: "balloon", Err: message.ErrTooLarge}
	}
	return balloon{memory: memory}, memory, nil
}

// balloons returns n messages of that size, which each take that much memory.
func balloons(n, size, memory int) []byte {
	content := binary.LittleEndian.AppendUint32(nil, uint32(memory))
	content = append(content, make([]byte, size-4)...)
	route := balloon{}.WireRoute()
	wire, _ := message.Message{Class: route.Class, Flag: route.Flag, Content: content}.AppendBinary(nil)
	return slices.Repeat(wire, n)
}
