package snapshot_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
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
		if p.take(t, data) {
			followKeys(t, p, spawned)
		}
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
		battle = battleOf(tick, world)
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
	wiretest.Properties{"stream": keysAreFollowedThroughStalls, "datagrams": aFeedSurvivesDatagrams}.Check(t)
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

// datagramLink carries a feed's snapshots and acknowledgements, with a delay in ticks.
type datagramLink struct {
	random      *rand.Rand
	loss        float64
	delay, tick int
	stream      []inFlight // in order, though a loss holds it up
	datagrams   []inFlight
	acks        []inFlight
}

type inFlight struct {
	due  int
	data []byte
	seq  uint32
}

func (l *datagramLink) sendReliably(data []byte) {
	due := l.tick + l.delay
	if l.random.Float64() < l.loss {
		due += 3 * l.delay
	}
	if len(data) > 0 {
		l.stream = append(l.stream, inFlight{due: due, data: data})
	}
}

func (l *datagramLink) mayLose(list *[]inFlight, packet inFlight) {
	packet.due = l.tick + l.delay + l.random.IntN(3)
	if l.random.Float64() >= l.loss {
		*list = append(*list, packet)
	}
}

// step delivers what is due. apply returns the sequence number to acknowledge.
func (l *datagramLink) step(feed *snapshot.Feed, apply func([]byte) (uint32, bool)) {
	l.tick++
	arrive := func(packet inFlight) bool {
		if packet.due > l.tick {
			return false
		}
		if packet.data == nil {
			feed.Ack(packet.seq)
		} else if seq, ok := apply(packet.data); ok {
			l.mayLose(&l.acks, inFlight{seq: seq})
		}
		return true
	}
	for len(l.stream) > 0 && arrive(l.stream[0]) {
		l.stream = l.stream[1:]
	}
	l.datagrams = slices.DeleteFunc(l.datagrams, arrive)
	l.acks = slices.DeleteFunc(l.acks, arrive)
}

// No snapshot ever lacks its baseline, no key is taken for another entity, and the last state arrives.
func aFeedSurvivesDatagrams(t *rapid.T) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	link := datagramLink{random: random, loss: rapid.SampledFrom([]float64{0, 0.05, 0.5, 0.95}).Draw(t, "loss"), delay: rapid.IntRange(0, 40).Draw(t, "delay")}
	limit, keys := rapid.SampledFrom([]int{10, 40, 1200}).Draw(t, "limit"), rapid.SampledFrom([]uint32{5, 300}).Draw(t, "keys")
	source, p, world, spawned := snapshot.NewSource[traces.Battle](), newPlayer(), map[uint32]string{}, map[uint32]string{}
	apply := func(data []byte) (uint32, bool) {
		seq, err := p.replica.Apply(data, &p.battle)
		if err == snapshot.ErrStale {
			return 0, false
		}
		wiretest.NoError(t, err)
		followKeys(t, p, spawned)
		return seq, true
	}
	var feed snapshot.Feed
	var battle traces.Battle
	for tick := range uint32(300) {
		if key := random.Uint32N(keys); random.IntN(150) == 0 {
			source = snapshot.NewSource[traces.Battle]()
			clear(world)
		} else if world[key] != "" {
			delete(world, key)
		} else {
			world[key] = fmt.Sprint(tick)
		}
		battle = battleOf(tick, world)
		wiretest.NoError(t, source.Publish(&battle))
		link.sendReliably(source.Offer(nil, &feed))
		if random.IntN(4) > 0 {
			if packet := feed.AppendUnreliable(nil, limit); len(packet) > 0 {
				link.mayLose(&link.datagrams, inFlight{data: packet})
			} else {
				link.sendReliably(feed.Append(nil))
			}
		}
		if random.IntN(20) == 0 {
			link.sendReliably(feed.Append(nil))
		}
		link.step(&feed, apply)
	}
	link.sendReliably(feed.Append(nil))
	for range 200 {
		link.step(&feed, apply)
	}
	p.holds(t, &battle)
}

// A full snapshot of 1,900 bytes can never fit a datagram of 1,200.
func TestAWorldLargerThanADatagramLocksNobodyOut(t *testing.T) {
	states := traces.Fight(130, 200)
	link := datagramLink{random: rand.New(rand.NewPCG(1, 2)), delay: 3}
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	var feed snapshot.Feed
	reliable := 0
	for tick := range states {
		link.loss = 0
		if 50 <= tick && tick < 130 {
			link.loss = 1
		}
		wiretest.NoError(t, source.Publish(&states[tick]))
		link.sendReliably(source.Offer(nil, &feed))
		if packet := feed.AppendUnreliable(nil, 1200); len(packet) > 0 {
			link.mayLose(&link.datagrams, inFlight{data: packet})
		} else {
			packet = feed.Append(nil)
			wiretest.Equal(t, tick == 0, len(packet) > 1200 && isFull(packet))
			link.sendReliably(packet)
			reliable = tick
		}
		link.step(&feed, func(data []byte) (uint32, bool) {
			seq, err := p.replica.Apply(data, &p.battle)
			return seq, err == nil
		})
	}
	if reliable > 150 || p.battle.Tick < states[190].Tick {
		t.Errorf("the last reliable snapshot was at tick %d, and the player is at %d", reliable, p.battle.Tick)
	}
}

// followKeys keeps spawned up to date from what came and went, and checks it against the state.
func followKeys(t wiretest.TB, p *player, spawned map[uint32]string) {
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
	if !maps.Equal(names, spawned) {
		t.Fatalf("the state has %v, but what came and went gives %v", names, spawned)
	}
}

func battleOf(tick uint32, names map[uint32]string) traces.Battle {
	battle := traces.Battle{Tick: tick}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		battle.Fighters = append(battle.Fighters, traces.Fighter{ID: id, X: float32(tick), Name: names[id]})
	}
	return battle
}

// Each receiver stalls in a pattern of its own, and acknowledges as late as it may.
func TestLateAcksCannotAskForAnEncodingEach(t *testing.T) {
	type receiver struct {
		feed    snapshot.Feed
		pending []uint32
	}
	source, receivers := snapshot.NewSource[traces.Crowd](), make([]receiver, 300)
	random := rand.New(rand.NewPCG(1, 2))
	most := 0
	for tick, state := range traces.Walk(3, 600) {
		wiretest.NoError(t, source.Publish(&state))
		for i := range receivers {
			r := &receivers[i]
			source.Offer(nil, &r.feed)
			if tick > 0 && random.IntN(4) < i%4 {
				continue
			}
			data := r.feed.AppendUnreliable(nil, 1000)
			if len(data) == 0 {
				data = r.feed.Append(nil)
			}
			r.pending = append(r.pending, uint32(binary.BigEndian.Uint16(data)))
			if tick == 0 || len(r.pending) > i%50 {
				r.feed.Ack(r.pending[0])
				r.pending = r.pending[1:]
			}
		}
		most = max(most, source.Encodings())
	}
	if most > 70 {
		t.Errorf("one tick was encoded %d times", most)
	}
}
