package rpg

import (
	"math/rand/v2"
	"time"
)

// RandomInput returns an input in which one player in five attacks.
func RandomInput(r *rand.Rand) Input {
	return Input{Seq: r.Uint32N(1 << 20), Move: randomVec(r, 2), Attack: r.IntN(5) == 0}
}

// RandomSnapshot returns a snapshot of n entities, a third of which have a target.
func RandomSnapshot(r *rand.Rand, n int) Snapshot {
	s := Snapshot{Tick: r.Uint32N(1 << 20), Time: randomTime(r)}
	for range n {
		s.Entities = append(s.Entities, Entity{
			ID: EntityID(r.Uint32N(1 << 20)), Kind: EntityKind(r.IntN(4)), Pos: randomVec(r, 1000), Vel: randomVec(r, 10),
			Yaw: r.Float32() * 360, HP: uint16(r.IntN(1000)), MaxHP: 1000, Anim: Anim(r.IntN(4)),
			Target: sometimes(r, 3, EntityID(r.Uint32N(1<<20))),
		})
	}
	return s
}

// RandomInventory returns an inventory of n items, at most 128, in half of its slots.
func RandomInventory(r *rand.Rand, n int) Inventory {
	inventory := Inventory{Gold: r.IntN(100_000), Slots: map[Slot]Item{}}
	for _, slot := range r.Perm(2 * n)[:n] {
		inventory.Slots[Slot(slot)] = Item{
			ID: r.Uint32N(5000), Count: 1 + r.IntN(99),
			CustomName: sometimes(r, 8, randomName(r)), Durability: sometimes(r, 2, uint16(r.IntN(500))),
			Enchant: sometimes(r, 4, Enchantment{randomName(r), uint8(1 + r.IntN(5))}), ExpiresAt: sometimes(r, 8, randomTime(r)),
			Data: []ItemData{
				Weapon{1 + r.IntN(50), 50 + r.IntN(200), r.Float32() * 3},
				Potion{r.IntN(500), time.Duration(r.IntN(60)) * time.Second},
				Key{EntityID(r.Uint32N(1 << 20))},
				nil,
			}[r.IntN(4)],
		}
	}
	return inventory
}

// sometimes returns a pointer to value once in that many calls, and otherwise nil.
func sometimes[T any](r *rand.Rand, oneIn int, value T) *T {
	if r.IntN(oneIn) == 0 {
		return &value
	}
	return nil
}

func randomVec(r *rand.Rand, size float32) Vec3 {
	return Vec3{(r.Float32() - 0.5) * size, (r.Float32() - 0.5) * size, (r.Float32() - 0.5) * size}
}

// randomTime returns whole milliseconds, which every client can hold.
func randomTime(r *rand.Rand) time.Time { return time.UnixMilli(1.8e12 + r.Int64N(1e10)).UTC() }

func randomName(r *rand.Rand) string {
	name := make([]byte, 4+r.IntN(15))
	for i := range name {
		name[i] = byte('a' + r.IntN(26))
	}
	return string(name)
}
