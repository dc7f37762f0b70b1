package snapshot

import (
	"math/bits"
	"sync"
)

// Viewer is what a [Source] knows of one receiver: which snapshots it was sent, and which
// of them it has acknowledged. The zero value has nothing yet, and gets a full snapshot.
//
// Keep one Viewer for as long as the receiver keeps its [Replica]. It may move to another
// Source, as when a player changes rooms: it then gets a full snapshot, and its sequence
// numbers carry on, so that the replica takes that for the newest.
//
// Ack may be called from any goroutine.
type Viewer struct {
	mu     sync.Mutex
	source *identity
	offset uint32 // from the source's ticks to this viewer's sequence numbers
	newest uint32 // the last sequence number that was sent

	// Bit i of each is for the sequence number newest-i.
	sent, acked uint64
}

// identity tells sources apart without keeping one alive. It has a size so that each
// has an address of its own.
type identity struct{ _ byte }

// Ack records that the receiver has applied the snapshot with that sequence number, so
// that later ones can be sent as changes from it. Acknowledgements may come in any
// order or not at all. One for a snapshot that this viewer was not sent, or that is too
// old to use, is ignored.
func (v *Viewer) Ack(seq uint32) {
	v.mu.Lock()
	v.acked |= v.sent & (1 << (v.newest - seq))
	v.mu.Unlock()
}

// next records that a source is sending its tick, and returns the sequence number for
// it and the newest baselines among the kept snapshots that the source has.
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
	usable := v.acked & (1<<kept - 1) &^ 1
	v.mu.Unlock()

	if usable != 0 {
		from.age = uint32(bits.TrailingZeros64(usable))
		if usable &= usable - 1; usable != 0 {
			from.gap = uint32(bits.TrailingZeros64(usable)) - from.age
		}
	}
	return seq, from
}
