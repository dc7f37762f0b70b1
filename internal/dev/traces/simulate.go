package traces

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// An actor wanders about a field. The traces differ in what they show of it.
type actor struct {
	id                   uint32
	x, y                 float64
	heading, turn, speed float64 // in radians, radians a tick and metres a tick
	rolled               float64 // metres so far
	health, renames      int
	attacking            bool
}

// A field has actors that walk, pause, teleport and die. The dead are replaced in waves.
type field struct {
	random *rand.Rand
	actors []actor
	lastID uint32
	// pausing is the share of the time that an actor stands still.
	pausing float64
}

const (
	fieldSize = 200 // metres
	waveTicks = 40
)

// simulate returns what show makes of each tick of a field with about n actors.
func simulate[T any](n, ticks int, pausing float64, show func(tick int, actors []actor) T) []T {
	f := &field{random: rand.New(rand.NewPCG(uint64(n), 1)), pausing: pausing}
	states := make([]T, ticks)
	for tick := range states {
		for tick%waveTicks == 0 && len(f.actors) < n {
			f.lastID += 1 + f.random.Uint32N(3)
			a := actor{id: f.lastID, heading: f.random.Float64() * 2 * math.Pi, health: 100 + f.random.IntN(400)}
			f.teleport(&a)
			f.choosePace(&a)
			f.actors = append(f.actors, a)
		}
		for i := range f.actors {
			f.move(&f.actors[i])
		}
		f.actors = slices.DeleteFunc(f.actors, func(a actor) bool { return a.health <= 0 })
		states[tick] = show(tick, f.actors)
	}
	return states
}

func (f *field) oneIn(n int) bool { return f.random.IntN(n) == 0 }

func (f *field) teleport(a *actor) {
	a.x, a.y = fieldSize*f.random.Float64(), fieldSize*f.random.Float64()
}

func (f *field) choosePace(a *actor) {
	a.speed, a.turn = 0.05+0.2*f.random.Float64(), 0.04*f.random.NormFloat64()
	if f.random.Float64() < f.pausing {
		a.speed, a.turn = 0, 0
	}
}

func (f *field) move(a *actor) {
	if f.oneIn(40) {
		f.choosePace(a)
	}
	if f.oneIn(1000) {
		f.teleport(a)
	}
	if f.oneIn(25) {
		a.health -= 1 + f.random.IntN(30)
	}
	if f.oneIn(2000) {
		a.renames++
	}
	a.attacking = a.attacking != f.oneIn(30)
	a.heading, a.rolled = a.heading+a.turn, a.rolled+a.speed
	a.x, a.y = a.x+a.speed*math.Cos(a.heading), a.y+a.speed*math.Sin(a.heading)
}

func (a *actor) height() float32 { return float32(math.Sin(a.x/20) + math.Cos(a.y/30)) }

// Walk returns the ticks of about n people who walk over hills.
func Walk(n, ticks int) []Crowd {
	return simulate(n, ticks, 0.1, func(_ int, actors []actor) (c Crowd) {
		for _, a := range actors {
			c.Walkers = append(c.Walkers, Walker{a.id, float32(a.x), a.height(), float32(a.y)})
		}
		return c
	})
}

// Roll returns the ticks of about n balls, most of which lie still.
func Roll(n, ticks int) []Pile {
	return simulate(n, ticks, 0.8, func(_ int, actors []actor) (p Pile) {
		for _, a := range actors {
			sin, cos := math.Sincos(a.rolled / 2)
			tilt := func(share float64) float32 { return float32(sin * share * math.Sqrt2 / 2) }
			p.Bodies = append(p.Bodies, Body{
				a.id, float32(a.x), a.height(), float32(a.y),
				tilt(math.Sin(a.heading)), tilt(1), tilt(math.Cos(a.heading)), float32(cos),
			})
		}
		return p
	})
}

// Fight returns the ticks of about n fighters, who lose health and change their names.
func Fight(n, ticks int) []Battle {
	type version struct {
		id      uint32
		renames int
	}
	names := map[version]string{}
	return simulate(n, ticks, 0.3, func(tick int, actors []actor) Battle {
		b := Battle{Tick: uint32(tick)}
		for _, a := range actors {
			v := version{a.id, a.renames}
			if names[v] == "" {
				names[v] = fmt.Sprint([]string{"goblin", "knight", "dire wolf", "Åsa"}[(int(a.id)+a.renames)%4], " ", a.id)
			}
			heading := uint8(int(a.heading * 128 / math.Pi))
			b.Fighters = append(b.Fighters, Fighter{a.id, float32(a.x), float32(a.y), heading, uint16(a.health), uint8(a.id % 2), a.attacking, names[v]})
		}
		return b
	})
}
