package main

import (
	"context"
	"net"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
)

// noticeTime is how long players may play on once a deploy has begun.
const noticeTime = 2 * time.Minute

// run is all that makes the game a live one: logins, sessions that resume, and deploys.
// It serves until the deploy context has ended and the players have left.
func run(deploy context.Context, db *accounts, listeners ...net.Listener) error {
	g := newGame()
	join := func(c *peer.Conn) (*player, error) {
		character, err := db.load(c.Context(), c.Credentials()) // slow, but not on the game loop
		return &player{Conn: c, character: character}, err
	}
	leave := func(p *player, _ error) {
		if g.players[p.hero.ID] == p {
			delete(g.players, p.hero.ID)
		}
	}
	server := peer.NewServer(Protocol, join, leave)
	server.Enter = func(p *player) error {
		if earlier := g.players[p.hero.ID]; earlier != nil {
			earlier.Kick("you have logged in elsewhere")
		}
		g.players[p.hero.ID] = p
		return nil
	}
	server.ResumeWindow = 30 * time.Second
	g.handle(server)

	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	context.AfterFunc(deploy, func() {
		defer shutDown()
		peer.Broadcast(server.Conns(), Closing{In: noticeTime})
		notice, cancel := context.WithTimeout(ctx, noticeTime)
		defer cancel()
		server.Retire(notice)
	})

	loop := server.Start(ctx, listeners...)
	defer loop.Close()
	for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
		if err := loop.Drain(); err != nil {
			return err
		}
		g.step(server.Conns())
	}
}
