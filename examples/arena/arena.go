package main

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	tickLength    = 50 * time.Millisecond
	width, height = 1800, 1200
	playerSpeed   = 12 // units a tick
	botCount      = 300
)

// A join or a message's handler that returns a Refusal kicks its player, who is shown the text.
const (
	errFull     = peer.Refusal("The arena is full.")
	errBadSteer = peer.Refusal("Your game sent an impossible direction.")
)

// player is the server's value for one visitor. It embeds the Conn, so it can be sent to.
type player struct {
	*peer.Conn
	body    Body
	heading Steer
	tap     Steer // the last heading since the tick, so that one that has ended already is still a step
	asleep  bool  // its page has stopped running

	chatPaidAt time.Time // each line moves this on by chatInterval
}

// isAway reports whether the player is out of the world for now. It keeps its place and its chat.
func (p *player) isAway() bool { return p.asleep || p.Reconnecting() }

// arena is the whole game. Only the game loop's goroutine uses it.
type arena struct {
	players []*player
	lastID  uint32
	bots    []bot
	world   World // refilled every tick
	source  *snapshot.Source[World]
}

func newArena() *arena {
	a := &arena{source: snapshot.NewSource[World]()}
	for id := range uint32(botCount) {
		a.bots = append(a.bots, newBot(id))
	}
	return a
}

func (a *arena) join(conn *peer.Conn) (*player, error) {
	if len(a.players) >= *maxPlayers {
		return nil, errFull
	}
	a.lastID++
	p := &player{Conn: conn, body: Body{ID: a.lastID, X: width / 2, Y: height / 2}}
	// Players start on a ring around the centre, so that they see each other.
	sin, cos := math.Sincos(2 * float64(p.body.ID))
	p.body.move(80*cos, 80*sin)

	// leave is not called for a join that fails, so list the player last.
	if err := peer.Send(p, Joined{ID: p.body.ID, Width: width, Height: height, TickLength: tickLength}); err != nil {
		return nil, err
	}
	a.players = append(a.players, p)
	return p, nil
}

func (a *arena) leave(p *player, _ error) {
	a.players = slices.DeleteFunc(a.players, func(other *player) bool { return other == p })
}

// steer only records the heading. Players move once a tick, however many Steers they send.
func (a *arena) steer(p *player, s Steer) error {
	// A client can send any float. One NaN would spread to the player's position and
	// make the world impossible to send, and a long vector would be a speed cheat.
	length := math.Hypot(float64(s.X), float64(s.Y))
	if math.IsNaN(length) || math.IsInf(length, 0) {
		return errBadSteer
	}
	length = max(length, 1)
	p.heading = Steer{X: float32(float64(s.X) / length), Y: float32(float64(s.Y) / length)}
	if p.heading != (Steer{}) {
		p.tap = p.heading
	}
	return nil
}

func (a *arena) notePresence(p *player, presence Presence) error {
	p.asleep = presence.Away
	return nil
}

// tick moves everything, and sends the new world to all players.
func (a *arena) tick() error {
	world := &a.world
	world.Tick++
	world.Players, world.Bots = world.Players[:0], world.Bots[:0]
	for _, p := range a.players {
		if p.isAway() {
			continue
		}
		move := cmp.Or(p.tap, p.heading)
		p.tap = Steer{}
		p.body.move(playerSpeed*float64(move.X), playerSpeed*float64(move.Y))
		world.Players = append(world.Players, p.body)
	}
	for i := range a.bots {
		a.bots[i].step(world.Players)
		world.Bots = append(world.Bots, a.bots[i].body)
	}
	return peer.BroadcastSnapshot(a.source, a.players, world)
}

// move moves b by that much, but not through the walls.
func (b *Body) move(dx, dy float64) {
	b.X = min(max(b.X+float32(dx), 0), width)
	b.Y = min(max(b.Y+float32(dy), 0), height)
}
