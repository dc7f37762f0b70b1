package snapshot

import "sort"

// Feed is what a [Source] knows of one receiver on a transport that loses nothing and keeps the
// order, such as TCP. Use it there in place of a [Viewer]. Each snapshot is a change from the last
// one that was sent, however long ago, so its size does not grow with the round trip, and the
// receiver need acknowledge nothing.
//
// After each Publish, call [Source.Offer]. Then call [Feed.Append] at once or, if the receiver is
// falling behind, later. Send all that the two give, in order, and apply all of it.
//
// The zero value has nothing yet. A Feed and its [Replica] belong together as a Viewer and its
// replica do. A Feed is for one goroutine at a time, which need not be its source's.
type Feed struct {
	// Patches says that the receiver reads patches, which give only the changed bytes of a string,
	// a union or a list with no key. Every replica does, except those of the first release.
	Patches bool

	source  *history
	offered *published // the state to send next, or nil

	last, older *published // the last two that were sent, or nil
	seq         uint32     // of last
	gap         uint32     // how much lower older's sequence number is
	moved       bool       // last was of another source
}

// maxFeedAge keeps the distances to a feed's two baselines within what a header can say.
const maxFeedAge = historyLength/2 - 1

// Offer makes the newest state the one that [Feed.Append] gives. A state that was offered
// before, and not appended, is passed over.
//
// There is one exception. If an entity that the receiver has was absent from that state, and its
// key is now back, the receiver would take two entities for one. So Offer first appends that
// state's snapshot to dst, and the caller must send it. Otherwise it appends nothing.
func (s *Source[T]) Offer(dst []byte, f *Feed) []byte {
	if f.source != &s.history {
		f.leaveSource()
		f.source = &s.history
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	newest := s.ago(0)
	if newest == nil || newest == f.offered || newest == f.last {
		return dst
	}
	if f.offered != nil && f.hasBaseline() && s.keyReturns(f.last, f.offered, newest) {
		dst = f.appendOffered(dst)
	}
	f.withdrawOffer()
	f.offered = newest
	newest.holders++
	newest.offers++
	return dst
}

// Append appends the snapshot of the state that was offered last. If that has been appended
// already, it appends nothing.
func (f *Feed) Append(dst []byte) []byte {
	if f.offered == nil {
		return dst
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	return f.appendOffered(dst)
}

// Restart is for a receiver that has dropped a snapshot. The next one is full. If nothing newer
// has been offered, it repeats the last state.
func (f *Feed) Restart() {
	if f.source == nil {
		return
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	if f.offered == nil && f.hasBaseline() {
		f.offered = f.last
		f.offered.holders++
		f.offered.offers++
	}
	f.dropBaselines()
}

// The methods below are called with the source locked, except for leaveSource.

func (f *Feed) hasBaseline() bool { return f.last != nil && !f.last.evicted }

func (f *Feed) dropBaselines() {
	f.source.release(f.last)
	f.source.release(f.older)
	f.last, f.older = nil, nil
}

func (f *Feed) withdrawOffer() {
	if f.offered != nil {
		f.offered.offers--
		f.source.release(f.offered)
		f.offered = nil
	}
}

func (f *Feed) leaveSource() {
	if f.source == nil {
		return
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	f.withdrawOffer()
	f.dropBaselines()
	f.moved = f.seq != 0
}

func (f *Feed) appendOffered(dst []byte) []byte {
	change, steady := f.nextTransition()
	f.seq += max(change.age, 1)
	if f.moved {
		f.seq += sourceJump
		f.moved = false
	}
	dst = f.source.encodings.append(dst, f.seq, change)

	f.source.release(f.older)
	f.older = f.last
	f.gap = change.age
	if !steady {
		f.source.release(f.older)
		f.older = nil
	}
	f.last = f.offered
	f.last.offers--
	f.offered = nil
	return dst
}

// nextTransition chooses the baselines of the offered state. steady reports whether their
// sequence numbers are as far from its own as their ticks are, which a prediction relies on.
func (f *Feed) nextTransition() (change transition, steady bool) {
	change.now = f.offered
	if !f.hasBaseline() {
		return change, false
	}
	change.last = f.last
	change.patches = f.Patches
	change.age = f.offered.tick - f.last.tick
	if change.age > maxFeedAge {
		// Sequence numbers are the feed's own, so a long pause can count as one tick.
		change.age = 1
		return change, false
	}
	if f.older == nil || f.older.evicted {
		return change, true
	}
	predicted := change
	predicted.older = f.older
	predicted.gap = f.gap
	// Receivers that stall at different times could otherwise ask for an encoding each.
	if encodings := &f.source.encodings; encodings.areMany() && encodings.find(predicted, 0) == nil {
		return change, true
	}
	return predicted, true
}

// arrivals lists the rows of the newest state whose keys an earlier state lacks. Nearly all the
// feeds that are behind ask about the same earlier state, so they share the list.
type arrivals struct {
	since *published
	rows  []arrival
}

type arrival struct{ table, start int }

// keyReturns reports whether some key is in first and in newest, but not in between.
func (h *history) keyReturns(first, between, newest *published) bool {
	if h.arrivals.since != between {
		h.listArrivals(between, newest)
	}
	for _, row := range h.arrivals.rows {
		t := &h.tables[row.table]
		key := newest.Tables[row.table].Words[row.start:]
		words := first.Tables[row.table].Words
		_, found := sort.Find(rowCount(t, words), func(i int) int { return compareKeys(t.Keys, key, words[i*t.Words:]) })
		if found {
			return true
		}
	}
	return false
}

func (h *history) listArrivals(since, newest *published) {
	h.arrivals = arrivals{since: since, rows: h.arrivals.rows[:0]}
	for i := 1; i < len(h.tables); i++ {
		for start := range entitiesOnlyIn(&h.tables[i], newest.Tables[i].Words, since.Tables[i].Words) {
			h.arrivals.rows = append(h.arrivals.rows, arrival{i, start})
		}
	}
}
