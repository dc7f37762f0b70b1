// Lobby is a room-matching server and its client, built on stream.Conn,
// message.Mux and generated messages. The folder csharp has a C# client.
//
//	go run ./examples/lobby serve
//	LOBBY_PASSWORD=sesame go run ./examples/lobby -size 2 open "Best of three"
//	go run ./examples/lobby list
//	LOBBY_PASSWORD=sesame go run ./examples/lobby enter 1
//
// The password travels to the server as it is. Beyond a trusted network, use
// tls.Listen and tls.Dial, and limit how often a player may guess.
package main

import (
	"context"
	"encoding"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
)

const usage = "usage: lobby [-addr HOST:PORT] serve | list | [-size N] [-rule N] open TITLE | enter ROOM"

func main() {
	// The environment, unlike the arguments, is hidden from other users.
	if err := run(os.Args[1:], os.Getenv("LOBBY_PASSWORD"), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "lobby:", err)
		os.Exit(1)
	}
}

func run(args []string, secret string, out io.Writer) error {
	flags := flag.NewFlagSet("lobby", flag.ExitOnError)
	address := flags.String("addr", "127.0.0.1:7100", "the server's `address`")
	size := flags.Uint("size", 2, "the number of seats in a new room")
	rule := flags.Uint("rule", 0, "the rule of a new room, from 0 to 255")
	flags.Parse(args)

	var password Password
	switch command, operands := flags.Arg(0), flags.NArg()-1; {
	case copy(password[:], secret) < len(secret):
		return fmt.Errorf("LOBBY_PASSWORD is over %d bytes long", len(password))
	case *size > maxSeats || *rule > 255:
		return fmt.Errorf("-size is at most %d, and -rule at most 255", maxSeats)
	case command == "serve" && operands == 0:
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		fmt.Fprintln(out, "listening on", listener.Addr())
		return newServer().serve(ctx, listener)
	case command == "list" && operands == 0:
		return play(*address, flagList, ListRooms{}, out)
	case command == "open" && operands == 1:
		return play(*address, flagOpen, OpenRoom{flags.Arg(1), uint8(*size), password, uint8(*rule)}, out)
	case command == "enter" && operands == 1:
		if id, err := strconv.ParseUint(flags.Arg(1), 10, 64); err == nil {
			return play(*address, flagEnter, EnterRoom{id, password}, out)
		}
	}
	return errors.New(usage)
}

// play makes one request, and prints notices up to the list or the match.
func play(address string, flag uint8, request encoding.BinaryMarshaler, out io.Writer) error {
	c, err := dial(address)
	if err != nil {
		return err
	}
	defer c.Close()
	if result, err := c.call(flag, request); err != nil {
		return err
	} else if result != OK {
		return fmt.Errorf("refused: %v", result)
	}
	for {
		m, err := c.notice()
		if err == nil {
			err = show(out, m)
		}
		if err != nil || m.Flag == flagMatched || m.Flag == flagRoomList {
			return err
		}
	}
}
