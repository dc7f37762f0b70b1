package snapshot

import (
	"math/bits"
	"sync"
)

// Viewer is what a [Source] knows of one receiver: which snapshots it was sent, and which
// of them it has acknowledged. The zero value has nothing yet, and gets a full snapshot.
//
// A Viewer and the receiver's [Replica] belong together: when either is replaced, replace
// both, and pass on no acknowledgement from the old pair. Sequence numbers start again with a
// new source, so after a server has restarted, an old replica would reject snapshots as stale,
// or take one of its old states for a baseline. A session of the transport is the natural
// lifetime for the pair.
//
// A Viewer may move to another Source, as when a player changes rooms. It then gets a full
// snapshot, and its sequence numbers carry on, so the replica needs no notice.
//
// Ack may be called from any goroutine. A Viewer must not be copied after its first use.
type Viewer struct {
	mu     sync.Mutex
	source *identity
	offset uint32 // from the source's ticks to this viewer's sequence numbers
	newest uint32 // the last sequence number that was sent

	// These are sets of recent sequence numbers, in which bit i stands for newest-i.
	sent, acked uint64
}

// identity tells sources apart without keeping one alive. It has a size so that each
// has an address of its own.
type identity struct{ _ byte }

// Ack records that the receiver has applied the snapshot with that sequence number, so
// that later ones can be sent as changes from it. Acknowledgements may come in any
// order or not at all. One for a snapshot that this viewer was not sent, or that is too
// old to use, is ignored. A false one spoils only this viewer's snapshots, and costs the
// source at most one more encoding a tick.
func (v *Viewer) Ack(seq uint32) {
	v.mu.Lock()
	v.acked |= v.sent & (1 << (v.newest - seq))
	v.mu.Unlock()
}

// next records that a source is sending this viewer the state of that tick. It returns the
// snapshot's sequence number, and its baselines: the two newest acknowledged states among
// the last kept, which are all that the source still has.
func (v *Viewer) next(source *identity, tick uint32, kept int) (seq uint32, from baselines) {
	v.mu.Lock()
	if v.source != source {
		if v.source != nil {
			v.offset = v.newest + 1 - tick
		}
		v.source, v.sent, v.acked = source, 0, 0
	}
	seq = tick + v.offset
	passed := seq - v.newest
	v.newest, v.sent, v.acked = seq, v.sent<<passed|1, v.acked<<passed
	usable := v.acked & (1<<kept - 1) &^ 1 // a state cannot be its own baseline
	v.mu.Unlock()

	if usable != 0 {
		from.age = uint32(bits.TrailingZeros64(usable))
		if usable &= usable - 1; usable != 0 {
			from.gap = uint32(bits.TrailingZeros64(usable)) - from.age
		}
	}
	return seq, from
}
