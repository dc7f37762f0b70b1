package stream_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"sync"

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
func serve(ctx context.Context, listener net.Listener, mux *message.Mux[*player]) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var players sync.WaitGroup
	defer players.Wait()
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		players.Go(func() {
			p := &player{conn: stream.NewConn(socket)}
			defer p.conn.Close()
			defer context.AfterFunc(ctx, func() { p.conn.Close() })()
			for m, err := range p.conn.Views() {
				if err == nil {
					err = mux.Dispatch(p, m)
				}
				if err != nil {
					if !errors.Is(err, net.ErrClosed) {
						log.Print(err)
					}
					return
				}
			}
		})
	}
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
	// the server has closed
}
