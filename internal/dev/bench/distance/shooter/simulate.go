package shooter

import (
	"math"
	"math/rand/v2"
	"slices"
)

// TickRate is how many ticks a second the game has.
const TickRate = 30

const (
	playerCount = 64
	pickupCount = 40
	arenaSize   = 200.0           // metres
	runSpeed    = 6.0 / TickRate  // metres a tick
	bulletSpeed = 25.0 / TickRate // metres a tick
	bulletLife  = 27              // ticks
	reach       = 0.6             // how near a bullet or a pickup must be, in metres
	// fireChance keeps about 264 bullets in the air, given that some hit a player early.
	fireChance  = 0.156
	fightFactor = 2.7
)

// Tick is what the server sends in one tick.
type Tick struct {
	World World
	Kills []Kill
	Chats []Chat
}

// A bot plays as a person at a keyboard does. It holds one of eight directions, or none, for
// about a second. Its body takes a few ticks to follow, and its aim tracks another player.
type bot struct {
	x, y, vx, vy float64
	keyX, keyY   float64
	aim          float64 // radians
	target       int
	hp           int
	score        uint16
}

type arena struct {
	random     *rand.Rand
	now        uint32
	bots       [playerCount]bot
	bullets    []Bullet
	pickups    []Pickup
	lastBullet uint32
	lastPickup uint16
}

// Simulate returns that many ticks of a match that is under way. In the ticks for which isFight
// is true, the players fire 2.7 times as often. The result depends only on the arguments.
func Simulate(ticks int, isFight func(tick int) bool) []Tick {
	a := &arena{random: rand.New(rand.NewPCG(1, 2))}
	for i := range a.bots {
		a.respawn(&a.bots[i])
	}
	for range 20 * TickRate {
		a.step(fireChance)
	}
	all := make([]Tick, ticks)
	for i := range all {
		chance := fireChance
		if isFight(i) {
			chance *= fightFactor
		}
		all[i] = a.step(chance)
	}
	return all
}

func (a *arena) oneIn(n int) bool { return a.random.IntN(n) == 0 }

func (a *arena) anywhere() float64 { return arenaSize * a.random.Float64() }

func (a *arena) respawn(b *bot) {
	*b = bot{x: a.anywhere(), y: a.anywhere(), hp: 100, score: b.score, target: a.random.IntN(playerCount)}
}

func (a *arena) step(chanceToFire float64) Tick {
	a.now++
	var tick Tick
	for id := range a.bots {
		b := &a.bots[id]
		a.move(b)
		if a.random.Float64() < chanceToFire {
			a.lastBullet++
			a.bullets = append(a.bullets, Bullet{a.lastBullet, a.now, float32(b.x), float32(b.y), aimByte(b.aim), uint8(id)})
		}
	}
	tick.Kills = a.flyBullets()
	a.takePickups()
	if a.oneIn(3 * TickRate) {
		lines := []string{"gg", "behind you", "need health at the north gate", "who keeps shooting me from the corner?"}
		tick.Chats = []Chat{{lines[a.random.IntN(len(lines))]}}
	}
	tick.World = World{Tick: a.now, Bullets: slices.Clone(a.bullets), Pickups: slices.Clone(a.pickups)}
	for id, b := range a.bots {
		tick.World.Players = append(tick.World.Players, Player{uint8(id), float32(b.x), float32(b.y), aimByte(b.aim), uint8(b.hp), b.score})
	}
	return tick
}

func aimByte(radians float64) uint8 { return uint8(int(math.Round(radians * 128 / math.Pi))) }

func (a *arena) move(b *bot) {
	if a.oneIn(TickRate) {
		b.keyX = float64(a.random.IntN(3) - 1)
		b.keyY = float64(a.random.IntN(3) - 1)
	}
	speed := runSpeed / max(math.Hypot(b.keyX, b.keyY), 1)
	b.vx += (b.keyX*speed - b.vx) / 3
	b.vy += (b.keyY*speed - b.vy) / 3
	b.x = min(max(b.x+b.vx, 0), arenaSize)
	b.y = min(max(b.y+b.vy, 0), arenaSize)

	if a.oneIn(3 * TickRate) {
		b.target = a.random.IntN(playerCount)
	}
	target := &a.bots[b.target]
	bearing := math.Atan2(target.y-b.y, target.x-b.x)
	b.aim += math.Remainder(bearing-b.aim, 2*math.Pi) / 4
}

// flyBullets removes the bullets that are spent or have hit a player.
func (a *arena) flyBullets() (kills []Kill) {
	flying := a.bullets[:0]
	for _, bullet := range a.bullets {
		age := a.now - bullet.Born
		if age >= bulletLife {
			continue
		}
		sin, cos := math.Sincos(float64(bullet.Aim) * math.Pi / 128)
		flown := bulletSpeed * float64(age)
		victim := a.botAt(float64(bullet.X)+cos*flown, float64(bullet.Y)+sin*flown)
		if victim < 0 || victim == int(bullet.Owner) {
			flying = append(flying, bullet)
			continue
		}
		a.bots[victim].hp -= 20
		if a.bots[victim].hp <= 0 {
			a.bots[bullet.Owner].score++
			a.respawn(&a.bots[victim])
			kills = append(kills, Kill{a.now, bullet.Owner, uint8(victim)})
		}
	}
	a.bullets = flying
	return kills
}

// takePickups heals the players who stand on a pickup, and puts new ones elsewhere.
func (a *arena) takePickups() {
	left := a.pickups[:0]
	for _, p := range a.pickups {
		if taker := a.botAt(float64(p.X), float64(p.Y)); taker >= 0 {
			a.bots[taker].hp = 100
		} else {
			left = append(left, p)
		}
	}
	for len(left) < pickupCount {
		a.lastPickup++
		left = append(left, Pickup{a.lastPickup, float32(a.anywhere()), float32(a.anywhere()), uint8(a.random.IntN(4))})
	}
	a.pickups = left
}

// botAt returns the ID of a player within reach of a point, or -1.
func (a *arena) botAt(x, y float64) int {
	for id := range a.bots {
		dx, dy := a.bots[id].x-x, a.bots[id].y-y
		if dx*dx+dy*dy < reach*reach {
			return id
		}
	}
	return -1
}
