package peer_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
	game "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// newEchoServer returns a server that answers Echo.
func newEchoServer() *peer.Server[*peer.Conn] {
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	peer.HandleCall(server, func(_ *peer.Conn, echo game.Echo) (game.Echoed, error) { return game.Echoed(echo), nil })
	return server
}

// logIn connects a new client with that token.
func logIn(ctx context.Context, listener *peer.MemoryListener, token string) (*peer.Client, error) {
	conn, err := listener.Dial(ctx)
	if err != nil {
		return nil, err
	}
	client := peer.NewClient(game.Protocol)
	client.Credentials = []byte(token)
	return client, client.Connect(ctx, conn)
}

// join looks the player up away from the game loop, and Enter then puts it into the game.
func ExampleServer_enter() {
	ctx, stop := context.WithCancel(context.Background())
	listener := peer.NewMemoryListener()
	go func() {
		defer stop()
		_, err := logIn(ctx, listener, "a stolen token")
		fmt.Println(err)
		knight, err := logIn(ctx, listener, "the knight's token")
		if err != nil {
			log.Fatal(err)
		}
		knight.Close()
	}()

	join := func(c *peer.Conn) (string, error) {
		time.Sleep(50 * time.Millisecond) // as a database would take
		if string(c.Credentials()) != "the knight's token" {
			return "", peer.Refusal("please log in")
		}
		return "Knight", nil
	}
	var heroes []string // only the game loop uses it
	server := peer.NewServer(game.Protocol, join, nil)
	server.Enter = func(name string) error {
		heroes = append(heroes, name)
		return nil
	}

	loop := server.Start(ctx, listener)
	defer loop.Close()
	for loop.Drain() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	fmt.Println(heroes)
	// Output:
	// peer: kicked: "please log in"
	// [Knight]
}

// Each player may make one call. The second is refused before it is decoded.
func ExampleServer_watch() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server, listener := newEchoServer(), peer.NewMemoryListener()
	server.Watch = func(*peer.Conn) func(peer.Traffic) error {
		calls := 0
		return func(t peer.Traffic) error {
			if t.Kind != "call" {
				return nil
			}
			calls++
			if calls > 1 {
				return peer.Refusal("one " + t.Name + " is enough")
			}
			return nil
		}
	}
	go server.Serve(ctx, listener)

	client, err := logIn(ctx, listener, "a token")
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println(peer.Call(ctx, client, game.Echo{Text: "hello"}))
	fmt.Println(peer.Call(ctx, client, game.Echo{Text: "hello again"}))
	// Output:
	// {hello} <nil>
	// {} peer: refused: "one Echo is enough"
}

// Before a deploy, the server turns newcomers away and lets its players finish.
func ExampleServer_Retire() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server, listener := newEchoServer(), peer.NewMemoryListener()
	go server.Serve(ctx, listener)
	player, err := logIn(ctx, listener, "a token")
	if err != nil {
		log.Fatal(err)
	}

	notice, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	fmt.Println("with a player:", server.Retire(notice))
	_, err = logIn(ctx, listener, "another token")
	fmt.Println("a newcomer is turned away:", errors.Is(err, stream.ErrShutdown))
	fmt.Println(peer.Call(ctx, player, game.Echo{Text: "still playing"}))

	player.Close()
	fmt.Println("with none:", server.Retire(ctx))
	// Output:
	// with a player: context deadline exceeded
	// a newcomer is turned away: true
	// {still playing} <nil>
	// with none: <nil>
}
