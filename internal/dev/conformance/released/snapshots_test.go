package released

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// applier applies a snapshot to a replica, and describes the state after it.
type applier func(content []byte) (state any, seq uint32, err error)

func newApplier[T any, P snapshot.Declared[T]]() applier {
	replica := snapshot.NewReplica[T, P]()
	var state T
	return func(content []byte) (any, uint32, error) {
		seq, err := replica.Apply(content, &state)
		return Describe(state), seq, err
	}
}

func TestReplicaOpensTheRecordedSnapshots(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		for name, apply := range map[string]applier{"changes": v.newRealmReplica(), "plain": v.newRealmReplica(), "padded": v.newTerrainReplica()} {
			t.Run(name, func(t *testing.T) {
				for _, record := range load(t, name) {
					state, seq, err := apply(record.message(t).Content)
					if err != nil {
						t.Fatalf("snapshot %d (%s): %v", record.Seq, record.Form, err)
					}
					if diff := cmp.Diff(v.sees(record.Value), state); diff != "" {
						t.Fatalf("snapshot %d (%s), -want +got:\n%s", record.Seq, record.Form, diff)
					}
					wiretest.Equal(t, record.Seq, seq)
				}
			})
		}
	})
}
