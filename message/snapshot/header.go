package snapshot

import "slices"

// A snapshot starts with two bytes: a flag, and the low bits of its sequence number. A header
// follows. The flag is set only in a plain snapshot, which has no header; see plain.go.
const (
	sequenceSize = 2
	sequenceBits = 15
	sequenceMask = 1<<sequenceBits - 1

	// sourceJump is added to the sequence number when a receiver moves to another source. That
	// tells its replica that equal keys are now other entities. The low bits carry on, so a late
	// snapshot of the old source is still seen to be stale.
	sourceJump = 1 << 20
)

// header is all that decides a snapshot's bytes after the first two.
type header struct {
	baselines
	highSeq uint32 // in a full snapshot, the other bits of the sequence number
}

func (h header) write(w *bitWriter) {
	w.number(h.age, 0)
	if h.age == 0 {
		w.number(h.highSeq, 0)
	} else {
		w.number(h.gap, 0)
	}
}

// header reads the sequence number, and finds the baselines among the states that the
// replica holds. It reports whether the rest of the input is the ordinary message.
func (d *decoder) header(states []*applied) (plain bool, err error) {
	d.begin(d.tables[0].Path)
	var from baselines
	plain = d.flag()
	seq := d.bits(sequenceBits)
	whole := false // seq has all its bits
	if !plain {
		from.age = d.number(0)
		second := d.number(0)
		whole = from.age == 0 && second < 1<<(32-sequenceBits)
		if whole {
			seq |= second << sequenceBits
		} else {
			from.gap = second
		}
		if uint64(from.age)+uint64(from.gap) >= historyLength {
			d.malformed("the header's numbers %d and %d are out of range", from.age, second)
		}
	}
	if !d.ok() {
		return false, d.err
	}
	d.newest = nil
	d.last = nil
	d.older = nil
	d.slope = from.slope()
	if len(states) > 0 {
		d.newest = states[len(states)-1]
		if !whole { // it is the number with those low bits that is nearest to the newest
			seq = d.newest.seq + uint32(width(32-sequenceBits).signed(seq-d.newest.seq))
		}
		if int32(seq-d.newest.seq) <= 0 {
			return false, ErrStale
		}
	}
	d.now.seq = seq
	if from.age > 0 {
		d.last = findState(states, seq-from.age)
	}
	if from.gap > 0 {
		d.older = findState(states, seq-from.age-from.gap)
	}
	// A source set the flag only for a viewer that has a baseline. A snapshot that seems
	// further ahead than a baseline can be old is a very late one whose low bits have wrapped.
	tooFar := plain && (d.newest == nil || seq-d.newest.seq >= historyLength)
	if tooFar || from.age > 0 && d.last == nil || from.gap > 0 && d.older == nil {
		return false, ErrNoBaseline
	}
	if whole && peek(d.buf, d.at)>>63 == 0 {
		// The root's flag is 0, which cannot mean "unchanged" when there is no baseline.
		d.zerosUpTo((d.at/8 + 1) * 8)
		plain = true
	}
	return plain, d.err
}

func findState(states []*applied, seq uint32) *applied {
	for _, state := range slices.Backward(states) {
		if state.seq == seq {
			return state
		}
	}
	return nil
}
