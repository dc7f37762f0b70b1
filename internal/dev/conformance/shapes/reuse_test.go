package shapes

import (
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	msg "github.com/gamewire/gamewire/message"
)

// This file tests what is particular to Go's values, which the model cannot see.

func TestDecodingReusesSlices(t *testing.T) {
	for _, v := range []model.Codec{
		&Lists{Levels: Levels{1, 2}, Rows: [][]uint32{{1}, {2, 3}}, Path: make([]other.Vec, 9)},
		&Texts{Bytes: []byte("abc")},
		&Scalars{Log: make([]time.Time, 3)},
		&Steps{Path: make([]other.Vec, 3)},
		&Squad{Members: []Member{{1, 2}, {3, 4}}},
		&Army{Reserve: []Member{{1, 2}, {3, 4}}},
	} {
		content := wiretest.Encode(t, v)
		t.Run(modelOf(v).Name, func(t *testing.T) { wiretest.Allocs(t, 0, func() { v.UnmarshalBinary(content) }) })
	}
}

func TestSkippedFields(t *testing.T) {
	v := Lists{Players: []Player{{Seen: 1}}, Owner: Player{Seen: 2}}
	wiretest.NoError(t, v.UnmarshalBinary(wiretest.Encode(t, &v)))
	wiretest.Equal(t, []uint32{0, 2}, []uint32{v.Players[0].Seen, v.Owner.Seen})
}

func TestPointersAndMapsGetNewMemory(t *testing.T) {
	note, name, table, coin, pet := "kept", Name("kept"), map[uint8]bool{1: true}, Coin{1}, Pet{Name: "kept"}
	for _, v := range []model.Codec{
		&Extended{Note: &note}, &Pointers{Name: &name}, &Maps{Flags: table}, &Unions{Item: &coin, Bag: []Item{&coin, &coin}},
		&Realm{Towns: []Town{{Citizens: []Citizen{{Pet: &pet}, {Title: &note}}}}},
	} {
		m := modelOf(v)
		wiretest.NoError(t, v.UnmarshalBinary(bytesOf(t, m, m.Sample())))
	}
	wiretest.Equal(t, []string{"kept", "kept", "kept"}, []string{note, string(name), pet.Name})
	wiretest.Equal(t, map[uint8]bool{1: true}, table)
	wiretest.Equal(t, Coin{1}, coin)
}

func TestEmptyMapsDecodeAsNil(t *testing.T) {
	v := Maps{Flags: map[uint8]bool{1: true}}
	wiretest.NoError(t, v.UnmarshalBinary(wiretest.Encode(t, &Maps{Flags: map[uint8]bool{}})))
	wiretest.Equal(t, true, v.Flags == nil)
}

func TestTimes(t *testing.T) {
	east := time.FixedZone("east", 9*60*60)
	for sent, want := range map[time.Time]time.Time{
		{}: {},
		time.Date(2024, 1, 1, 9, 0, 0, 1999, east):    time.Date(2024, 1, 1, 0, 0, 0, 1000, time.UTC),
		time.Date(1960, 1, 1, 0, 0, 0, 999, time.UTC): time.Date(1960, 1, 1, 0, 0, 0, 0, time.UTC),
	} {
		got := Clock{When: time.Now()}
		wiretest.NoError(t, got.UnmarshalBinary(wiretest.Encode(t, &Clock{When: sent})))
		wiretest.Equal(t, true, got == Clock{When: want})
	}
	// The microseconds of this time wrap around to 1970.
	wiretest.RefusesToEncode(t, &Clock{When: time.Unix(1<<58, 0)}, msg.ErrTooLarge)
}

type stranger struct{ Sword }

func TestVariantsByValueOrPointer(t *testing.T) {
	want := wiretest.Encode(t, &Unions{Item: Sword{Damage: 3}, Loot: Coin{4}, Bag: []Item{&Coin{5}}})
	wiretest.Equal(t, want, wiretest.Encode(t, &Unions{Item: &Sword{Damage: 3}, Loot: &Coin{4}, Bag: []Item{Coin{5}}}))

	// A type that merely embeds a variant has no number, and must not vanish.
	v := &Unions{Bag: []Item{nil, stranger{}}}
	wiretest.RefusesToEncode(t, v, msg.ErrMalformed)
	_, err := v.MarshalBinary()
	wiretest.Equal(t, model.Fault{Cause: "Malformed", Field: "Unions.Bag[1]", Offset: 4}, model.FaultOf(err))
}

func TestANilPointerVariantIsRefused(t *testing.T) {
	wiretest.RefusesToEncode(t, &Unions{Item: (*Scroll)(nil)}, msg.ErrMalformed)
	wiretest.RefusesToEncode(t, &Unions{Loot: (*Coin)(nil)}, msg.ErrMalformed)
}

func TestLongListsOfNames(t *testing.T) {
	var sent Snapshot
	for i := range 300 {
		sent.Entities = append(sent.Entities, Entity{Name: string(wiretest.Noise(uint64(i), i%(20+i/2)))})
	}
	m := modelOf(&sent)
	wiretest.NoError(t, m.CheckEncoding(m.ValueOf(&sent)))
	wiretest.NoError(t, m.CheckDecoding(new(Snapshot), wiretest.Encode(t, &sent)))
}
