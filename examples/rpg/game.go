package main

import (
	"log"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

// player is a connection with its character.
type player struct {
	*peer.Conn
	*character
	walk Walk
}

// game holds the rules. Only the game loop uses it.
type game struct {
	players map[uint32]*player // by hero
	source  *snapshot.Source[World]
}

const potionPrice = 10

func newGame() *game {
	return &game{players: map[uint32]*player{}, source: snapshot.NewSource[World]()}
}

// handle registers the game's handlers.
func (g *game) handle(server *peer.Server[*player]) {
	peer.Handle(server, func(p *player, walk Walk) error {
		p.walk = Walk{DX: min(max(walk.DX, -1), 1), DY: min(max(walk.DY, -1), 1)}
		return nil
	})
	peer.Handle(server, func(p *player, say Say) error {
		return peer.Broadcast(server.Conns(), Say{From: p.hero.Name, Text: say.Text})
	})
	peer.HandleCall(server, func(p *player, _ BuyPotion) (Purse, error) {
		if p.purse.Gold < potionPrice {
			return Purse{}, peer.Refusal("not enough gold")
		}
		p.purse.Gold -= potionPrice
		p.purse.Potions++
		return p.purse, nil
	})
}

// step moves the heroes, and sends the world to the audience.
func (g *game) step(audience []*peer.Conn) {
	var world World
	for _, p := range g.players {
		p.hero.Away = p.Reconnecting()
		if !p.hero.Away {
			p.hero.X += int32(p.walk.DX)
			p.hero.Y += int32(p.walk.DY)
		}
		world.Heroes = append(world.Heroes, p.hero)
	}
	if err := peer.BroadcastSnapshot(g.source, audience, &world); err != nil {
		log.Print(err)
	}
}
