//go:build interop

package released

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/newer"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
)

// simulation is a world in which every kind of field changes, and units come and go.
type simulation struct {
	realm.Realm
	random *rand.Rand
	lastID uint32
}

func newSimulation() *simulation {
	s := &simulation{random: rand.New(rand.NewPCG(5, 6))}
	s.Now = time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC)
	s.Scores = map[int16]int32{}
	s.Guilds = map[string]realm.Guild{}
	return s
}

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *simulation) word() string { return fmt.Sprint("é", s.random.IntN(6)) }

func (s *simulation) step() {
	s.Tick++
	s.Now = s.Now.Add(50 * time.Millisecond)
	s.Heights[s.random.IntN(len(s.Heights))]++
	s.Scores[int16(s.random.IntN(9)-4)] += 10
	s.Guilds[s.word()] = realm.Guild{Level: uint8(s.Tick), Motto: s.word()}
	s.Units = slices.DeleteFunc(s.Units, func(realm.Unit) bool { return s.oneIn(30) })
	if s.oneIn(5) {
		delete(s.Scores, int16(s.random.IntN(9)-4))
		delete(s.Guilds, s.word())
		s.Season++
		weather := s.word()
		s.Weather = &weather
		s.Flag = &realm.Point{X: float32(s.Tick) / 4}
		author := s.Tick
		s.Log = append(s.Log, realm.Line{Data: []byte(s.word()), Author: &author})
	}
	if s.oneIn(40) { // a new round, with nothing for a change to build on
		s.Units = nil
		s.Log = nil
		s.Weather = nil
		s.Flag = nil
		for i := range s.Heights {
			s.Heights[i] = int8(s.random.Uint32())
		}
	}
	for i := range s.Units {
		s.move(&s.Units[i])
	}
	for len(s.Units) < 8 {
		s.lastID += 1 + s.random.Uint32N(3)
		s.Units = append(s.Units, realm.Unit{ID: s.lastID, Name: s.word(), Speed: float32(s.random.IntN(40)) / 4, Gold: int64(s.random.Uint64())})
	}
}

func (s *simulation) move(u *realm.Unit) {
	u.At.X += u.Speed
	u.At.Y -= 0.25
	u.Gold += 3
	u.Cooldown += 50 * time.Millisecond
	u.Shield += 100
	switch s.random.IntN(20) {
	case 0:
		u.Hand = realm.Sword{Damage: uint16(s.Tick), Rune: 4}
		u.Mood = realm.Angry
	case 1:
		u.Hand = realm.Potion{Heals: s.random.Float64()}
		u.Alive = !u.Alive
	case 2:
		u.Hand = nil
		u.Target = nil
		u.Items = nil
	case 3:
		target := s.lastID
		u.Target = &target
		u.Colour[1] = uint16(s.random.Uint32())
	case 4, 5:
		u.Items = append(u.Items, realm.Item{Slot: int8(len(u.Items) - 1), Count: uint16(s.Tick), Label: s.word()})
	case 6:
		u.Buffs = append(u.Buffs, realm.Buff{ID: uint64(s.Tick) << 30, Power: -7})
	}
}

// grow fills in what the newer version has added, none of which a released client can see.
func grow(w *newer.Realm) {
	w.Portals = []newer.Cell{{ID: uint16(w.Tick / 10)}}
	for i := range w.Units {
		u := &w.Units[i]
		u.Mana = int32(w.Tick)
		u.Title = "the " + u.Name
		for j := range u.Items {
			u.Items[j].Worn = true
		}
		switch hand := u.Hand.(type) {
		case nil:
			u.Hand = newer.Wand{Charges: uint8(w.Tick / 7)}
		case newer.Sword:
			hand.Edge = uint8(w.Tick / 3)
			u.Hand = hand
		}
	}
	for name, guild := range w.Guilds {
		guild.Rank = 2
		w.Guilds[name] = guild
	}
	for i := range w.Log {
		w.Log[i].Pinned = true
	}
}
