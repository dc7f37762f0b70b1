package snapshot_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// take applies a snapshot of a feed, and reports whether there was one.
func (p *player) take(t wiretest.TB, data []byte) bool {
	t.Helper()
	if len(data) > 0 {
		_, err := p.replica.Apply(data, &p.battle)
		wiretest.NoError(t, err)
	}
	return len(data) > 0
}

func TestAFeedIsAsSmallAsAViewerWithNoLag(t *testing.T) {
	states := traces.Fight(20, 30)
	want, err := traces.Snapshots(states, 1)
	wiretest.NoError(t, err)
	source := snapshot.NewSource[traces.Battle]()
	var feed snapshot.Feed
	feed.Restart()
	wiretest.Equal(t, 0, len(feed.Append(source.Offer(nil, &feed))))
	for tick := range states {
		wiretest.NoError(t, source.Publish(&states[tick]))
		wiretest.Equal(t, want[tick], feed.Append(source.Offer(nil, &feed)))
		wiretest.Equal(t, 0, len(feed.Append(source.Offer(nil, &feed))))
	}
	feed.Restart()
	wiretest.Equal(t, true, isFull(feed.Append(nil)))
}

func TestAFeedKeepsItsBaselineAndItsOfferForAnyTime(t *testing.T) {
	states := traces.Fight(20, 400)
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	var feed snapshot.Feed
	for tick := range states {
		wiretest.NoError(t, source.Publish(&states[tick]))
		if tick <= 200 {
			wiretest.Equal(t, 0, len(source.Offer(nil, &feed)))
		}
		if tick == 0 {
			p.take(t, feed.Append(nil))
		}
	}
	data := feed.Append(nil)
	wiretest.Equal(t, false, isFull(data))
	p.take(t, data)
	p.holds(t, &states[200])
}

// Each fighter's Name says which of all the entities that ever had its key it is.
func keysAreFollowedThroughStalls(t *rapid.T) {
	sources := []*snapshot.Source[traces.Battle]{snapshot.NewSource[traces.Battle](), snapshot.NewSource[traces.Battle]()}
	var feed snapshot.Feed
	p, room, world, spawned := newPlayer(), 0, map[uint32]string{}, map[uint32]string{}
	take := func(data []byte) {
		if !p.take(t, data) {
			return
		}
		names := map[uint32]string{}
		for _, f := range p.battle.Fighters {
			names[f.ID] = f.Name
		}
		for e := range p.replica.Went() {
			delete(spawned, uint32(e.Key))
		}
		for e := range p.replica.Came() {
			spawned[uint32(e.Key)] = names[uint32(e.Key)]
		}
		wiretest.Equal(t, names, spawned)
	}
	var battle traces.Battle
	for tick := range uint32(rapid.IntRange(1, 100).Draw(t, "ticks")) {
		key := rapid.Uint32Range(0, 3).Draw(t, "key")
		switch {
		case rapid.IntRange(0, 19).Draw(t, "move") == 7:
			room = 1 - room
			for id := range world {
				world[id] = fmt.Sprint(tick)
			}
		case world[key] != "":
			delete(world, key)
		default:
			world[key] = fmt.Sprint(tick)
		}
		battle = traces.Battle{Tick: tick}
		for _, id := range slices.Sorted(maps.Keys(world)) {
			battle.Fighters = append(battle.Fighters, traces.Fighter{ID: id, X: float32(tick), Name: world[id]})
		}
		wiretest.NoError(t, sources[room].Publish(&battle))
		take(sources[room].Offer(nil, &feed))
		if rapid.IntRange(0, 5).Draw(t, "ready") == 3 {
			take(feed.Append(nil))
		}
	}
	take(feed.Append(nil))
	p.holds(t, &battle)
}

func TestKeysAreFollowedThroughStalls(t *testing.T) {
	wiretest.Properties{"keys": keysAreFollowedThroughStalls}.Check(t)
}

func TestAViewerThatMovesSeesOtherEntities(t *testing.T) {
	p := newPlayer()
	for range 2 {
		source := snapshot.NewSource[traces.Battle]()
		wiretest.NoError(t, source.Publish(&traces.Battle{Fighters: []traces.Fighter{{ID: 7}}}))
		p.receive(t, source)
	}
	seven := []snapshot.Entity{{List: "Battle.Fighters", Key: 7}}
	wiretest.Equal(t, seven, slices.Collect(p.replica.Went()))
	wiretest.Equal(t, seven, slices.Collect(p.replica.Came()))
}

func TestFeedsAllocateNothingInSteadyPlay(t *testing.T) {
	states, source, feeds := traces.Fight(50, 12), snapshot.NewSource[traces.Battle](), make([]snapshot.Feed, 3)
	var out []byte
	play := func() {
		for tick := range states {
			wiretest.NoError(t, source.Publish(&states[tick]))
			for i := range feeds {
				out = source.Offer(out[:0], &feeds[i])
				if i > 0 || tick%2 == 0 {
					out = feeds[i].Append(out)
				}
			}
		}
	}
	for range 10 {
		play()
	}
	wiretest.Allocs(t, 0, play)
}

func TestStalledFeedsHoldBoundedMemory(t *testing.T) {
	const size = 8 << 20
	before := wiretest.LiveHeap()
	source, feeds := snapshot.NewSource[traces.Battle](), make([]snapshot.Feed, 30)
	battle := traces.Battle{Fighters: []traces.Fighter{{Name: strings.Repeat("x", size)}}}
	for i := range feeds {
		wiretest.NoError(t, source.Publish(&battle))
		feeds[i].Append(source.Offer(nil, &feeds[i]))
	}
	if held := wiretest.LiveHeap() - before; held > 128<<20+8*size {
		t.Errorf("%d MiB are held", held>>20)
	}
	wiretest.NoError(t, source.Publish(&battle))
	wiretest.Equal(t, true, isFull(feeds[0].Append(source.Offer(nil, &feeds[0]))))
	wiretest.Equal(t, false, isFull(feeds[20].Append(source.Offer(nil, &feeds[20]))))

	// Feeds that are thrown away hold nothing.
	clear(feeds)
	wiretest.NoError(t, source.Publish(&battle))
	if held := wiretest.LiveHeap() - before; held > 10*size {
		t.Errorf("%d MiB are held", held>>20)
	}
	wiretest.NoError(t, source.Publish(&battle))
}
