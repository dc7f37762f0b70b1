//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/cpu/game"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

// progress is what a Go server shares with the goroutine that talks to the benchmark.
type progress struct {
	playing atomic.Bool
	inputs  atomic.Int64
}

// serve is the main function of a child that is written in Go.
func serve(server, world string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	var p progress
	switch server {
	case bare:
		go serveBare(listener, &p)
	case onTCP:
		go serveGamewire(listener, features{}, world, &p)
	case onSessions:
		go serveGamewire(listener, features{resumeWindow: 30 * time.Second}, world, &p)
	case onDatagrams:
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			log.Fatal(err)
		}
		go serveGamewire(listener, features{datagrams: socket}, world, &p)
	case onWebSocket:
		browsers := ws.NewListener()
		go ws.NewHTTPServer("", browsers).Serve(listener)
		go serveGamewire(browsers, features{}, world, &p)
	}
	fmt.Println(listener.Addr())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		p.playing.Store(true)
		fmt.Println(p.inputs.Load())
	}
}

type room struct {
	*game.Room
	source  *snapshot.Source[game.World]
	players []*seated
}

type seated struct {
	*peer.Conn
	room *room
	seat int
}

// features are the settings in which a row's server differs from the defaults.
type features struct {
	datagrams    net.PacketConn
	resumeWindow time.Duration
}

// serveGamewire is a server as the guide has it, with default settings and one game loop.
func serveGamewire(listener net.Listener, with features, world string, p *progress) {
	var rooms []*room
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*seated, error) {
		if len(rooms) == 0 || len(rooms[len(rooms)-1].players) == game.PlayersInARoom {
			rooms = append(rooms, &room{Room: game.NewRoom(), source: snapshot.NewSource[game.World]()})
		}
		r := rooms[len(rooms)-1]
		player := &seated{c, r, len(r.players)}
		r.players = append(r.players, player)
		return player, nil
	}, nil)
	server.Datagrams = with.datagrams
	server.ResumeWindow = with.resumeWindow
	peer.Handle(server, func(player *seated, input game.Input) error {
		player.room.Velocities[player.seat] = input
		p.inputs.Add(1)
		return nil
	})

	var view game.World
	see := func(player *seated) *game.World {
		player.room.See(player.seat, &view)
		return &view
	}
	loop := server.Start(context.Background(), listener)
	for range time.Tick(game.Tick) {
		err := loop.Drain()
		for i := 0; i < len(rooms) && err == nil && p.playing.Load(); i++ {
			r := rooms[i]
			r.Step()
			if world == views {
				err = peer.BroadcastViews(r.players, see)
			} else {
				err = peer.BroadcastSnapshot(r.source, r.players, &r.World)
			}
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// serveBare does only what no server can avoid: a read and a write for each player and tick.
// It has no game, and one player who stopped reading would stop it.
func serveBare(listener net.Listener, p *progress) {
	var mu sync.Mutex
	var conns []net.Conn
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				log.Fatal(err)
			}
			mu.Lock()
			conns = append(conns, conn)
			mu.Unlock()
			go countInputs(conn, p)
		}
	}()

	route := new(game.World).WireRoute()
	update, _ := message.Message{Class: route.Class, Flag: route.Flag, Content: make([]byte, 32)}.AppendBinary(nil)
	for range time.Tick(game.Tick) {
		if !p.playing.Load() {
			continue
		}
		mu.Lock()
		for _, conn := range conns {
			conn.Write(update) // a failure shows as ticks that a player did not get
		}
		mu.Unlock()
	}
}

func countInputs(conn net.Conn, p *progress) {
	const inputLen = 2
	buf := make([]byte, 256)
	for {
		n, err := conn.Read(buf)
		if err != nil {
			return
		}
		p.inputs.Add(int64(n / inputLen))
	}
}
