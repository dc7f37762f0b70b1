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

// Publish refuses what MarshalBinary refuses, and then still has the state before.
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
			got := source.publish(v)
			if !model.FaultOf(want).Allows(model.FaultOf(got)) {
				t.Fatalf("Publish returned %v, and MarshalBinary %v", got, want)
			}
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

// hungryStores returns n contents, each of which takes 1 MB as a Go value.
func hungryStores(n int) *Hungry {
	v := &Hungry{Stores: make([]Store, n)}
	for i := range v.Stores {
		v.Stores[i] = Store{uint32(i), make([]Loose, 60)}
	}
	return v
}

func manyShips(n int) *Old {
	v := &Old{Ships: make([]OldShip, n)}
	for i := range v.Ships {
		v.Ships[i].ID = uint16(i)
	}
	return v
}

func fullSnapshot[T any, P snapshot.Declared[T]](t *testing.T, v *T) []byte {
	t.Helper()
	source := snapshot.NewSource[T, P]()
	wiretest.NoError(t, source.Publish(v))
	return source.Append(nil, new(snapshot.Viewer))
}

func TestASnapshotHasABitForEachNewRow(t *testing.T) {
	padded := fullSnapshot(t, hungryRows(1, 400))
	wiretest.Equal(t, 400/8, len(padded))
	var err error
	allocated := wiretest.AllocatedBytes(func() { _, err = snapshot.NewReplica[Hungry]().Apply(padded[:49], new(Hungry)) })
	wiretest.Fails(t, err, message.ErrTooLarge)
	if allocated > 16<<10 {
		t.Fatalf("the refusal allocated %d bytes", allocated)
	}
}

func TestUnsentFieldsCostNothing(t *testing.T) {
	for name, c := range map[string]struct {
		state *Hungry
		most  int
	}{
		"in entities": {hungryRows(1, 4500), 4500/8 + 1},
		"in contents": {hungryStores(20), 20 * 65},
	} {
		t.Run(name, func(t *testing.T) {
			data := fullSnapshot(t, c.state)
			if len(data) > c.most {
				t.Errorf("the snapshot takes %d bytes, want at most %d", len(data), c.most)
			}
			var got Hungry
			_, err := snapshot.NewReplica[Hungry]().Apply(data, &got)
			wiretest.NoError(t, err)
			wiretest.Equal(t, wiretest.Encode(t, c.state), wiretest.Encode(t, &got))
		})
	}
}

// The state is just within the limit at the source, and the replica's rows are larger.
func TestNewerReplicaTakesTheLargestState(t *testing.T) {
	state := manyShips(1 << 16)
	const shipSize, gunSize = 5 * 4, 3 * 4
	for i := range state.Ships {
		state.Ships[i].Guns = map[uint8]OldPoint{}
		for gun := range uint8((16<<20/len(state.Ships) - shipSize) / gunSize) {
			state.Ships[i].Guns[gun] = OldPoint{}
		}
	}
	var got Grown
	_, err := snapshot.NewReplica[Grown]().Apply(fullSnapshot(t, state), &got)
	wiretest.NoError(t, err)
	wiretest.Equal(t, len(state.Ships), len(got.Ships))
	wiretest.Equal(t, 19, len(got.Ships[1<<16-1].Guns))
}

func TestSizeLimits(t *testing.T) {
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

func TestUnknownExtensionsAreReported(t *testing.T) {
	var skipped []uint8
	root := &new(Simple).WireSnapshot().Tables[0]
	root.Skipped = func(id uint8) { skipped = append(skipped, id) }
	defer func() { root.Skipped = nil }()
	_, err := snapshot.NewReplica[Simple]().Apply([]byte("\x00\x01\xf0\x94\x1e\x5a\x80"), new(Simple))
	wiretest.NoError(t, err)
	wiretest.Equal(t, []uint8{7}, skipped)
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
	lists, other := d.lists(30).(*Lists), d.lists(30).(*Lists)
	for i := range lists.Rows {
		lists.Rows[i].ID, other.Rows[i].ID = uint8(i), uint8(i)
	}
	steady(t, lists, func() { *lists, *other = *other, *lists })
}

func steady[T any, P snapshot.Declared[T]](t *testing.T, v *T, change func()) {
	source, seq := snapshot.NewSource[T, P](), uint32(0)
	viewer := snapshot.Viewer{Patches: true}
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
