package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	tick = 50 * time.Millisecond
	// movingShare says that one entity in so many moves in each tick.
	movingShare = 10
	roomCount   = 250
)

// game is the server under test. It changes none of the library's settings but ResumeWindow.
type game struct {
	tickStart   atomic.Pointer[time.Time] // nil between ticks
	longestTick atomic.Int64
	peakPlayers atomic.Int64
	ticks, busy atomic.Int64 // the ticks that have ended, and their total time
}

func newServer() *peer.Server[*peer.Conn] {
	var list RoomList
	for id := range uint64(roomCount) {
		list.Rooms = append(list.Rooms, Room{ID: id, Title: fmt.Sprintf("Beginners welcome, room %d", id)})
	}
	server := peer.NewServer(Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	peer.HandleCall(server, func(*peer.Conn, ListRooms) (RoomList, error) { return list, nil })
	peer.HandleCallLater(server, func(_ *peer.Conn, save Save, reply *peer.Reply[Saved]) {
		go func() {
			time.Sleep(time.Duration(save.Millis) * time.Millisecond) // like work that cannot be cancelled
			reply.Send(Saved{})
		}()
	})
	peer.Handle(server, func(*peer.Conn, Inventory) error { return nil })
	return server
}

// play runs the game loop until it fails.
func (g *game) play(c serverConfig, listeners ...net.Listener) error {
	entities := c.Entities
	random := rand.New(rand.NewPCG(1, 2))
	var world World
	for id := range uint32(entities) {
		world.Entities = append(world.Entities, Entity{ID: id, Name: fmt.Sprint("goblin ", id), X: 1000 * random.Float32(), Y: 1000 * random.Float32()})
	}

	server := newServer()
	server.ResumeWindow = c.ResumeWindow
	loop := server.Start(context.Background(), listeners...)
	source := snapshot.NewSource[World]()
	for ticks := time.Tick(tick); ; <-ticks {
		start := time.Now()
		g.tickStart.Store(&start)
		if err := loop.Drain(); err != nil {
			return err
		}
		for range 1 + entities/movingShare {
			moving := &world.Entities[random.IntN(entities)]
			moving.X += random.Float32() - 0.5
			moving.Y += random.Float32() - 0.5
		}
		players := server.Conns()
		if err := peer.BroadcastSnapshot(source, players, &world); err != nil {
			return err
		}
		g.peakPlayers.Store(max(g.peakPlayers.Load(), int64(len(players))))
		g.longestTick.Store(int64(g.longestTickSoFar()))
		g.tickStart.Store(nil)
		g.busy.Add(int64(time.Since(start)))
		g.ticks.Add(1)
	}
}

func (g *game) meanTick() time.Duration { return time.Duration(g.busy.Load() / max(g.ticks.Load(), 1)) }

// longestTickSoFar includes the tick that is under way, since a stalled one may never end.
func (g *game) longestTickSoFar() time.Duration {
	longest := time.Duration(g.longestTick.Load())
	if start := g.tickStart.Load(); start != nil {
		return max(longest, time.Since(*start))
	}
	return longest
}

// publicListener makes its connections seem to come from public addresses, in turn.
// The server's limits for each address exempt loopback, and would go untested.
type publicListener struct {
	net.Listener
	addresses int
	accepted  int
}

func (l *publicListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.accepted++
	host := l.accepted % l.addresses
	// Each is in a /64 of its own within 2001:db8::/32, which is reserved for documentation.
	ip := netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 6: byte(host >> 8), 7: byte(host), 15: 1})
	return publicConn{conn.(*net.TCPConn), net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 1))}, nil
}

type publicConn struct {
	*net.TCPConn
	remote net.Addr
}

func (c publicConn) RemoteAddr() net.Addr { return c.remote }
