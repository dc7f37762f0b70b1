package stream_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const classChat, flagSay = 1, 0

type player struct{ conn *stream.Conn }

func routes() *message.Mux[*player] {
	mux := new(message.Mux[*player])
	mux.Handle(classChat, flagSay, func(p *player, m message.Message) error {
		return p.conn.Send(m) // or decode m.Content with a generated UnmarshalBinary
	})
	return mux
}

// serve returns when ctx has ended and every player's queue is delivered.
func serve(ctx context.Context, listener net.Listener, mux *message.Mux[*player]) error {
	return stream.Serve(ctx, listener, stream.Config{}, func(conn *stream.Conn) error {
		p := &player{conn: conn}
		for {
			m, err := conn.ReadMessage()
			if err == nil {
				err = mux.Dispatch(p, m)
			}
			if errors.Is(err, stream.ErrShutdown) { // reads have ended, but sends have not
				return conn.Send(message.Message{Class: classChat, Flag: flagSay, Content: []byte("back soon")})
			}
			if err != nil {
				return err
			}
		}
	})
}

// A server with routing and an orderly shutdown.
func Example_server() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	go serve(ctx, listener, routes())

	socket, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	client := stream.NewConn(socket)
	defer client.Close()
	client.Send(message.Message{Class: classChat, Flag: flagSay, Content: []byte("hello")})
	for m, err := range client.Views() {
		fmt.Printf("%q %v\n", m.Content, err)
		shutDown()
	}
	fmt.Println("the server has closed")
	// Output:
	// "hello" <nil>
	// "back soon" <nil>
	// the server has closed
}
