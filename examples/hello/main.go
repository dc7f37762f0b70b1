// Hello is the game of docs/guide.md: heroes log in and walk about. It is the least that
// serves a Unity client (unity/Game.cs), a browser (web/main.ts) and a Go one (main_test.go).
// "go generate" writes the code that the first two import.
package main

import (
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	tcp, err := net.Listen("tcp", "localhost:7000")
	if err != nil {
		log.Fatal(err)
	}
	browsers := ws.NewListener("localhost:*") // other origins that may connect
	http.Handle("/play", browsers)
	go func() { log.Fatal(http.ListenAndServe("localhost:8000", nil)) }()
	log.Print(play(ctx, tcp, browsers))
}

type player struct {
	*peer.Conn
	hero Hero
}

func play(ctx context.Context, listeners ...net.Listener) error {
	players, lastID := map[*player]bool{}, uint32(0)
	join := func(c *peer.Conn) (*player, error) {
		lastID++
		return &player{c, Hero{ID: lastID}}, nil
	}
	leave := func(p *player, _ error) { delete(players, p) }

	server := peer.NewServer(Protocol, join, leave)
	peer.HandleCall(server, func(p *player, login Login) (Welcome, error) {
		if login.Name == "" {
			return Welcome{}, peer.Refusal("choose a name")
		}
		p.hero.Name, players[p] = login.Name, true
		return Welcome{ID: p.hero.ID}, nil
	})
	peer.Handle(server, func(p *player, move Move) error {
		p.hero.X = min(max(p.hero.X+float32(move.DX), 0), 1000)
		p.hero.Y = min(max(p.hero.Y+float32(move.DY), 0), 1000)
		return nil
	})

	loop := server.Start(ctx, listeners...)
	defer loop.Close()
	source := snapshot.NewSource[World]()
	for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
		if err := loop.Drain(); err != nil { // runs the handlers
			return err
		}
		var world World
		for p := range players {
			world.Heroes = append(world.Heroes, p.hero)
		}
		if err := peer.BroadcastSnapshot(source, server.Conns(), &world); err != nil {
			log.Print(err) // a bad value, such as NaN
		}
	}
}
