package session_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"strings"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

func listen() net.PacketConn {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return conn
}

func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	conn := listen()
	server, err := session.NewServer(conn, session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	go func() {
		for {
			e, err := server.Receive(ctx)
			if err != nil {
				return
			}
			if data, ok := e.Frame.(frame.Data); ok {
				server.Send(e.Player, data) // an echo
			}
		}
	}()

	client, err := session.Join(ctx, listen(), conn.LocalAddr(), "tank", session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	if err := client.Send(frame.Data{Payload: []byte{7, 9}}); err != nil {
		log.Fatal(err)
	}
	e, err := client.Receive(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Self(), "got", e.Frame)
	// Output: player 0 "tank" got data of 2 bytes
}

// A game takes what has arrived once a tick, and never waits for the network.
func ExampleServer_Drain() {
	conn := listen()
	server, err := session.NewServer(conn, session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	go func() {
		client, err := session.Join(context.Background(), listen(), conn.LocalAddr(), "tank", session.Config{})
		if err != nil {
			log.Fatal(err)
		}
		client.Send(frame.Data{Payload: []byte{7, 9}})
		client.Close()
	}()

	for range time.Tick(time.Second / 60) {
		for e, err := range server.Drain() {
			if err != nil {
				return // the server has stopped
			}
			switch e.Kind {
			case session.Joined:
				fmt.Println(e.Player, "joined")
			case session.Received:
				fmt.Println(e.Player, "sent", e.Frame)
			case session.Left:
				fmt.Println(e.Player, e.Reason)
				server.Close()
			}
		}
	}
	// Output:
	// player 0 "tank" joined
	// player 0 "tank" sent data of 2 bytes
	// player 0 "tank" logged out
}

// Hooks decide before anyone else hears of a login or a text.
func ExampleHooks() {
	conn := listen()
	server, err := session.NewServer(conn, session.Config{Hooks: &session.Hooks{
		AllowLogin: func(_ *session.Server, name string, _ net.Addr) bool { return name != "griefer" },
		AllowText: func(s *session.Server, from session.Player, text frame.Text) bool {
			if strings.Contains(text.Body, "://") {
				s.Send(from, frame.Text{From: frame.System, To: from.ID, Body: "no links, please"})
				return false
			}
			return true
		},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err = session.Join(ctx, listen(), conn.LocalAddr(), "griefer", session.Config{})
	fmt.Println(err)

	client, err := session.Join(ctx, listen(), conn.LocalAddr(), "tank", session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	client.Send(frame.Text{From: client.Self().ID, To: frame.Everyone, Body: "see https://example.com"})
	e, err := client.Receive(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Frame)
	// Output:
	// session: the server refused the login
	// text from system to 0: "no links, please"
}
