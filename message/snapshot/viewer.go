package snapshot

import "sync"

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
// snapshot, and its sequence numbers go on rising, so the replica needs no notice.
//
// Ack may be called from any goroutine. A Viewer must not be copied after its first use.
type Viewer struct {
	// Patches sends only the changed bytes of a string, a union or a list with no key, in place of
	// the whole value. Set it unless the receiver may be of commit d6cb0cb, which cannot read them.
	Patches bool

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
// old to use, is ignored. A false one spoils only this viewer's snapshots.
func (v *Viewer) Ack(seq uint32) {
	v.mu.Lock()
	v.acked |= v.sent & (1 << (v.newest - seq))
	v.mu.Unlock()
}

// next records that a source is sending this viewer the state of that tick. It returns the
// snapshot's sequence number, and the states that can be its baselines: bit i is set if the
// viewer has the state that is i ticks old, and that is among the last kept.
func (v *Viewer) next(source *identity, tick uint32, kept int) (seq uint32, acked uint64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.source != source {
		if v.source != nil {
			v.offset = v.newest + sourceJump + 1 - tick
		}
		v.source = source
		v.sent, v.acked = 0, 0
	}
	seq = tick + v.offset
	passed := seq - v.newest
	v.newest = seq
	v.sent = v.sent<<passed | 1
	v.acked <<= passed
	return seq, v.acked & (1<<kept - 1) &^ 1 // a state cannot be its own baseline
}
