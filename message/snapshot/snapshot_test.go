// The law, the vectors and the fuzz target for Apply need worlds of every shape, and are
// with those in internal/dev/conformance/worlds.
package snapshot_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// A player is both ends of one receiver.
type player struct {
	viewer  snapshot.Viewer
	replica *snapshot.Replica[traces.Battle]
	battle  traces.Battle
}

func newPlayer() *player { return &player{replica: snapshot.NewReplica[traces.Battle]()} }

// receive delivers the newest snapshot at once, and returns it and its number.
func (p *player) receive(t wiretest.TB, source *snapshot.Source[traces.Battle]) ([]byte, uint32) {
	t.Helper()
	data := source.Append(nil, &p.viewer)
	seq, err := p.replica.Apply(data, &p.battle)
	wiretest.NoError(t, err)
	return data, seq
}

func (p *player) holds(t wiretest.TB, want *traces.Battle) {
	t.Helper()
	wanted, wantErr := want.MarshalBinary()
	got, err := p.battle.MarshalBinary()
	if wiretest.NoError(t, errors.Join(wantErr, err)); !slices.Equal(wanted, got) {
		t.Fatalf("got %v, want %v", p.battle, *want)
	}
}

func isFull(data []byte) bool { return data[2]&0x80 != 0 }

// plain returns a snapshot in the form that commit d6cb0cb could send to a viewer with a baseline.
func plain(t wiretest.TB, seq uint32, state *traces.Battle) []byte {
	return append([]byte{0x80 | byte(seq>>8), byte(seq)}, wiretest.Encode(t, state)...)
}

func TestChangesBuildOnAPlainSnapshot(t *testing.T) {
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	for tick, state := range traces.Fight(10, 12) {
		wiretest.NoError(t, source.Publish(&state))
		data := source.Append(nil, &p.viewer)
		if tick%3 == 1 {
			data = plain(t, uint32(tick+1), &state)
			_, err := p.replica.Apply(data[:len(data)-1], &p.battle)
			wiretest.Fails(t, err, message.ErrTruncated)
		}
		seq, err := p.replica.Apply(data, &p.battle)
		wiretest.NoError(t, err)
		p.viewer.Ack(seq)
		p.holds(t, &state)
	}
}

// The link reorders freely within its delay, and the sequence number wraps during the game.
func TestLossyLinkAcrossAWrap(t *testing.T) {
	states := traces.Fight(5, 110)
	wiretest.Properties{"law": func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		first := rapid.SampledFrom([]uint32{0, 1 << 15, 1 << 16, 1 << 31}).Draw(t, "wrap") - rapid.Uint32Range(0, 100).Draw(t, "before")
		delay, loss := rapid.IntRange(1, 50).Draw(t, "delay"), rapid.Float64Range(0, 0.7).Draw(t, "loss")
		source, p := snapshot.NewSource[traces.Battle](), newPlayer()
		source.StartAt(first)

		due, newest := make([][]func(), len(states)+2*delay+1), -1
		post := func(now int, arrive func(now int)) {
			for copies := 1 + random.IntN(8)/7; copies > 0 && random.Float64() >= loss; copies-- {
				if at := now + 1 + random.IntN(delay); at < len(due) {
					due[at] = append(due[at], func() { arrive(at) })
				}
			}
		}
		for tick := range due {
			for _, arrive := range due[tick] {
				arrive()
			}
			if tick >= len(states) {
				continue
			}
			wiretest.NoError(t, source.Publish(&states[tick]))
			data := source.Append(nil, &p.viewer)
			post(tick, func(now int) {
				seq, err := p.replica.Apply(data, &p.battle)
				if tick <= newest {
					wiretest.ErrorIs(t, err, snapshot.ErrStale)
				} else {
					wiretest.NoError(t, err)
					wiretest.Equal(t, first+uint32(tick), seq)
					newest = tick
					post(now, func(int) { p.viewer.Ack(seq) })
				}
				p.holds(t, &states[newest])
			})
		}
	}}.Check(t)
}

func TestWhoGetsAFullSnapshot(t *testing.T) {
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	wiretest.Equal(t, []byte("kept"), source.Append([]byte("kept"), &p.viewer))
	after := func(ticks int, wantFull bool) {
		t.Helper()
		for range ticks {
			wiretest.NoError(t, source.Publish(&traces.Battle{}))
		}
		data, seq := p.receive(t, source)
		wiretest.Equal(t, wantFull, isFull(data))
		p.viewer.Ack(seq)
	}
	after(1, true)
	after(63, false)
	after(64, true)
	after(1<<16+1<<14, true) // which the low bits of the number alone would put in the past
	after(1, false)
	p.viewer = snapshot.Viewer{}
	after(1, true)
	source = snapshot.NewSource[traces.Battle]()
	after(1, true)
	after(1, false)
}

// The low bits of a very late snapshot's number can put it ahead of the newest.
func TestVeryLateSnapshotsAreDropped(t *testing.T) {
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	var late [][]byte
	for tick := range uint32(32_000) {
		state := traces.Battle{Tick: tick}
		wiretest.NoError(t, source.Publish(&state))
		data, seq := p.receive(t, source)
		p.viewer.Ack(seq)
		if tick < 3 {
			late = append(late, data, plain(t, seq, &state))
		}
		for _, data := range late {
			if _, err := p.replica.Apply(data, &p.battle); err != snapshot.ErrStale && err != snapshot.ErrNoBaseline {
				t.Fatalf("%x at tick %d: %v", data, tick, err)
			}
		}
	}
}

func TestAcksOfWhatWasNotSentAreIgnored(t *testing.T) {
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	for tick := range uint32(10) {
		wiretest.NoError(t, source.Publish(&traces.Battle{Tick: tick}))
		if tick%2 == 1 {
			data, seq := p.receive(t, source)
			wiretest.Equal(t, true, isFull(data))
			for _, other := range []uint32{seq - 1, seq + 1, seq + 2, seq - 64, seq + 1<<16, math.MaxUint32} {
				p.viewer.Ack(other)
			}
		}
	}
}

func TestFalseAckHarmsOnlyItsSender(t *testing.T) {
	source, honest, liar := snapshot.NewSource[traces.Battle](), newPlayer(), newPlayer()
	states, failures := traces.Fight(10, 70), 0
	for tick := range states {
		wiretest.NoError(t, source.Publish(&states[tick]))
		data := source.Append(nil, &liar.viewer)
		if tick == 0 {
			liar.viewer.Ack(1)
		} else if _, err := liar.replica.Apply(data, &liar.battle); errors.Is(err, snapshot.ErrNoBaseline) {
			failures++
		}
		_, seq := honest.receive(t, source)
		honest.viewer.Ack(seq)
		honest.holds(t, &states[tick])
	}
	wiretest.Equal(t, 63, failures)
	liar.holds(t, &states[69])
}

func TestViewersShareEncodings(t *testing.T) {
	source, viewers := snapshot.NewSource[traces.Battle](), make([]snapshot.Viewer, 90)
	elsewhere := snapshot.NewSource[traces.Battle]()
	elsewhere.StartAt(500)
	wiretest.NoError(t, elsewhere.Publish(&traces.Battle{}))
	elsewhere.Append(nil, &viewers[0]) // so that its numbers differ from the others'
	for tick, state := range traces.Fight(10, 10) {
		wiretest.NoError(t, source.Publish(&state))
		for i := range viewers {
			source.Append(nil, &viewers[i])
			viewers[i].Ack(uint32(tick + 1 - i%3))
		}
		viewers[0].Ack(uint32(tick + 501 + 1<<20)) // a move to another source makes the numbers jump
	}
	wiretest.Equal(t, 3, source.Encodings())
}

// Each viewer acknowledges just two states, so that no two have the same baselines.
func TestChosenAcksCannotMultiplyEncodings(t *testing.T) {
	const ticks = 64
	source, states := snapshot.NewSource[traces.Battle](), traces.Fight(5, ticks)
	var players []*player
	for range 256 {
		players = append(players, newPlayer())
	}
	for tick := range states {
		wiretest.NoError(t, source.Publish(&states[tick]))
		for i, p := range players {
			p.receive(t, source)
			p.holds(t, &states[tick])
			if age, gap := 1+uint32(i%16), 1+uint32(i/16); tick == ticks-2 {
				p.viewer.Ack(ticks - age)
				p.viewer.Ack(ticks - age - gap)
			}
		}
	}
	wiretest.Equal(t, 16+16, source.Encodings()) // the first ones, and one more for each age
}

func TestOrderOfEntitiesDoesNotMatter(t *testing.T) {
	states := traces.Fight(700, 5)
	want, err := traces.Snapshots(states, 1)
	wiretest.NoError(t, err)
	for _, state := range states {
		slices.SortFunc(state.Fighters, func(a, b traces.Fighter) int { return int(a.X - b.X) })
	}
	got, err := traces.Snapshots(states, 1)
	wiretest.NoError(t, err)
	wiretest.Equal(t, want, got)
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	for name, count := range map[string]int{"one viewer": 1, "many": 5} {
		t.Run(name, func(t *testing.T) {
			states, source, viewers := traces.Fight(50, 13), snapshot.NewSource[traces.Battle](), make([]snapshot.Viewer, count)
			slices.Reverse(states[3].Fighters)
			var out []byte
			var seq uint32
			play := func() {
				for i := range states {
					wiretest.NoError(t, source.Publish(&states[i]))
					seq++
					for i := range viewers {
						out = source.Append(out[:0], &viewers[i])
						viewers[i].Ack(seq - uint32(i))
					}
				}
			}
			for range 70 {
				play()
			}
			wiretest.Allocs(t, 0, play)
		})
	}
}

func TestApplyAllocatesNothingForNumbers(t *testing.T) {
	source, replica := snapshot.NewSource[traces.Crowd](), snapshot.NewReplica[traces.Crowd]()
	states, tick := traces.Walk(50, 20), 0
	var viewer snapshot.Viewer
	var crowd traces.Crowd
	var out []byte
	play := func() {
		tick++
		wiretest.NoError(t, source.Publish(&states[tick%len(states)]))
		out = source.Append(out[:0], &viewer)
		seq, err := replica.Apply(out, &crowd)
		wiretest.NoError(t, err)
		viewer.Ack(seq)
	}
	for range 400 {
		play()
	}
	wiretest.Allocs(t, 0, func() {
		for range states {
			play()
		}
	})
}

func TestHistoryIsBounded(t *testing.T) {
	for name, c := range map[string]struct{ nameSize, ticks, viewers, limit int }{
		"by count":                  {20_000, 150, 2, 2 * 66 * 26_000},
		"by an only viewer's needs": {20_000, 150, 1, (66 + 10) * 26_000},
	} {
		t.Run(name, func(t *testing.T) {
			before := wiretest.LiveHeap()
			source, p := snapshot.NewSource[traces.Battle](), newPlayer()
			for tick := range c.ticks {
				name := strings.Repeat(string(rune('a'+tick%26)), c.nameSize)
				wiretest.NoError(t, source.Publish(&traces.Battle{Fighters: []traces.Fighter{{Name: name}}}))
				_, seq := p.receive(t, source)
				if p.viewer.Ack(seq); c.viewers > 1 && tick == 0 {
					source.Append(nil, new(snapshot.Viewer))
				}
			}
			if held := wiretest.LiveHeap() - before; held > c.limit {
				t.Fatalf("%d bytes are held, want at most %d", held, c.limit)
			}
			wiretest.NoError(t, source.Publish(&traces.Battle{}))
			p.receive(t, source)
		})
	}
}

func TestHistoryOfLargeStatesIsShorter(t *testing.T) {
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	state := traces.Battle{Fighters: []traces.Fighter{{Name: strings.Repeat("x", 4<<20)}}}
	for tick := range 40 {
		wiretest.NoError(t, source.Publish(&state))
		_, seq := p.receive(t, source)
		if p.viewer.Ack(seq); tick == 0 {
			source.Append(nil, new(snapshot.Viewer))
		}
	}
	wiretest.Equal(t, 15, source.Held())
	wiretest.Equal(t, 15, p.replica.Held())
}

func TestMemoryOfALargeStateIsLetGo(t *testing.T) {
	before := wiretest.LiveHeap()
	source, p := snapshot.NewSource[traces.Battle](), newPlayer()
	for _, state := range slices.Concat(traces.Fight(5000, 10), traces.Fight(3, 140)) {
		wiretest.NoError(t, source.Publish(&state))
		p.receive(t, source)
	}
	if held := wiretest.LiveHeap() - before; held > 1<<20 {
		t.Fatalf("%d bytes are held", held)
	}
	wiretest.NoError(t, source.Publish(&traces.Battle{}))
	p.receive(t, source)
}

func TestAckFromAnotherGoroutine(t *testing.T) {
	source, p, acks := snapshot.NewSource[traces.Battle](), newPlayer(), make(chan uint32, 100)
	var reader sync.WaitGroup
	reader.Go(func() {
		for seq := range acks {
			p.viewer.Ack(seq)
		}
	})
	defer reader.Wait()
	defer close(acks)
	for _, state := range traces.Fight(10, 100) {
		wiretest.NoError(t, source.Publish(&state))
		_, seq := p.receive(t, source)
		acks <- seq
		p.holds(t, &state)
	}
}
