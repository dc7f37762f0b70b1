package snapshot

import (
	"cmp"
	"slices"
	"sync"
	"weak"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// history is the part of a Source that does not depend on its type.
type history struct {
	id     *identity
	tables []wire.Table

	// mu guards the rest, and the counts in each state, since a Feed may be used on any goroutine.
	mu sync.Mutex

	// The recent states are those that a Viewer may build on.
	recent [historyLength]*published // by tick
	tick   uint32                    // of the newest state
	kept   int
	size   int64 // of the recent states

	// A source that holds one player's view need not keep states that its only viewer has
	// moved past. With a source for each player, that is most of the memory.
	firstViewer *Viewer
	shared      bool // another viewer has used it too
	needed      int  // how many states the only viewer may still use, or 0 for all

	spares []*published // to pack the next states into
	// all has every state that may be alive. A Feed that is thrown away never releases its
	// states, so these pointers are weak.
	all []weak.Pointer[published]

	sorter    sorter
	encodings encodings
	arrivals  arrivals
}

// published is one state, with each table's rows in the order of their keys.
type published struct {
	wire.Packer
	tick uint32
	size int64

	holders int  // the recent states and the feeds that have it; at 0 its memory is used again
	offers  int  // the feeds among them that have yet to send it
	evicted bool // its rows are gone, to bound the memory that stalled feeds hold

	checkedStamp uint64 // of the arrivals that it was last searched for
	hasArrival   bool
}

const (
	maxSpares = 2
	// maxHeldSize bounds the states that only feeds hold.
	maxHeldSize = 128 << 20
)

// ago returns the recent state that is that many ticks old.
func (h *history) ago(ticks uint32) *published { return h.recent[(h.tick-ticks)%historyLength] }

// noteUse works out how many states must be kept, given the baselines that a viewer has just
// been sent a snapshot against. A viewer's baselines only move forward, so if no other viewer
// uses this source, the states before them will never be needed.
func (h *history) noteUse(viewer *Viewer, from baselines) {
	if h.firstViewer == nil {
		h.firstViewer = viewer
	}
	h.shared = h.shared || viewer != h.firstViewer
	h.needed = 0
	if !h.shared && from.gap > 0 {
		h.needed = int(from.age+from.gap) + 1
	}
}

// release gives up one hold on a state, which may be nil.
func (h *history) release(state *published) {
	if state == nil {
		return
	}
	state.holders--
	if state.holders == 0 && !state.evicted && len(h.spares) < maxSpares {
		h.spares = append(h.spares, state)
	}
}

func (h *history) dropOldest() {
	h.kept--
	oldest := &h.recent[(h.tick-uint32(h.kept))%historyLength]
	h.size -= (*oldest).size
	h.release(*oldest)
	*oldest = nil
}

// blank returns the last spare state, emptied for the next value to be packed into.
func (h *history) blank() *published {
	// The memory of a spare is about to change, so nothing may be looked up by its address.
	h.encodings.forget()
	h.arrivals.since = nil
	if len(h.spares) == 0 {
		h.evictHeld()
		fresh := &published{Packer: wire.Packer{Tables: make([]wire.PackedRows, len(h.tables))}}
		h.spares = append(h.spares, fresh)
		h.all = append(h.all, weak.Make(fresh))
	}
	next := h.spares[len(h.spares)-1]
	like := cmp.Or(h.ago(0), next)
	next.Bytes = reuse(next.Bytes, len(like.Bytes))
	for i := range next.Tables {
		rows := &next.Tables[i]
		rows.Words = reuse(rows.Words, len(like.Tables[i].Words))
		rows.Blobs = reuse(rows.Blobs, len(like.Tables[i].Blobs))
	}
	return next
}

// evictHeld empties the oldest states that only feeds hold, until the rest are within
// maxHeldSize. Those feeds start again with a full snapshot. There must be no spares.
func (h *history) evictHeld() {
	var held []*published
	var size int64
	h.all = slices.DeleteFunc(h.all, func(pointer weak.Pointer[published]) bool {
		state := pointer.Value()
		if state == nil || state.holders == 0 || state.evicted {
			return true
		}
		if h.tick-state.tick >= uint32(h.kept) && state.offers == 0 {
			held = append(held, state)
			size += state.size
		}
		return false
	})
	if size <= maxHeldSize {
		return
	}
	slices.SortFunc(held, func(a, b *published) int { return int(int32(a.tick - b.tick)) })
	for ; size > maxHeldSize; held = held[1:] {
		size -= held[0].size
		held[0].Packer = wire.Packer{}
		held[0].evicted = true
	}
}

// add checks and sorts the state that blank gave, and makes it the newest.
func (h *history) add(next *published) error {
	next.size = int64(len(next.Bytes))
	for i := range h.tables {
		next.size += int64(rowCount(&h.tables[i], next.Tables[i].Words)) * fullRowSize(&h.tables[i])
	}
	if next.size > maxSize {
		return newError(sizeFault(next.size), h.tables[0].Path, 0)
	}
	for i := 1; i < len(h.tables); i++ {
		if err := h.sorter.sort(&h.tables[i], &next.Tables[i]); err != nil {
			return err
		}
	}

	h.spares = slices.Delete(h.spares, len(h.spares)-1, len(h.spares))
	h.makeRoom(next.size)
	h.tick++
	h.kept++
	h.size += next.size
	next.tick = h.tick
	next.holders = 1
	h.recent[h.tick%historyLength] = next
	return nil
}

// makeRoom drops the recent states that must go, or are of no use, once one of that size is added.
func (h *history) makeRoom(size int64) {
	if h.firstViewer == nil && h.kept > 0 {
		h.dropOldest()
	}
	if h.needed > 0 {
		if h.kept > h.needed {
			// Dropping all the unneeded states at once would free memory that must be allocated
			// again as soon as the viewer's lag grows. So drop one a tick, and use it again.
			h.dropOldest()
		}
		h.needed++
	}
	for h.kept == historyLength || h.size+size > maxHistorySize {
		h.dropOldest()
	}
}
