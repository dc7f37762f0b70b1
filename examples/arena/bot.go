package main

import (
	"math"
	"math/rand/v2"
)

const (
	botSpeed  = 3  // units a tick
	fleeRange = 90 // a bot runs from a player who is this near
)

// bot wanders in arcs, bounces off the walls and runs from players.
type bot struct {
	body        Body
	angle, turn float64 // in radians, and radians a tick
}

func newBot(id uint32) bot {
	return bot{
		body:  Body{ID: id, X: width * rand.Float32(), Y: height * rand.Float32()},
		angle: 2 * math.Pi * rand.Float64(),
	}
}

func (b *bot) step(players []Body) {
	if rand.IntN(40) == 0 {
		b.turn = 0.03 * rand.NormFloat64()
	}
	b.angle += b.turn
	speed := float64(botSpeed)
	for _, p := range players {
		dx, dy := float64(b.body.X-p.X), float64(b.body.Y-p.Y)
		if math.Hypot(dx, dy) < fleeRange {
			b.angle, speed = math.Atan2(dy, dx), 3*botSpeed
		}
	}
	b.body.move(speed*math.Cos(b.angle), speed*math.Sin(b.angle))
	if b.body.X == 0 || b.body.X == width {
		b.angle = math.Pi - b.angle
	}
	if b.body.Y == 0 || b.body.Y == height {
		b.angle = -b.angle
	}
}
