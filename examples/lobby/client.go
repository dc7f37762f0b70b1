package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

// connect connects client to HOST:PORT, or to a WebSocket's URL.
func connect(ctx context.Context, client *peer.Client, address string) (*peer.Loop, error) {
	var conn net.Conn
	var err error
	if strings.Contains(address, "://") {
		conn, err = ws.Dial(ctx, address)
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}
	return client.Start(ctx, conn)
}

// listRooms prints the rooms that wait for players.
func listRooms(ctx context.Context, address string, out io.Writer) error {
	client := peer.NewClient(Protocol)
	loop, err := connect(ctx, client, address)
	if err != nil {
		return err
	}
	defer loop.Close()
	list, err := peer.Call(ctx, client, ListRooms{})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "rooms: %d\n", len(list.Rooms))
	for _, info := range list.Rooms {
		fmt.Fprintln(out, info)
	}
	return nil
}

// play opens or enters a room, and prints its changes up to the match.
func play[Q peer.Request[Q, Entered]](ctx context.Context, address string, request Q, out io.Writer) error {
	matched := false
	client := peer.NewClient(Protocol)
	peer.On(client, func(info RoomInfo) { fmt.Fprintln(out, info) })
	peer.On(client, func(m Matched) {
		fmt.Fprintln(out, "matched", m.Room)
		matched = true
	})
	loop, err := connect(ctx, client, address)
	if err != nil {
		return err
	}
	defer loop.Close()

	seat, err := peer.Call(ctx, client, request)
	if err != nil {
		return explain(err)
	}
	fmt.Fprintf(out, "entered room %d as player %d\n", seat.RoomID, seat.PlayerID)
	for range time.Tick(20 * time.Millisecond) { // a game would draw a frame here
		err = loop.Drain()
		if matched {
			return nil
		} else if err != nil {
			break
		}
	}
	return err
}

// explain words a refusal for the terminal, with any control characters escaped.
func explain(err error) error {
	var refusal peer.Refusal
	if !errors.As(err, &refusal) {
		return err
	}
	quoted := strconv.Quote(string(refusal))
	return fmt.Errorf("refused: %s", quoted[1:len(quoted)-1])
}

// String quotes the title, which a stranger wrote.
func (r RoomInfo) String() string {
	return fmt.Sprintf("room %d %q, rule %d, %d of %d players: %v", r.ID, r.Title, r.Rule, len(r.Members), r.Size, r.Members)
}
