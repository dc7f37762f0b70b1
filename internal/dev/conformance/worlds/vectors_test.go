package worlds

import (
	"errors"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// A vector is a snapshot for a replica that has applied those before it.
type vector struct {
	wiretest.Row
	Message string
	Before  []wiretest.Hex
	Seq     uint32
	Content wiretest.Hex // the ordinary encoding of the value that results
}

func loadVectors(t *testing.T) wiretest.Vectors[vector] {
	t.Chdir("../../..") // to a package one level below the module's root
	return wiretest.Load[vector](t, "snapshots")
}

func TestVectors(t *testing.T) {
	all := loadVectors(t)
	for i, v := range append(all.Decodable(), all.Invalid...) {
		t.Run(v.Name, func(t *testing.T) {
			w := worldNamed(v.Message)
			r, source := w.newReplica(), w.newSource()
			var viewer snapshot.Viewer
			// A valid row's states, published in turn and acknowledged at once, give its bytes.
			republish := func(seq uint32, want []byte) {
				if i < len(all.Valid) {
					wiretest.NoError(t, source.publish(w.ValueOf(r.value)))
					wiretest.Equal(t, want, source.append(nil, &viewer))
					viewer.Ack(seq)
				}
			}
			for _, data := range v.Before {
				seq, err := r.apply(data)
				wiretest.NoError(t, err)
				republish(seq, data)
			}
			seq, err := applyChecked(t, w, r, v.Wire)
			if v.Error != "" {
				others := map[string]error{"missing": message.ErrMissing, "stale": snapshot.ErrStale, "no baseline": snapshot.ErrNoBaseline}
				if err == nil || !errors.Is(err, v.Cause()) && !errors.Is(err, others[v.Error]) {
					t.Fatalf("got error %v, want %s", err, v.Error)
				}
				return
			}
			wiretest.NoError(t, err)
			wiretest.Equal(t, v.Seq, seq)
			wiretest.Equal(t, v.Content, wiretest.Encode(t, r.value))
			republish(seq, v.Wire)
		})
	}
}
