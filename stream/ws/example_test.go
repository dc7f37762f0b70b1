package ws_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/ws"
)

func echo(conn *stream.Conn) error {
	for {
		m, err := conn.ReadMessage()
		if err == nil {
			err = conn.Send(m)
		}
		if err != nil {
			return err
		}
	}
}

func serveBoth(ctx context.Context, tcp, web net.Listener, handle func(*stream.Conn) error) error {
	browsers := ws.NewListener("https://game.example.com")
	routes := http.NewServeMux()
	routes.Handle("/play", browsers)
	site := ws.NewHTTPServer("", routes)
	defer site.Close()
	go site.Serve(web) // or ServeTLS, for wss

	done := make(chan error)
	go func() { done <- stream.Serve(ctx, browsers, stream.Config{}, handle) }()
	return errors.Join(stream.Serve(ctx, tcp, stream.Config{}, handle), <-done)
}

// One handler serves a TCP player and a WebSocket player.
func Example() {
	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	tcp, web := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	go serveBoth(ctx, tcp, web, echo)

	for _, socket := range []net.Conn{
		must(net.Dial("tcp", tcp.Addr().String())),
		must(ws.Dial(ctx, "ws://"+web.Addr().String()+"/play")),
	} {
		conn := stream.NewConn(socket)
		if err := conn.Send(message.Message{Content: []byte("hello")}); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", must(conn.ReadMessage()).Content)
		conn.Close()
	}
	// Output:
	// hello
	// hello
}

// A game's page and its WebSockets share one port, with TLS.
func ExampleNewHTTPServer() {
	browsers := ws.NewListener()
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServer(http.Dir("public")))
	routes.Handle("GET /play", browsers)
	site := ws.NewHTTPServer(":443", routes)
	go func() { log.Fatal(site.ListenAndServeTLS("cert.pem", "key.pem")) }()

	log.Print(stream.Serve(context.Background(), browsers, stream.Config{}, echo))
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
