package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
)

var dawn = time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC)

// calm returns a world whose numbers are small and alike, as a game's are.
func calm() *realm.Realm {
	w := &realm.Realm{Now: dawn, Scores: map[int16]int32{-2: 5, 7: -1}, Guilds: map[string]realm.Guild{"owls": {Level: 1, Motto: "who"}}}
	for id := range uint32(3) {
		w.Units = append(w.Units, realm.Unit{ID: id + 1, Name: "scout", Alive: true, Gold: 10, Items: []realm.Item{{Slot: -1, Count: 2}}})
	}
	return w
}

// noisy returns a world of random values, for which the plain message is the shorter form.
func noisy(r *rand.Rand) *realm.Realm {
	word := func() string { return string([]rune{'a' + r.Int32N(26), 'a' + r.Int32N(26), 'é'}) }
	point := func() realm.Point {
		return realm.Point{X: float32(r.IntN(4000)-2000) / 4, Y: float32(r.IntN(4000)) / 4}
	}
	flag := point()
	weather := word()
	author := r.Uint32()
	w := &realm.Realm{
		Tick:    r.Uint32N(1 << 20),
		Now:     dawn.Add(time.Duration(r.Int64N(1<<45)) * time.Microsecond),
		Scores:  map[int16]int32{-int16(r.IntN(30000)) - 1: r.Int32(), int16(r.IntN(30000)): -r.Int32()},
		Guilds:  map[string]realm.Guild{word(): {Level: 3, Motto: word()}, word(): {Level: 200}},
		Log:     []realm.Line{{Data: []byte{0, 255, byte(r.Uint32())}, Author: &author}, {}},
		Flag:    &flag,
		Weather: &weather,
		Season:  uint8(r.Uint32()),
	}
	for i := range w.Heights {
		w.Heights[i] = int8(r.Uint32())
	}
	for i, hand := range []realm.Gear{realm.Sword{Damage: uint16(r.Uint32()), Rune: 9}, realm.Potion{Heals: r.Float64()}, nil} {
		unit := realm.Unit{
			ID:       uint32(i)<<30 + r.Uint32N(1<<29),
			Name:     word(),
			At:       point(),
			Speed:    float32(r.IntN(8000)) / 8,
			Gold:     int64(r.Uint64()),
			Mood:     realm.Mood(i % 2),
			Alive:    i != 1,
			Cooldown: time.Duration(r.IntN(1<<20)) * time.Millisecond,
			Colour:   [3]uint16{uint16(r.Uint32()), uint16(r.Uint32()), uint16(r.Uint32())},
			Hand:     hand,
			Shield:   uint16(r.Uint32()),
		}
		if i != 1 {
			target := r.Uint32()
			unit.Target = &target
			unit.Items = []realm.Item{{Slot: -int8(r.IntN(100)) - 1, Count: uint16(r.Uint32()), Label: word()}, {Slot: int8(r.IntN(100)), Count: 1}}
			unit.Buffs = []realm.Buff{{ID: r.Uint64(), Power: int16(r.Uint32())}}
		}
		w.Units = append(w.Units, unit)
	}
	return w
}

// advance plays one tick. Things move in straight lines, so that a second baseline predicts
// them, and the rest changes in turn, so that most of a state must come from its baseline.
func advance(w *realm.Realm, turn int) {
	w.Tick += 100
	w.Now = w.Now.Add(50 * time.Millisecond)
	w.Heights[65] += 9
	for i := range w.Units {
		w.Units[i].At.X += 40.25
		w.Units[i].Gold -= 1000
		w.Units[i].Shield += 300
	}
	first := &w.Units[0]
	for i := range first.Items {
		first.Items[i].Count += 500
	}
	switch turn % 5 {
	case 0:
		first.Items = append(first.Items, realm.Item{Slot: int8(100 + turn), Count: 7, Label: "rope"})
		w.Scores[int16(turn)] = 12
	case 1:
		first.Hand = realm.Sword{Damage: uint16(turn), Rune: 2}
		w.Guilds["bees"] = realm.Guild{Level: uint8(turn), Motto: "buzz"}
	case 2:
		last := w.Units[len(w.Units)-1]
		w.Units = append(w.Units, realm.Unit{ID: last.ID + 5, Name: "cub", Buffs: []realm.Buff{{ID: 1 << 40, Power: -3}}})
	case 3:
		w.Units = slices.Delete(w.Units, 1, 2)
		w.Flag = nil
		w.Weather = nil
	case 4:
		first.Items = first.Items[1:]
		w.Log = append(w.Log, realm.Line{Data: []byte("hi"), Author: &first.ID})
	}
}
