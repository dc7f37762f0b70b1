package peer_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
	game "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// The socket breaks, and the same player carries on over another.
func Example_resume() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (string, error) {
		if string(c.Credentials()) != "the knight's token" {
			return "", peer.Refusal("please log in")
		}
		fmt.Println("join")
		return "Knight", nil
	}, nil)
	server.ResumeWindow = 30 * time.Second
	peer.HandleCall(server, func(name string, echo game.Echo) (game.Echoed, error) {
		return game.Echoed{Text: name + ": " + echo.Text}, nil
	})
	listener := peer.NewMemoryListener()
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	client.Credentials = []byte("the knight's token")
	client.Redial = listener.Dial
	socket, err := listener.Dial(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if err := client.Connect(ctx, socket); err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	socket.Close()
	fmt.Println(peer.Call(ctx, client, game.Echo{Text: "still here"}))
	// Output:
	// join
	// {Knight: still here} <nil>
}

// One line gives a server datagrams, which a client then uses by itself.
func Example_datagrams() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	var err error
	server.Datagrams, err = net.ListenPacket("udp", "localhost:0")
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	if err := client.Connect(ctx, conn); err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for i := 0; i < 1000 && !client.UsesDatagrams(); i++ {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println(client.UsesDatagrams())
	// Output: true
}
