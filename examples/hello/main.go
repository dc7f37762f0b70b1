// Hello is the game of docs/guide.md: heroes log in and walk about. It is the least that
// serves a Unity client (unity/GameClient.cs), a browser (web/main.ts) and a Go one (main_test.go).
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

	tcp, err := net.Listen("tcp", "localhost:7777")
	if err != nil {
		log.Fatal(err)
	}
	site, browsers := newSite("localhost:8000")
	go func() { log.Fatal(site.ListenAndServe()) }()
	log.Print(play(ctx, tcp, browsers))
}

func newSite(address string) (*http.Server, *ws.Listener) {
	browsers := ws.NewListener("localhost:*", "127.0.0.1:*", "[::1]:*") // other origins that may connect
	routes := http.NewServeMux()
	routes.Handle("/play", browsers)
	return ws.NewHTTPServer(address, routes), browsers
}

type player struct {
	*peer.Conn
	hero Hero
}

func play(ctx context.Context, listeners ...net.Listener) error {
	players := map[*player]bool{} // those who have logged in
	var lastID uint32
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
		p.hero.Name = login.Name
		players[p] = true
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
		var audience []*player
		for p := range players {
			audience = append(audience, p)
			world.Heroes = append(world.Heroes, p.hero)
		}
		if err := peer.BroadcastSnapshot(source, audience, &world); err != nil {
			log.Print(err) // a bad value, such as NaN
		}
	}
}
