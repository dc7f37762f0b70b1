package snapshot

import "encoding/binary"

// transition is what a snapshot is made from: a state, and the baselines that its receiver has.
type transition struct {
	baselines
	now, last, older *published // the last two are nil if there is no such baseline
	patches          bool       // the receiver reads them, and has a baseline
}

// encodings holds the snapshots that have been made since the last Publish, so that all the
// receivers who need the same one cost only a copy each.
type encodings struct {
	encoder encoder // its output has their bytes
	made    []encoding
}

// encoding is a snapshot from its third byte on. The first two have the low bits of the
// sequence number, which may differ between receivers.
type encoding struct {
	transition
	highSeq    uint32
	start, end int
}

// areMany reports whether receivers must now share more, by giving up their second baselines.
func (e *encodings) areMany() bool { return len(e.made) >= 16 }

func (e *encodings) forget() {
	clear(e.made)
	e.made = e.made[:0]
	e.encoder.reset()
}

// find returns an encoding that has been made, or nil.
func (e *encodings) find(change transition, highSeq uint32) *encoding {
	for i := range e.made {
		if made := &e.made[i]; made.transition == change && made.highSeq == highSeq {
			return made
		}
	}
	return nil
}

// append appends a snapshot with that sequence number to dst.
func (e *encodings) append(dst []byte, seq uint32, change transition) []byte {
	var highSeq uint32
	if change.last == nil {
		highSeq = seq >> sequenceBits
	}
	made := e.find(change, highSeq)
	if made == nil {
		made = e.make(change, highSeq)
	}
	dst = binary.BigEndian.AppendUint16(dst, uint16(seq&sequenceMask))
	return append(dst, e.encoder.out.buf[made.start:made.end]...)
}

func (e *encodings) make(change transition, highSeq uint32) *encoding {
	out := &e.encoder.out
	// The encodings of a very large state could take more memory than its history does.
	if out.whole() > maxHistorySize {
		e.forget()
	}
	start := out.whole()
	e.encoder.encode(change, highSeq)
	e.made = append(e.made, encoding{change, highSeq, start, out.whole()})
	return &e.made[len(e.made)-1]
}
