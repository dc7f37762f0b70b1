package snapshot

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// These two are expected on a link that can repeat or reorder. Drop the snapshot, and
// apply the next as usual.
var (
	// ErrStale means that the replica already holds this snapshot or a newer one. If
	// it persists, the server has started a new [Viewer], which needs a new replica.
	ErrStale = errors.New("snapshot: not newer than the last one applied")

	// ErrNoBaseline means that a snapshot is a change from one that the replica does
	// not hold, as after a false acknowledgement. Within 64 ticks, the source falls
	// back to a full snapshot.
	ErrNoBaseline = errors.New("snapshot: it builds on one that the replica does not hold")
)

// Replica rebuilds the states of a T from the snapshots for one [Viewer] or [Feed]. It keeps
// the last 64 that it has applied, or fewer if they would pass 64 MiB.
//
// A Replica is for one goroutine at a time.
type Replica[T any] struct {
	unpack  func([]wire.Rows, *T) error
	decoder decoder

	states []*applied // the oldest first
	size   int64      // of the states together
	spare  *applied   // to decode the next state into
}

// applied is one state that a replica holds.
type applied struct {
	seq    uint32
	tables []wire.Rows
	size   int64
}

// NewReplica returns a Replica that holds nothing yet.
func NewReplica[T any, P Declared[T]]() *Replica[T] {
	return NewReplicaOf(P(new(T)).WireSnapshot())
}

// NewReplicaOf is [NewReplica] for a tool that has no generated code, such as wiredump, and so
// describes the type itself. Games do not need it, and like package wire it may change with any release.
func NewReplicaOf[T any](described *wire.Snapshot[T]) *Replica[T] {
	r := &Replica[T]{unpack: described.Unpack}
	r.decoder.tables = described.Tables
	r.decoder.packPlain = func(packer *wire.Packer, content []byte) error { return packPlain(described, packer, content) }
	return r
}

// Apply sets *v to the state in a snapshot, and returns the sequence number to
// acknowledge. As UnmarshalBinary does, it overwrites v, reuses the memory of v's slices,
// and keeps none of data. So v need not hold the last state, and the caller may change it.
//
// On any error, v and the replica are unchanged. The error is [ErrStale],
// [ErrNoBaseline], or a [*message.Error] that says what is wrong with data.
func (r *Replica[T]) Apply(data []byte, v *T) (seq uint32, err error) {
	d := &r.decoder
	if len(data) > maxInput {
		return 0, newError(cursor.Faultf(message.ErrTooLarge, "%d bytes are past the limit of %d", len(data), maxInput), d.tables[0].Path, 0)
	}
	if r.spare == nil {
		r.spare = &applied{tables: make([]wire.Rows, len(d.tables))}
	}
	next := r.spare
	if err := d.decode(data, r.states, next); err != nil {
		return 0, err
	}
	if err := r.unpack(next.tables, v); err != nil {
		return 0, err // not expected, since decode has checked every content
	}

	r.spare = nil
	for len(r.states) == historyLength || r.size+next.size > maxHistorySize {
		r.spare = r.states[0]
		r.size = r.size - r.states[0].size
		r.states = slices.Delete(r.states, 0, 1)
	}
	r.states = append(r.states, next)
	r.size = r.size + next.size
	return next.seq, nil
}
