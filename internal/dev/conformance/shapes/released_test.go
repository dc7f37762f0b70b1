package shapes

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestReleasedBytesDecodeWhole(t *testing.T) {
	eachRow(t, loadVectors(t, "released").Valid, func(t *testing.T, row vector) {
		m, want := row.value(t)
		got := m.New(m.Sample())
		wiretest.NoError(t, got.UnmarshalBinary(row.Wire))
		wiretest.Equal(t, m.Format(want), m.Format(m.ValueOf(got)))
		wiretest.Equal(t, row.Wire, wiretest.Encode(t, got))
	})
}

func TestGrowthAgainstTheReleasedDecoder(t *testing.T) {
	old, grown := modelOf(&released.Realm{}), modelOf(&Realm{})
	wiretest.Properties{
		"the release reads a grown message": func(t *rapid.T) { wiretest.NoError(t, grown.CheckReadBy(old, drawer(t).Value(grown.Type))) },
		"a grown message reads the release": func(t *rapid.T) { wiretest.NoError(t, old.CheckReadBy(grown, drawer(t).Value(old.Type))) },
	}.Check(t)
}

func TestGrowthAtEveryDepth(t *testing.T) {
	title, season := "Dame", uint8(3)
	grown := Realm{
		Tick: 9, Home: Spot{1, 2, -1}, Motto: "onward", Season: &season, Taxes: 12, Event: Truce{Days: 2},
		Towns: []Town{{Name: "Ash", Roads: [][]Spot{{{5, 6, 7}}}, Citizens: []Citizen{
			{ID: 1, Home: Spot{3, 4, 2}, Title: &title},
			{ID: 2, Pet: &Pet{Name: "Rex", Tricks: []Member{{1, 2}}}},
		}}},
	}
	var old released.Realm
	wiretest.NoError(t, old.UnmarshalBinary(wiretest.Encode(t, &grown)))
	wiretest.Equal(t, released.Realm{
		Tick: 9, Home: released.Spot{X: 1, Y: 2}, Motto: "onward", Season: &season,
		Towns: []released.Town{{Name: "Ash", Citizens: []released.Citizen{{ID: 1, Home: released.Spot{X: 3, Y: 4}}, {ID: 2}}}},
	}, old)

	wiretest.NoError(t, grown.UnmarshalBinary(wiretest.Encode(t, &old)))
	wiretest.Equal(t, Realm{
		Tick: 9, Home: Spot{X: 1, Y: 2}, Motto: "onward", Season: &season,
		Towns: []Town{{Name: "Ash", Citizens: []Citizen{{ID: 1, Home: Spot{X: 3, Y: 4}}, {ID: 2}}}},
	}, grown)
}
