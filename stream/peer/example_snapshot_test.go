package peer_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"time"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
	game "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func ExampleBroadcastSnapshot() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*Player, error) { return &Player{Conn: c}, nil }, nil)
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	peer.OnSnapshot(client, func(board *game.Board, came, went iter.Seq[snapshot.Entity]) {
		for piece := range came {
			fmt.Println("new piece", piece.Key, "of", len(board.Pieces))
		}
		stop()
	})
	if err := client.Connect(ctx, conn); err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	board := game.Board{Pieces: []game.Piece{{ID: 7}}}
	source := snapshot.NewSource[game.Board]()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		board.Tick++
		if err := peer.BroadcastSnapshot(source, server.Conns(), &board); err != nil {
			log.Fatal(err)
		}
	}
	// Output: new piece 7 of 1
}

func ExampleBroadcastViews() {
	var players []*Player // kept by join and leave
	var board game.Board
	canSee := func(p *Player, piece game.Piece) bool { return piece.X < p.points }

	var view game.Board
	err := peer.BroadcastViews(players, func(p *Player) *game.Board {
		view.Tick, view.Pieces = board.Tick, view.Pieces[:0]
		for _, piece := range board.Pieces {
			if canSee(p, piece) {
				view.Pieces = append(view.Pieces, piece)
			}
		}
		return &view
	})
	fmt.Println(err)
	// Output: <nil>
}

// A snapshot says which input it includes, so the client knows which ones to replay on it.
func ExampleConn_SetLastInput() {
	listener, conn := listenAndDial()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server := peer.NewServer(game.Protocol, func(c *peer.Conn) (*Player, error) { return &Player{Conn: c}, nil }, nil)
	board, source := game.Board{Pieces: []game.Piece{{ID: 7}}}, snapshot.NewSource[game.Board]()
	peer.Handle(server, func(p *Player, aim game.Aim) error {
		board.Pieces[0].X++
		p.SetLastInput(aim.N)
		return peer.BroadcastSnapshot(source, server.Conns(), &board) // a game does this once a tick
	})
	go server.Serve(ctx, listener)

	client := peer.NewClient(game.Protocol)
	peer.OnSnapshot(client, func(board *game.Board, _, _ iter.Seq[snapshot.Entity]) {
		fmt.Println("X is", board.Pieces[0].X, "after input", client.LastInput())
		stop()
	})
	if err := client.Connect(ctx, conn); err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	peer.Send(client, game.Aim{N: 41})
	<-ctx.Done()
	// Output: X is 1 after input 41
}
