package worlds

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// Publish refuses what MarshalBinary refuses, with the same error, and then still has the state before.
func TestPublishRefusesAsMarshalBinaryDoes(t *testing.T) {
	refused := 0
	for _, w := range worlds {
		for seed := range uint64(40) {
			d, source := model.Seeded(seed), w.newSource()
			wiretest.NoError(t, source.publish(publishable(w.Type, d.Value(w.Type))))
			before := source.append(nil, new(snapshot.Viewer))
			d.Faulty = true
			v := publishable(w.Type, d.Value(w.Type))
			_, want := w.New(v).MarshalBinary()
			wiretest.Equal(t, model.FaultOf(want), model.FaultOf(source.publish(v)))
			if want != nil {
				refused++
				wiretest.Equal(t, before, source.append(nil, new(snapshot.Viewer)))
			}
		}
	}
	if refused < 50 {
		t.Fatalf("only %d values were faulty", refused)
	}
}

func refuses[T any, P snapshot.Declared[T]](t *testing.T, v *T, cause error, field string) {
	t.Helper()
	err := snapshot.NewSource[T, P]().Publish(v)
	wiretest.Fails(t, err, cause)
	wiretest.Equal(t, field, model.FaultOf(err).Field)
}

func TestKeysMustDiffer(t *testing.T) {
	bad, twice := message.ErrMalformed, []Unit{{ID: 4}, {ID: 9}, {ID: 4}}
	refuses(t, &Simple{Units: twice}, bad, "Simple.Units")
	refuses(t, &Simple{Units: make([]Unit, 2)}, bad, "Simple.Units")
	refuses(t, &Nested{Teams: []Team{{ID: 1}, {ID: 2, Players: make([]Player, 2)}}}, bad, "Nested.Teams[].Players")
	refuses(t, &Keys{Embedded: make([]Monster, 2)}, bad, "Keys.Embedded")
	refuses(t, &Keys{Pointers: []*Keyed[uint32]{{}, nil}}, bad, "Keys.Pointers[1]")
	refuses(t, &Blobs{Rooms: []Room{{}, {twice}}}, bad, "Blobs.Rooms[1].Units")
	refuses(t, &Blobs{Own: Texts{Action: &Summon{make([]Monster, 2)}}}, bad, "Blobs.Own.Action.Summon.Monsters")
	refuses(t, &Blobs{ByName: map[string][]*Keyed[int8]{"a": {nil}}}, bad, "Blobs.ByName[?][0]")
}

func TestKeyMayFollowATable(t *testing.T) {
	want := &Sparse{Rows: []SparseRow{{Items: map[uint8]uint8{1: 2}, ID: 0}, {Items: map[uint8]uint8{3: 4}, ID: 7}}}
	var got Sparse
	_, err := snapshot.NewReplica[Sparse]().Apply(fullSnapshot(t, want), &got)
	wiretest.NoError(t, err)
	wiretest.Equal(t, wiretest.Encode(t, want), wiretest.Encode(t, &got))
}

func TestPublishLeavesTheValueAlone(t *testing.T) {
	build := func() *Blobs {
		return &Blobs{Rows: []Texts{{ID: 2}, {ID: 1}}, Rooms: []Room{{[]Unit{{ID: 9}, {ID: 4}}}}}
	}
	v := build()
	wiretest.NoError(t, snapshot.NewSource[Blobs]().Publish(v))
	wiretest.Equal(t, wiretest.Encode(t, build()), wiretest.Encode(t, v))
}

func hungryRows(first, n int) *Hungry {
	v := &Hungry{Rows: make([]HungryRow, n)}
	for i := range v.Rows {
		v.Rows[i].ID = uint32(first + i)
	}
	return v
}

// hungryStores returns n contents, each of which takes a quarter of a small input's budget.
func hungryStores(n int, value uint8) *Hungry {
	v := &Hungry{Stores: make([]Store, n)}
	for i := range v.Stores {
		v.Stores[i] = Store{uint32(i), make([]Loose, 60)}
		v.Stores[i].Loose[0].Value = value
	}
	return v
}

func fullSnapshot[T any, P snapshot.Declared[T]](t *testing.T, v *T) []byte {
	t.Helper()
	source := snapshot.NewSource[T, P]()
	wiretest.NoError(t, source.Publish(v))
	return source.Append(nil, new(snapshot.Viewer))
}

func TestSmallInputsAllocateLittle(t *testing.T) {
	// A source pads with zeros to what a replica demands. Without them, it is a small input.
	padded := fullSnapshot(t, hungryRows(1, 400))
	_, err := snapshot.NewReplica[Hungry]().Apply(padded, new(Hungry))
	wiretest.NoError(t, err)
	for name, data := range map[string][]byte{
		"more rows than bits":      padded[:40],
		"rows past the budget":     padded[:60],
		"contents past the budget": fullSnapshot(t, hungryStores(5, 0))[:1000],
	} {
		t.Run(name, func(t *testing.T) {
			allocated := wiretest.AllocatedBytes(func() { _, err = snapshot.NewReplica[Hungry]().Apply(data, new(Hungry)) })
			if wiretest.Fails(t, err, message.ErrTooLarge); allocated > 6<<20 {
				t.Fatalf("%d bytes of input allocated %d", len(data), allocated)
			}
		})
	}
}

func TestSourcePadsForTheMemoryOfContents(t *testing.T) {
	source, replica := snapshot.NewSource[Hungry](), snapshot.NewReplica[Hungry]()
	var viewer snapshot.Viewer
	for _, tick := range []struct {
		name   string
		state  *Hungry
		padded bool
	}{
		{"full", hungryStores(5, 0), true},
		{"unchanged", hungryStores(5, 0), false},
		{"all changed", hungryStores(5, 1), true},
		{"a few added", hungryStores(9, 1), false},
		{"many added", hungryStores(14, 1), true},
	} {
		wiretest.NoError(t, source.Publish(tick.state))
		data := source.Append(nil, &viewer)
		var got Hungry
		seq, err := replica.Apply(data, &got)
		if err != nil || len(data) > 1000 != tick.padded {
			t.Fatalf("%s takes %d bytes: %v", tick.name, len(data), err)
		}
		wiretest.Equal(t, wiretest.Encode(t, tick.state), wiretest.Encode(t, &got))
		viewer.Ack(seq)
	}
}

// Each of these snapshots is within its own budget, but together they are not.
func TestMemoryCannotAddUp(t *testing.T) {
	source, replica := snapshot.NewSource[Hungry](), snapshot.NewReplica[Hungry]()
	var viewer snapshot.Viewer
	var sent, got Hungry
	for loose := make([]Loose, 240); len(sent.Stores) < 30; {
		sent.Stores = append(sent.Stores, Store{uint32(len(sent.Stores)), loose})
		wiretest.NoError(t, source.Publish(&sent))
		seq, err := replica.Apply(source.Append(nil, &viewer), &got)
		if err != nil {
			wiretest.Fails(t, err, message.ErrTooLarge)
			wiretest.Equal(t, 17, len(got.Stores))
			return
		}
		viewer.Ack(seq)
	}
	t.Fatal("the value has grown past 64 MiB")
}

func TestSizeLimits(t *testing.T) {
	refuses(t, hungryRows(0, 4096), message.ErrTooLarge, "Hungry")
	half := strings.Repeat("x", 8<<20)
	refuses(t, &Keys{Names: map[int]string{1: half, 2: half}}, message.ErrTooLarge, "Keys")

	// A replica is led past the limit by a change from a state that the source never had.
	source, replica := snapshot.NewSource[Keys](), snapshot.NewReplica[Keys]()
	var viewer snapshot.Viewer
	seq, err := replica.Apply(fullSnapshot(t, &Keys{Names: map[int]string{1: half}}), new(Keys))
	wiretest.NoError(t, errors.Join(err, source.Publish(&Keys{Names: map[int]string{1: ""}})))
	source.Append(nil, &viewer)
	viewer.Ack(seq)
	wiretest.NoError(t, source.Publish(&Keys{Names: map[int]string{1: "", 2: half}}))
	for _, data := range [][]byte{source.Append(nil, &viewer), make([]byte, 64<<20+1)} {
		_, err = replica.Apply(data, new(Keys))
		wiretest.Fails(t, err, message.ErrTooLarge)
	}
}

// For a plain snapshot, each side notes every content and extension. The notes far outweigh the rows.
func TestMemoryOfALargePlainSnapshotIsLetGo(t *testing.T) {
	before, d := wiretest.LiveHeap(), dice{rand.New(rand.NewPCG(1, 2))}
	source, replica := snapshot.NewSource[Grown](), snapshot.NewReplica[Grown]()
	play := func(ships int) {
		state := &Grown{Ships: make([]GrownShip, ships)}
		for i := range state.Ships {
			point := GrownPoint{int16(d.Uint32()), int16(d.Uint32())}
			state.Ships[i] = GrownShip{ID: uint16(i), Route: []GrownPoint{point}, Name: strings.Repeat("x", 20)}
		}
		wiretest.NoError(t, source.Publish(state))
		data := source.Append(nil, new(snapshot.Viewer))
		if ships > 0 {
			data = append([]byte{data[0], data[1], 0xc0}, wiretest.Encode(t, state)...)
		}
		_, err := replica.Apply(data, new(Grown))
		wiretest.NoError(t, err)
	}
	play(5000)
	for range 140 {
		play(0)
	}
	if held := wiretest.LiveHeap() - before; held > 1<<20 {
		t.Fatalf("%d bytes are held", held)
	}
	play(0)
}

func TestUnknownExtensionsAreReported(t *testing.T) {
	var skipped []uint8
	root := &new(Simple).WireSnapshot().Tables[0]
	root.Skipped = func(id uint8) { skipped = append(skipped, id) }
	defer func() { root.Skipped = nil }()
	for _, data := range []string{"\x00\x01\xf0\x94\x1e\x5a\x80", "\x00\x01\xc0\x05\x00\x09\x02\x01\x07"} { // as changes, and plain
		_, err := snapshot.NewReplica[Simple]().Apply([]byte(data), new(Simple))
		wiretest.NoError(t, err)
	}
	wiretest.Equal(t, []uint8{7, 9}, skipped)
}

func TestSkippedFields(t *testing.T) {
	got := hungryRows(1, 1)
	got.Mutex.Lock()
	got.Rows[0].Cache[0] = 1
	_, err := snapshot.NewReplica[Hungry]().Apply(fullSnapshot(t, hungryRows(2, 1)), got)
	wiretest.NoError(t, err)
	wiretest.Equal(t, false, got.Mutex.TryLock()) // the message's own stay
	wiretest.Equal(t, 0, got.Rows[0].Cache[0])    // but one entity must not inherit another's
}

func TestValueIsTheCallersToChange(t *testing.T) {
	want := &Blobs{Own: Texts{Bytes: []byte("abc"), Path: []Vec{{1, 2}}, Scores: map[string]int16{"a": 1}}, Rows: []Texts{{ID: 1}}}
	source, replica := snapshot.NewSource[Blobs](), snapshot.NewReplica[Blobs]()
	var viewer snapshot.Viewer
	var got Blobs
	for range 3 {
		wiretest.NoError(t, source.Publish(want))
		seq, err := replica.Apply(source.Append(nil, &viewer), &got)
		wiretest.NoError(t, err)
		viewer.Ack(seq)
		wiretest.Equal(t, wiretest.Encode(t, want), wiretest.Encode(t, &got))
		got.Own.Bytes[0], got.Own.Path[0].X, got.Own.Scores["b"], got.Rows[0].ID = 0, 9, 9, 9
	}
}

func TestSteadyPlayAllocatesNothingInAnyShape(t *testing.T) {
	blobs := &Blobs{Rows: []Texts{{ID: 2, Scores: map[string]int16{"a": 1}, Action: Walk{}}, {ID: 1, Times: make([]time.Time, 2)}}}
	steady(t, blobs, func() { blobs.Rows[0].Scores["a"]++ })
	grown := &Grown{Ships: []GrownShip{{Guns: map[uint8]GrownPoint{1: {}, 2: {}}, Route: make([]GrownPoint, 2)}}}
	steady(t, grown, func() { grown.Wind++; grown.Ships[0].Route[1].Y++ })

	d := dice{rand.New(rand.NewPCG(1, 2))}
	lists, other := d.lists(30).(*Lists), d.lists(30).(*Lists) // so unlike that their snapshots are plain
	for i := range lists.Rows {
		lists.Rows[i].ID, other.Rows[i].ID = uint8(i), uint8(i)
	}
	steady(t, lists, func() { *lists, *other = *other, *lists })
}

func steady[T any, P snapshot.Declared[T]](t *testing.T, v *T, change func()) {
	source, seq := snapshot.NewSource[T, P](), uint32(0)
	var viewer snapshot.Viewer
	var out []byte
	tick := func() {
		change()
		wiretest.NoError(t, source.Publish(v))
		out, seq = source.Append(out[:0], &viewer), seq+1
		viewer.Ack(seq)
	}
	for range 10 {
		tick()
	}
	wiretest.Allocs(t, 0, tick)
}
