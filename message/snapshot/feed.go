package snapshot

import "slices"

// Feed is what a [Source] knows of one receiver on a transport that loses nothing and keeps the
// order, such as TCP. Use it there in place of a [Viewer]. Each snapshot is a change from the last
// one that was sent, however long ago, so its size does not grow with the round trip, and the
// receiver need acknowledge nothing.
//
// After each Publish, call [Source.Offer]. Then call [Feed.Append] at once or, if the receiver is
// falling behind, later. Send all that the two give, in order, and apply all of it. If the
// transport has datagrams too, try [Feed.AppendUnreliable] first.
//
// The zero value has nothing yet. A Feed and its [Replica] belong together as a Viewer and its
// replica do. A Feed is for one goroutine at a time, which need not be its source's.
type Feed struct {
	// Patches sends only the changed bytes of a string, a union or a list with no key, in place of
	// the whole value. Set it unless the receiver may be of commit d6cb0cb, which cannot read them.
	Patches bool

	source  *history
	offered *published  // the state to send next, or nil
	sent    []sentState // without a gap, from the oldest that may still be a baseline
	seq     uint32      // of the last that was sent
	moved   bool        // that was of another source

	lossy bool // AppendUnreliable is in use, so states are kept until they are acknowledged
	// A datagram can overtake the snapshots before it, which the receiver then drops as stale. So
	// after one that must not be dropped, there are no datagrams until it is acknowledged.
	fence    uint32
	fenced   bool
	tooLarge bool // the offered state did not fit a datagram
}

// sentState is a state whose snapshot has been appended.
type sentState struct {
	*published
	seq     uint32
	acked   bool
	inOrder bool // it was sent reliably, and no datagram since can overtake it
}

// These limit how far a snapshot's sequence number is from its baseline's, which a header must be
// able to say.
const (
	// maxTrueAge is how far sequence numbers follow the ticks. Past it they rise by one.
	maxTrueAge = 40
	// maxUnreliableAge leaves room for a reliable snapshot on the same baseline.
	maxUnreliableAge = historyLength - 4
)

// Offer makes the newest state the one that [Feed.Append] gives. A state that was offered
// before, and not appended, is passed over.
//
// Usually Offer returns dst as it is. But if an entity has left and its key is now back, a receiver
// that missed the state in between would take the new entity for the old one. Offer then appends the
// snapshot of that state to dst, and the caller must send it reliably.
func (s *Source[T]) Offer(dst []byte, f *Feed) []byte {
	if f.source != &s.history {
		f.leaveSource()
		f.source = &s.history
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	newest, previous := s.ago(0), f.previous()
	if newest == nil || newest == previous {
		return dst
	}
	if f.seesKeyReturn(previous, newest) {
		dst = f.appendReliable(dst)
		f.setFence()
	}
	f.withdrawOffer()
	f.offer(newest)
	return dst
}

// Append appends the snapshot of the state that was offered last, to be sent reliably. It appends
// nothing if that has been done already, or if the state has been acknowledged.
func (f *Feed) Append(dst []byte) []byte {
	if f.source == nil {
		return dst
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	return f.appendReliable(dst)
}

// AppendUnreliable is like [Feed.Append], for a datagram, which may be lost, repeated or late. The
// snapshot is a change from one that the receiver has acknowledged through [Feed.Ack].
//
// It appends nothing if there is no such baseline yet, if the snapshot would be over limit bytes,
// or if an earlier snapshot must arrive first. Then send the result of Append reliably. So no
// loss, and no size of world, can leave a receiver without states. When the game stops publishing,
// or before a message that needs the state, call Append too.
func (f *Feed) AppendUnreliable(dst []byte, limit int) []byte {
	f.lossy = true
	if f.offered == nil || f.fenced {
		return dst
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	seq := f.nextSeq(false)
	change := f.transitionTo(f.offered, seq, f.sent, false)
	// The replica must still hold the baseline after this state, if a reliable one follows.
	if change.last == nil || change.age > maxUnreliableAge || sizeOf(f.sent)+f.offered.size > maxHistorySize {
		return dst
	}
	// Receivers that acknowledge very late could otherwise ask for an encoding each, on every tick.
	if f.offered.tick-change.last.tick > maxTrueAge && f.source.encodings.areMany() {
		return dst
	}
	out := f.source.encodings.append(dst, seq, change)
	if len(out)-len(dst) > limit {
		f.tooLarge = true
		return out[:len(dst)]
	}
	for i := range f.sent {
		f.sent[i].inOrder = false
	}
	f.recordOffered(sentState{seq: seq})
	return out
}

// Ack records that the receiver has applied the snapshot with that sequence number. If you use
// [Feed.AppendUnreliable], acknowledge every snapshot, the reliable ones too. Otherwise none is
// needed. An acknowledgement of something that was not sent, or is too old to use, is ignored.
func (f *Feed) Ack(seq uint32) {
	i := slices.IndexFunc(f.sent, func(s sentState) bool { return s.seq == seq })
	if i < 0 || !f.lossy {
		return
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	f.sent[i].acked = true
	if int32(seq-f.fence) >= 0 {
		f.fenced = false
	}
	f.dropOldest(max(newestHeld(f.sent[:i], false), 0))
}

// Restart makes the next snapshot a full one. Call it if the receiver has failed to apply one that
// was sent reliably. If nothing newer has been offered, [Feed.Append] then repeats the last state.
func (f *Feed) Restart() {
	if f.source == nil {
		return
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	if last := f.previous(); f.offered == nil && last != nil && !last.evicted {
		f.offer(last)
	}
	f.dropOldest(len(f.sent))
}

func (f *Feed) leaveSource() {
	if f.source == nil {
		return
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	f.withdrawOffer()
	f.dropOldest(len(f.sent))
	f.moved = f.seq != 0
}

// The methods below are called with the source locked.

// previous returns the state that was offered last, whether or not it has been sent.
func (f *Feed) previous() *published {
	if f.offered != nil || len(f.sent) == 0 {
		return f.offered
	}
	return f.sent[len(f.sent)-1].published
}

// seesKeyReturn reports whether a key of newest is absent from previous, but is in a state that the
// receiver may have last applied.
func (f *Feed) seesKeyReturn(previous, newest *published) bool {
	for _, s := range f.sent[max(newestHeld(f.sent, !f.lossy), 0):] {
		if s.published != previous && !s.evicted && !previous.evicted && f.source.keyReturns(s.published, previous, newest) {
			return true
		}
	}
	return false
}

func (f *Feed) offer(state *published) {
	f.offered = state
	f.tooLarge = false
	state.holders++
	state.offers++
}

func (f *Feed) withdrawOffer() {
	if f.offered != nil {
		f.offered.offers--
		f.source.release(f.offered)
		f.offered = nil
	}
}

func (f *Feed) setFence() {
	f.fence = f.seq
	f.fenced = true
}

func (f *Feed) dropOldest(n int) {
	for _, s := range f.sent[:n] {
		f.source.release(s.published)
	}
	f.sent = slices.Delete(f.sent, 0, n)
}

func (f *Feed) appendReliable(dst []byte) []byte {
	if f.offered == nil {
		return f.repeatLast(dst)
	}
	seq := f.nextSeq(true)
	change := f.transitionTo(f.offered, seq, f.sent, true)
	dst = f.source.encodings.append(dst, seq, change)
	f.recordOffered(sentState{seq: seq, inOrder: true})
	if change.last == nil || f.tooLarge || !f.lossy {
		f.setFence()
	}
	return dst
}

// repeatLast appends the last state again, if that may have been lost. It keeps its sequence
// number, so a receiver that has it drops it as stale.
func (f *Feed) repeatLast(dst []byte) []byte {
	if len(f.sent) == 0 {
		return dst
	}
	earlier, last := f.sent[:len(f.sent)-1], &f.sent[len(f.sent)-1]
	if last.acked || last.inOrder || last.evicted {
		return dst
	}
	last.inOrder = true
	return f.source.encodings.append(dst, last.seq, f.transitionTo(last.published, last.seq, earlier, true))
}

// recordOffered moves the offered state to those that were sent.
func (f *Feed) recordOffered(s sentState) {
	s.published = f.offered
	s.offers--
	f.offered = nil
	f.seq = s.seq
	f.moved = false
	f.sent = append(f.sent, s)
	keep := 2
	if f.lossy {
		keep = historyLength
	}
	f.dropOldest(max(len(f.sent)-keep, 0))
}

// nextSeq returns the sequence number of the offered state. Predictions need it to rise as the
// ticks do. But sequence numbers are the feed's own, so a long pause can count as one tick.
func (f *Feed) nextSeq(reliable bool) uint32 {
	if f.moved {
		return f.seq + sourceJump + 1
	}
	baseline := newestHeld(f.sent, reliable)
	if baseline < 0 {
		return f.seq + 1
	}
	ticks := f.offered.tick - f.sent[len(f.sent)-1].tick
	if ticks > maxTrueAge || f.seq+ticks-f.sent[baseline].seq > maxTrueAge {
		return f.seq + 1
	}
	return f.seq + ticks
}

// transitionTo chooses the baselines of a state among those that were sent before it.
func (f *Feed) transitionTo(now *published, seq uint32, earlier []sentState, reliable bool) transition {
	change := transition{now: now}
	i := newestHeld(earlier, reliable)
	if i < 0 || seq-earlier[i].seq >= historyLength {
		return change
	}
	last := earlier[i]
	change.last = last.published
	change.age = seq - last.seq
	change.patches = f.Patches

	i = newestHeld(earlier[:i], reliable)
	if i < 0 || seq-earlier[i].seq >= historyLength || sizeOf(f.sent[i:]) > maxHistorySize {
		return change
	}
	older := earlier[i]
	predicted := change
	predicted.older = older.published
	predicted.gap = last.seq - older.seq
	followsTicks := change.age == now.tick-last.tick && predicted.gap == last.tick-older.tick
	// Receivers that stall at different times could otherwise ask for an encoding each.
	isDear := f.source.encodings.areMany() && f.source.encodings.find(predicted, 0) == nil
	if !followsTicks || isDear {
		return change
	}
	return predicted
}

// newestHeld returns the index of the newest state that the receiver is sure to have when it gets
// the next snapshot, or -1. reliable says how that one travels.
func newestHeld(states []sentState, reliable bool) int {
	for i, s := range slices.Backward(states) {
		if !s.evicted && (s.acked || reliable && s.inOrder) {
			return i
		}
	}
	return -1
}

func sizeOf(states []sentState) (size int64) {
	for _, s := range states {
		size += s.size
	}
	return size
}
