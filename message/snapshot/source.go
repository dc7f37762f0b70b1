package snapshot

import (
	"cmp"
	"math/bits"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Source holds the recent states of a T, and encodes the newest for each [Viewer] or [Feed].
// For viewers it keeps the last 64, or fewer if they would pass 64 MiB. With only one viewer,
// it keeps just those that the viewer can still use, and for feeds those that they build on.
//
// A Source is for one goroutine at a time, such as a game's loop.
type Source[T any] struct {
	pack         func(*wire.Packer, *T) error
	appendBinary func(*T, []byte) ([]byte, error)
	history
}

// NewSource returns a Source with nothing published.
func NewSource[T any, P Declared[T]]() *Source[T] {
	described := P(new(T)).WireSnapshot()
	s := &Source[T]{
		pack:         described.Pack,
		appendBinary: func(v *T, dst []byte) ([]byte, error) { return P(v).AppendBinary(dst) },
		history:      history{id: new(identity), tables: described.Tables},
	}
	s.encodings.encoder.tables = described.Tables
	return s
}

// Publish makes v the newest state. It keeps nothing of v, and does not change it.
//
// The elements of a keyed list may be in any order. It is an error for two to have the
// same key, for v to be a value that MarshalBinary refuses, or for it to take over
// 16 MiB. After an error, the newest state is still the one before.
func (s *Source[T]) Publish(v *T) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.blank()
	err := s.pack(&next.Packer, v)
	next.Release()
	if err != nil {
		// Packing does not keep track of offsets, so the ordinary encoder says what is wrong.
		_, detailed := s.appendBinary(v, nil)
		return cmp.Or(detailed, err)
	}
	return s.add(next)
}

// Append appends the newest snapshot to dst, as changes from what viewer has
// acknowledged. A viewer that is new, or whose newest acknowledgement is of a state that is
// no longer kept, gets a full snapshot. Viewers with the same acknowledgements share one
// encoding, and so cost only a copy each.
//
// Before the first [Source.Publish], it appends nothing.
func (s *Source[T]) Append(dst []byte, viewer *Viewer) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept == 0 {
		return dst
	}
	seq, acked := viewer.next(s.id, s.tick, s.kept)
	from := s.chooseBaselines(acked)
	s.noteUse(viewer, from)
	change := transition{baselines: from, now: s.ago(0)}
	if from.age > 0 {
		change.last = s.ago(from.age)
		change.patches = viewer.Patches
	}
	if from.gap > 0 {
		change.older = s.ago(from.age + from.gap)
	}
	return s.encodings.append(dst, seq, change)
}

// chooseBaselines picks a viewer's baselines. Bit i of acked says that it has the state that is
// i ticks old.
//
// The best are the two newest. But there are some 2,000 such pairs, and viewers that chose what
// to acknowledge could ask for an encoding each. So once a state has many encodings, a viewer
// takes a second baseline only if that spares a new one. That leaves at most one more for each age.
func (h *history) chooseBaselines(acked uint64) baselines {
	if acked == 0 {
		return baselines{}
	}
	age := uint32(bits.TrailingZeros64(acked))
	older := acked >> age &^ 1 // bit i is for the state that is i ticks older than the first baseline
	if older == 0 {
		return baselines{age: age}
	}
	if !h.encodings.areMany() {
		return baselines{age: age, gap: uint32(bits.TrailingZeros64(older))}
	}
	for _, made := range h.encodings.made {
		if made.age == age && older>>made.gap&1 != 0 {
			return made.baselines
		}
	}
	return baselines{age: age}
}
