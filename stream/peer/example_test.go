package peer_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
	game "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// Player is the game's own value for each connection.
type Player struct {
	*peer.Conn
	points int32
}

func listenAndDial() (net.Listener, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	return listener, conn
}

func Example() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	join := func(c *peer.Conn) (*Player, error) { return &Player{Conn: c}, nil }
	server := peer.NewServer(game.Protocol, join, nil)
	peer.Handle(server, func(p *Player, note game.Note) error {
		return peer.Broadcast(server.Conns(), note)
	})
	peer.HandleCall(server, func(p *Player, echo game.Echo) (game.Echoed, error) {
		if echo.Text == "" {
			return game.Echoed{}, peer.Refusal("say something")
		}
		return game.Echoed{Text: "you said " + echo.Text}, nil
	})
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	peer.On(client, func(note game.Note) { fmt.Println("note:", note.Text) })
	if err := client.Connect(ctx, conn); err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	peer.Send(client, game.Note{Text: "hello"})
	echoed, err := peer.Call(ctx, client, game.Echo{Text: "anyone?"})

	fmt.Println(echoed.Text, err)
	_, err = peer.Call(ctx, client, game.Echo{})
	fmt.Println(err)
	stop()
	fmt.Println(client.Wait())
	// Output:
	// note: hello
	// you said anyone? <nil>
	// peer: refused: "say something"
	// peer: stream: the server is shutting down
}

// The game loop runs every handler, so the players need no lock.
func ExampleServer_Start() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		client := peer.NewClient(game.Protocol)
		if err := client.Connect(ctx, conn); err != nil {
			log.Fatal(err)
		}
		peer.Send(client, game.Score{Points: 7})
		peer.Send(client, game.Score{Points: 9000})
		var remote *peer.RemoteError
		if errors.As(client.Wait(), &remote) {
			fmt.Println("the player sees:", remote.Text)
		}
	}()

	var departed *Player
	join := func(c *peer.Conn) (*Player, error) { return &Player{Conn: c}, nil }
	server := peer.NewServer(game.Protocol, join, func(p *Player, _ error) { departed = p })
	peer.Handle(server, func(p *Player, score game.Score) error {
		if score.Points > 100 {
			return peer.Refusal("no cheating")
		}
		p.points += score.Points
		return nil
	})

	loop := server.Start(ctx, listener)
	defer loop.Close()
	for range time.Tick(20 * time.Millisecond) {
		if err := loop.Drain(); err != nil {
			break // the server has stopped, and everyone has left
		}
		// Step the world, and send what has changed.
	}

	fmt.Println("points:", departed.points)
	// Output:
	// the player sees: no cheating
	// points: 7
}

// Slow work goes on a goroutine, so that the next message need not wait for it.
func ExampleHandleCallLater() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	peer.HandleCallLater(server, func(_ *peer.Conn, echo game.Echo, reply *peer.Reply[game.Echoed]) {
		go func() {
			select {
			case <-time.After(10 * time.Millisecond): // a database, say
				reply.Send(game.Echoed{Text: "found " + echo.Text})
			case <-reply.Context().Done():
				reply.Fail(reply.Context().Err())
			}
		}()
	})
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	if err := client.Connect(ctx, conn); err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println(peer.Call(ctx, client, game.Echo{Text: "ada"}))
	// Output: {found ada} <nil>
}
