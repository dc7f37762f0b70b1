package worlds

import (
	"math"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

func TestCameAndWentAtEveryDepth(t *testing.T) {
	source, replica := snapshot.NewSource[Nested](), snapshot.NewReplica[Nested]()
	var viewer snapshot.Viewer // it never acknowledges, so the baseline has no say in this
	step := func(teams []Team, came, went []snapshot.Entity) {
		t.Helper()
		wiretest.NoError(t, source.Publish(&Nested{Teams: teams}))
		data := source.Append(nil, &viewer)
		_, err := replica.Apply(data, new(Nested))
		wiretest.NoError(t, err)
		_, err = replica.Apply(data, new(Nested))
		wiretest.ErrorIs(t, err, snapshot.ErrStale)
		wiretest.Equal(t, came, slices.Collect(replica.Came()))
		wiretest.Equal(t, went, slices.Collect(replica.Went()))
	}
	wiretest.Equal(t, nil, slices.Collect(replica.Came()))
	team := func(key int64) snapshot.Entity { return snapshot.Entity{List: "Nested.Teams", Key: key} }
	player := func(team int64) snapshot.Entity {
		return snapshot.Entity{List: "Nested.Teams[].Players", Key: -3, Within: []int64{team}}
	}
	item := snapshot.Entity{List: "Nested.Teams[].Players[].Items", Key: 65535, Within: []int64{5, -3}}

	step([]Team{{ID: 5}, {ID: -1 << 40, Players: []Player{{ID: -3}}}}, []snapshot.Entity{team(-1 << 40), team(5), player(-1 << 40)}, nil)
	moved := []Team{{ID: 5, Players: []Player{{-3, map[uint16]Item{65535: {}}}}}}
	step(moved, []snapshot.Entity{player(5), item}, []snapshot.Entity{team(-1 << 40), player(-1 << 40)})
	for e := range replica.Came() {
		wiretest.Equal(t, player(5), e)
		break
	}
	step(moved, nil, nil)
}

func TestLargeKeysCome(t *testing.T) {
	replica := snapshot.NewReplica[Keys]()
	_, err := replica.Apply(fullSnapshot(t, &Keys{Unsigned: []Keyed[uint64]{{ID: math.MaxUint64}}, Pointers: []*Keyed[uint32]{{ID: math.MaxUint32}}}), new(Keys))
	wiretest.NoError(t, err)
	wiretest.Equal(t, []snapshot.Entity{{List: "Keys.Unsigned", Key: -1}, {List: "Keys.Pointers", Key: math.MaxUint32}}, slices.Collect(replica.Came()))
}
