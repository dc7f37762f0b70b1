package worlds

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// seeded returns a source of choices. Rapid favours small ones, which would leave most
// worlds nearly empty, so it picks only the seed.
func seeded(t *rapid.T) model.Drawer {
	return model.Seeded(rapid.Uint64().Draw(t, "seed") ^ rapid.Uint64().Draw(t, "more seed")<<20)
}

var properties = wiretest.Properties{
	"law": func(t *rapid.T) {
		d := seeded(t)
		newGame(t, model.OneOf(d, pairings()...), d).play(rapid.IntRange(1, 30).Draw(t, "ticks"), 3)
	},
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

func TestLawForEveryPairing(t *testing.T) {
	for _, p := range pairings() {
		t.Run(p.String(), func(t *testing.T) {
			for seed := range uint64(4) {
				newGame(t, p, model.Seeded(seed)).play(20, 2)
			}
		})
	}
}

// playDamaged sends a few ticks, each after several damaged copies. Damage that is
// accepted becomes a baseline, which leads to faults that one flipped bit could not.
func playDamaged(t wiretest.TB, w world, d model.Drawer, apply func([]byte) (uint32, error)) {
	viewer := snapshot.Viewer{Patches: true}
	source, state := w.newSource(), d.Value(w.Type)
	for range 6 {
		state = evolve(d, w.Type, state)
		wiretest.NoError(t, source.publish(state))
		good := source.append(nil, &viewer)
		if d.Pick(3) == 2 {
			good = w.asPlain(t, good, state)
		}
		for tries := d.Pick(6); tries >= 0; tries-- {
			data := slices.Clone(good)
			// The sequence number is left alone, or all later snapshots would be stale.
			switch at := 2 + d.Pick(max(len(good)-2, 1)); {
			case tries == 0, at == len(good):
			case d.Pick(4) == 0:
				data = data[:at]
			default:
				data[at] ^= model.OneOf(d, 1<<d.Pick(8), data[at], ^data[at])
			}
			if seq, err := apply(data); err == nil {
				viewer.Ack(seq)
			}
		}
	}
}

// applyChecked applies any bytes, and checks that an error is a lawful one that has changed nothing.
func applyChecked(t wiretest.TB, w world, r replica, data []byte) (uint32, error) {
	before := w.ValueOf(r.value)
	seq, err := r.apply(data)
	if err != nil && err != snapshot.ErrStale && err != snapshot.ErrNoBaseline {
		wiretest.Cause(t, err)
	}
	if _, unfit := r.value.MarshalBinary(); unfit != nil {
		t.Fatalf("%x gave a value that cannot be encoded: %v", data, unfit)
	}
	if err != nil && !w.ValueOf(r.value).Equal(before) {
		t.Fatalf("%x failed with %v, but changed the value", data, err)
	}
	return seq, err
}

func TestDamage(t *testing.T) {
	for _, p := range pairings() {
		t.Run(p.String(), func(t *testing.T) {
			for seed := range uint64(10) {
				r := p.receiver.newReplica()
				playDamaged(t, p.sender, model.Seeded(seed), func(data []byte) (uint32, error) { return applyChecked(t, p.receiver, r, data) })
			}
		})
	}
}

// FuzzApply gives its input to a replica that holds two baselines. A good snapshot must
// still apply after any that fails.
func FuzzApply(f *testing.F) {
	streams, wanted := make([][3][]byte, len(worlds)), make([]model.Value, len(worlds))
	for i, w := range worlds {
		g := newGame(f, pairing{w, w}, model.Seeded(1))
		r := g.join()
		r.viewer.Patches = true
		for tick := range streams[i] {
			g.tick(0, 1)
			g.send(r)
			g.receive(r, r.packets[tick])
			r.viewer.Ack(r.acks[tick])
			streams[i][tick], wanted[i] = r.packets[tick].data, r.holds.want
		}
		f.Add(uint8(i), streams[i][2])
		f.Add(uint8(i), w.asPlain(f, streams[i][2], g.rooms[0].state))
		f.Add(uint8(i), g.rooms[0].append(nil, new(snapshot.Viewer)))
	}
	f.Fuzz(func(t *testing.T, pick uint8, data []byte) {
		i := int(pick) % len(worlds)
		w, r := worlds[i], worlds[i].newReplica()
		for _, good := range streams[i][:2] {
			_, err := r.apply(good)
			wiretest.NoError(t, err)
		}
		if _, err := applyChecked(t, w, r, data); err != nil {
			_, err = r.apply(streams[i][2])
			wiretest.NoError(t, err)
			wiretest.Equal(t, w.Format(wanted[i]), w.Format(w.ValueOf(r.value)))
		}
	})
}
