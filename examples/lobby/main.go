// Lobby is a room-matching server and its client, built on stream/peer and a
// declared protocol. The folders beside it have clients in other languages.
//
//	go run ./examples/lobby serve
//	LOBBY_PASSWORD=sesame go run ./examples/lobby -size 2 open "Best of three"
//	go run ./examples/lobby list
//	LOBBY_PASSWORD=sesame go run ./examples/lobby enter 1
//
// With -ws the server also takes WebSocket players, who share the same rooms:
//
//	go run ./examples/lobby -ws 127.0.0.1:7101 serve
//	go run ./examples/lobby -addr ws://127.0.0.1:7101/ list
//
// The password travels to the server as it is. Beyond a trusted network, use
// tls.Listen and tls.Dial, and limit how often a player may guess.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
)

const usage = "usage: lobby [-addr HOST:PORT] [-ws HOST:PORT] serve | list | [-size N] [-rule N] open TITLE | enter ROOM"

func main() {
	// The environment, unlike the arguments, is hidden from other users.
	if err := run(context.Background(), os.Args[1:], os.Getenv("LOBBY_PASSWORD"), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "lobby:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, secret string, out io.Writer) error {
	flags := flag.NewFlagSet("lobby", flag.ExitOnError)
	address := flags.String("addr", "127.0.0.1:7100", "the server's `address`, or for a client its WebSocket URL")
	webAddress := flags.String("ws", "", "an `address` at which the server also takes WebSockets")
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
		return listenAndServe(ctx, *address, *webAddress, out)
	case command == "list" && operands == 0:
		return listRooms(ctx, *address, out)
	case command == "open" && operands == 1:
		return play(ctx, *address, OpenRoom{flags.Arg(1), uint8(*size), password, uint8(*rule)}, out)
	case command == "enter" && operands == 1:
		if id, err := strconv.ParseUint(flags.Arg(1), 10, 64); err == nil {
			return play(ctx, *address, EnterRoom{id, password}, out)
		}
	}
	return errors.New(usage)
}

// listenAndServe runs the server until it is interrupted.
func listenAndServe(ctx context.Context, address, webAddress string, out io.Writer) error {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer tcp.Close()
	fmt.Fprintln(out, "listening on", tcp.Addr())
	var web net.Listener
	if webAddress != "" {
		web, err = net.Listen("tcp", webAddress)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "listening on ws://%v/\n", web.Addr())
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return serve(ctx, tcp, web)
}
