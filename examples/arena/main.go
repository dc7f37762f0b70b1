// Arena is a small multiplayer game for browsers: each visitor steers a player among a
// few hundred bots, and chats. Run it, and open its address in two windows:
//
//	go run ./examples/arena
//
// protocol.go declares the messages, arena.go and chat.go handle them, and web/main.ts is
// the other end. The page's script is committed as a bundle, so running it needs only Go.
// After you change protocol.go or web/, rebuild in this folder:
//
//	go generate
//	npx esbuild web/main.ts --bundle --minify --outfile=static/arena.min.js
//
// Within gamewire's repository, "bash .ci/arena build" does both with the locked esbuild.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

//go:embed static
var static embed.FS

var (
	address      = flag.String("addr", "127.0.0.1:7200", "the `address` to serve the page at")
	maxPlayers   = flag.Int("players", 100, "how many players the arena holds")
	resumeWindow = flag.Duration("resume", time.Minute, "how long a player who is cut off may take to come back")
)

func main() {
	flag.Parse()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("open http://%v/\n", listener.Addr())
	if err := serve(ctx, listener); err != nil {
		log.Fatal(err)
	}
}

// serve serves the page, and the game at /play, until ctx ends.
func serve(ctx context.Context, listener net.Listener) error {
	page, err := fs.Sub(static, "static")
	if err != nil {
		return err
	}
	browsers := ws.NewListener() // refuses the pages of other sites
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /play", browsers)
	site := ws.NewHTTPServer("", routes)
	defer site.Close()
	// The goodbyes take a moment. A page that found the site up then would reload, and find it gone.
	context.AfterFunc(ctx, func() { site.Close() })
	go site.Serve(listener)

	return play(ctx, newArena(), browsers)
}

// play runs the game for the listener's players until ctx ends.
func play(ctx context.Context, arena *arena, listener net.Listener) error {
	server := peer.NewServer(Protocol, arena.join, arena.leave)
	server.PingInterval = time.Second // keeps the page's round-trip time fresh
	server.ResumeWindow = *resumeWindow
	peer.Handle(server, arena.steer)
	peer.Handle(server, arena.notePresence)
	peer.HandleCall(server, arena.say)

	loop := server.Start(ctx, listener)
	defer loop.Close()
	ticks := time.Tick(tickLength)
	failing := false
	for {
		<-ticks
		// Drain runs the handlers on this goroutine, so the arena needs no lock.
		if err := loop.Drain(); errors.Is(err, stream.ErrShutdown) {
			return nil
		} else if err != nil {
			return err
		}
		// One bad value, such as NaN, must not end everyone's game. It may stay in the
		// world for many ticks, so only the first of them is logged.
		err := arena.tick()
		if err != nil && !failing {
			log.Print("cannot send the world: ", err)
		}
		failing = err != nil
	}
}
