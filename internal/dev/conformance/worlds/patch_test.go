package worlds

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// changeSize returns the mean size of the snapshots after the first, and checks each state that arrives.
func changeSize[T any, P interface {
	snapshot.Declared[T]
	model.Codec
}](t wiretest.TB, patches bool, states ...*T) float64 {
	t.Helper()
	source := snapshot.NewSource[T, P]()
	replica := snapshot.NewReplica[T, P]()
	feed := snapshot.Feed{Patches: patches}
	total := 0
	for tick, state := range states {
		wiretest.NoError(t, source.Publish(state))
		data := feed.Append(source.Offer(nil, &feed))
		got := new(T)
		_, err := replica.Apply(data, got)
		wiretest.NoError(t, err)
		wiretest.Equal(t, string(wiretest.Encode(t, P(state))), string(wiretest.Encode(t, P(got))))
		if tick > 0 {
			total += len(data)
		}
	}
	return float64(total) / float64(len(states)-1)
}

func creatures(random *rand.Rand, n int) []Creature {
	all := make([]Creature, n)
	for i := range all {
		all[i] = Creature{Name: fmt.Sprint("wanderer ", 100+i), At: Vec{200 * random.Float32(), 200 * random.Float32()}, Health: 5000}
		for slot := range all[i].Equipment {
			all[i].Equipment[slot] = random.Uint32N(3000)
		}
	}
	return all
}

// skirmish returns the same 200 ticks of 75 actors in two forms. In each, five are hurt.
func skirmish(moving bool) (unions []*ByUnion, pointers []*ByPointers) {
	random := rand.New(rand.NewPCG(1, 2))
	all := creatures(random, 75)
	for tick := range uint32(200) {
		for range 5 {
			all[random.IntN(len(all))].Health -= uint16(1 + random.IntN(30))
		}
		byUnion := &ByUnion{Tick: tick}
		byPointers := &ByPointers{Tick: tick}
		for i := range all {
			if moving {
				all[i].At.X += float32(i%7-3) / 23
				all[i].At.Y += float32(i%4+1) / 31
			}
			c := all[i]
			roles := [...]Role{Knight{c}, Beast{c}, Trader{c}, Chest{c}}
			var one [4]*Creature
			one[i%4] = &c
			byUnion.Actors = append(byUnion.Actors, UnionActor{uint32(i), roles[i%4]})
			byPointers.Actors = append(byPointers.Actors, PointerActor{uint32(i), one[0], one[1], one[2], one[3]})
		}
		unions = append(unions, byUnion)
		pointers = append(pointers, byPointers)
	}
	return unions, pointers
}

func TestAUnionCostsLittleMoreThanPointers(t *testing.T) {
	unions, pointers := skirmish(false)
	patched, best := changeSize(t, true, unions...), changeSize(t, true, pointers...)
	t.Logf("%.1f bytes whole, %.1f patched, %.1f behind pointers", changeSize(t, false, unions...), patched, best)
	if patched > 1.6*best {
		t.Fail()
	}
}

// Nothing within a union is predicted, so this is far from what pointers reach.
func TestMovingWithinAUnion(t *testing.T) {
	unions, pointers := skirmish(true)
	whole, patched := changeSize(t, false, unions...), changeSize(t, true, unions...)
	t.Logf("%.1f bytes whole, %.1f patched, %.1f behind pointers", whole, patched, changeSize(t, true, pointers...))
	if patched > whole/7 {
		t.Fail()
	}
}

func TestOneOf16NamedPlayersMoves(t *testing.T) {
	all := creatures(rand.New(rand.NewPCG(1, 2)), 16)
	var states []*ByName
	for tick := range uint32(200) {
		all[9].At.X += 0.7 // its varint grows on the way
		all[9].At.Y -= 0.9
		state := &ByName{Tick: tick, Players: map[string]Creature{}}
		for _, c := range all {
			state.Players[c.Name] = c
		}
		states = append(states, state)
	}
	patched := changeSize(t, true, states...)
	t.Logf("%.1f bytes whole, %.1f patched", changeSize(t, false, states...), patched)
	if patched >= 25 {
		t.Fail()
	}
}

func holding(text string) *Keys { return &Keys{Names: map[int]string{1: text}} }

func noise(seed uint64, n int) string {
	b := make([]byte, n)
	rand.NewChaCha8([32]byte{byte(seed)}).Read(b)
	return string(b)
}

func TestAPatchFollowsBytesThatMove(t *testing.T) {
	for _, n := range []int{1000, 1 << 20} {
		a, b, c := noise(1, n), noise(2, n), noise(3, 40)
		for name, after := range map[string]string{
			"an insertion between two changes": "x" + a[1:] + c + b[:n-1] + "y",
			"a removal between two changes":    "x" + a[1:] + b[40:n-1] + "y",
			"a queue moves on":                 a[40:] + b + c,
			"the halves change places":         b + a,
		} {
			if size := changeSize(t, true, holding(a+b), holding(after)); size > 100 {
				t.Errorf("%s takes %v bytes of %d", name, size, 2*n)
			}
		}
	}
}

// editedText draws two texts with much in common, from few letters so that false matches abound.
func editedText(t *rapid.T) {
	text := rapid.SliceOfN(rapid.ByteRange(0, rapid.SampledFrom([]byte{1, 3, 255}).Draw(t, "last letter")), 0, 100)
	pieces := rapid.SliceOfN(text, 1, 6).Draw(t, "pieces")
	draw := func() *Keys {
		return holding(string(slices.Concat(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text")...)))
	}
	before, after := draw(), draw()
	if patched, whole := changeSize(t, true, before, after), changeSize(t, false, before, after); patched > whole {
		t.Fatalf("a patch takes %v bytes, and the whole text %v", patched, whole)
	}
}

func TestPatchesOfEditedTexts(t *testing.T) { wiretest.Properties{"edited": editedText}.Check(t) }

// A patch can repeat its baseline, so a few bits could otherwise ask for any amount of memory.
func TestPatchesAreWithinTheLimitsBeforeMemoryIsTaken(t *testing.T) {
	block := noise(1, 1<<20)
	source := snapshot.NewSource[Keys]()
	feed := snapshot.Feed{Patches: true}
	send := func(v *Keys) []byte {
		wiretest.NoError(t, source.Publish(v))
		return feed.Append(source.Offer(nil, &feed))
	}
	small := send(holding(block))
	grown := send(holding(strings.Repeat(block, 9)))
	wiretest.Equal(t, 1<<20, len(grown)) // it is padded to a bit for each new byte

	for name, c := range map[string]struct{ baseline, change []byte }{
		"too few bits": {small, grown[:len(grown)-1]},
		"over 16 MiB":  {fullSnapshot(t, &Keys{Names: map[int]string{1: strings.Repeat(block, 9)}}), grown},
	} {
		replica := snapshot.NewReplica[Keys]()
		_, err := replica.Apply(c.baseline, new(Keys))
		wiretest.NoError(t, err)
		allocated := wiretest.AllocatedBytes(func() { _, err = replica.Apply(c.change, new(Keys)) })
		wiretest.Fails(t, err, message.ErrTooLarge)
		if allocated > 4<<20 {
			t.Errorf("%s: the refusal allocated %d bytes", name, allocated)
		}
	}
}

// The random worlds must lead to patches, or the laws and the fuzz target would say nothing of them.
func TestRandomWorldsHavePatches(t *testing.T) {
	for _, name := range []string{"Blobs", "Lists"} {
		w, d := worldNamed(name), model.Seeded(1)
		source, state := w.newSource(), d.Value(w.Type)
		var whole snapshot.Viewer
		patched := snapshot.Viewer{Patches: true}
		shorter := 0
		for tick := range uint32(40) {
			state = evolve(d, w.Type, state)
			wiretest.NoError(t, source.publish(state))
			if len(source.append(nil, &patched)) < len(source.append(nil, &whole)) {
				shorter++
			}
			whole.Ack(tick + 1)
			patched.Ack(tick + 1)
		}
		if shorter < 10 {
			t.Errorf("only %d of 40 snapshots of %s have patches", shorter, name)
		}
	}
}
