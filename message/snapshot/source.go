package snapshot

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Source holds the recent states of a T, and encodes the newest for each [Viewer]. It
// keeps the last 64, or fewer if they would pass 64 MiB. With only one viewer, it keeps
// just those that the viewer can still use.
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
	return &Source[T]{
		pack:         described.Pack,
		appendBinary: func(v *T, dst []byte) ([]byte, error) { return P(v).AppendBinary(dst) },
		history:      history{id: new(identity), encoder: encoder{tables: described.Tables}},
	}
}

// Publish makes v the newest state. It keeps nothing of v, and does not change it.
//
// The elements of a keyed list may be in any order. It is an error for two to have the
// same key, for v to be a value that MarshalBinary refuses, or for it to take over
// 16 MiB. After an error, the newest state is still the one before.
func (s *Source[T]) Publish(v *T) error {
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
	if s.kept == 0 {
		return dst
	}
	seq, acked := viewer.next(s.id, s.tick, s.kept)
	from := s.chooseBaselines(acked)
	s.noteUse(viewer, from)
	made := s.encoding(seq, from)
	dst = binary.BigEndian.AppendUint16(dst, uint16(seq&sequenceMask))
	return append(dst, s.encoder.out.buf[made.start:made.end]...)
}

// history is the part of a Source that does not depend on its type.
type history struct {
	id *identity

	states [historyLength]*published // by tick
	tick   uint32                    // of the newest state
	kept   int
	size   int64      // of the kept states
	spare  *published // to pack the next state into

	// A source that holds one player's view need not keep states that its only viewer has
	// moved past. With a source for each player, that is most of the memory.
	firstViewer *Viewer
	shared      bool // another viewer has used it too
	needed      int  // how many states the only viewer may still use, or 0 for all

	sorter  sorter
	encoder encoder
	// encodings are those of the newest state so far. Their bytes are in encoder.out.
	encodings []encoding
}

// published is one state, with each table's rows in the order of their keys.
type published struct {
	wire.Packer
	size int64
}

// encoding is a snapshot from its third byte on. The first two have the low bits of the
// sequence number, which may differ between viewers.
type encoding struct {
	header
	start, end int
}

// ago returns the state that is that many ticks old.
func (h *history) ago(ticks uint32) *published { return h.states[(h.tick-ticks)%historyLength] }

// noteUse works out how many states must be kept, given the baselines that a viewer has just
// been sent a snapshot against. A viewer's baselines only move forward, so if no other viewer
// uses this source, the states before them will never be needed.
func (h *history) noteUse(viewer *Viewer, from baselines) {
	if h.firstViewer == nil {
		h.firstViewer = viewer
	}
	h.shared, h.needed = h.shared || viewer != h.firstViewer, 0
	if !h.shared && from.gap > 0 {
		h.needed = int(from.age+from.gap) + 1
	}
}

// dropOldest makes the oldest state the spare.
func (h *history) dropOldest() {
	h.kept--
	oldest := &h.states[(h.tick-uint32(h.kept))%historyLength]
	h.spare, h.size, *oldest = *oldest, h.size-(*oldest).size, nil
}

// blank returns the spare state, emptied for the next value to be packed into.
func (h *history) blank() *published {
	if h.spare == nil {
		h.spare = &published{Packer: wire.Packer{Tables: make([]wire.PackedRows, len(h.encoder.tables))}}
	}
	next, like := h.spare, cmp.Or(h.ago(0), h.spare)
	next.Bytes = reuse(next.Bytes, len(like.Bytes))
	for i := range next.Tables {
		rows := &next.Tables[i]
		rows.Words, rows.Blobs = reuse(rows.Words, len(like.Tables[i].Words)), reuse(rows.Blobs, len(like.Tables[i].Blobs))
	}
	return next
}

// add checks and sorts a state that has been packed, and makes it the newest.
func (h *history) add(next *published) error {
	tables := h.encoder.tables
	next.size = int64(len(next.Bytes))
	for i := range tables {
		next.size += int64(rowCount(&tables[i], next.Tables[i].Words)) * fullRowSize(&tables[i])
	}
	if next.size > maxSize {
		return newError(sizeFault(next.size), tables[0].Path, 0)
	}
	for i := 1; i < len(tables); i++ {
		if err := h.sorter.sort(&tables[i], &next.Tables[i]); err != nil {
			return err
		}
	}

	h.spare = nil
	if h.needed > 0 {
		if h.kept > h.needed {
			// Dropping all the unneeded states at once would free memory that must be allocated
			// again as soon as the viewer's lag grows. So drop one a tick, and reuse it as the spare.
			h.dropOldest()
		}
		h.needed++
	}
	for h.kept == historyLength || h.size+next.size > maxHistorySize {
		h.dropOldest()
	}
	h.tick, h.kept, h.size = h.tick+1, h.kept+1, h.size+next.size
	h.states[h.tick%historyLength] = next
	h.encodings, h.encoder.out.bitPosition = h.encodings[:0], bitPosition{}
	return nil
}

// ownEncodings is how many encodings of one state are made before viewers must share more.
const ownEncodings = 16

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
	if len(h.encodings) < ownEncodings {
		return baselines{age: age, gap: uint32(bits.TrailingZeros64(older))}
	}
	for _, made := range h.encodings {
		if made.age == age && older>>made.gap&1 != 0 {
			return made.baselines
		}
	}
	return baselines{age: age}
}

// encoding returns the newest state's encoding, and makes it if no viewer has needed it yet.
func (h *history) encoding(seq uint32, from baselines) encoding {
	wanted, out := header{baselines: from}, &h.encoder.out
	if from.age == 0 {
		wanted.highSeq = seq >> sequenceBits
	}
	for _, made := range h.encodings {
		if made.header == wanted {
			return made
		}
	}
	// The encodings of a very large state could take more memory than its history does.
	if out.whole() > maxHistorySize {
		h.encodings, out.bitPosition = h.encodings[:0], bitPosition{}
	}
	made := encoding{header: wanted, start: out.whole()}
	h.encoder.encode(wanted, h.ago(0), h.ago(from.age), h.ago(from.age+from.gap))
	made.end = out.whole()
	h.encodings = append(h.encodings, made)
	return made
}
