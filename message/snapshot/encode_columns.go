package snapshot

import "github.com/gamewire/gamewire/message/wiregen/wire"

// columns writes a group's columns for the changed rows and then for the added ones. It
// reports whether any value differs from what a replica would otherwise hold.
func (e *encoder) columns(w *bitWriter, d *difference, columns []wire.Column) bool {
	start := w.bitPosition
	w.flag(false)
	changed := len(d.changes) > 0 && e.predictedColumns(w, d, columns, false)
	changed = len(d.added) > 0 && e.predictedColumns(w, d, columns, true) || changed

	// When values are random and rows are few, the bits that say how each column is coded
	// cost more than the coding saves. So try the raw form too, which has no such bits.
	size := w.length - start.length
	rawRow := 0
	for i := range columns {
		rawRow += leastRawBits(&columns[i])
	}
	if size > rawRow*(len(d.changes)+len(d.added)) {
		raw := e.borrowWriter()
		e.rawColumns(raw, d, columns)
		if raw.length < size {
			w.bitPosition = start
			w.include(raw)
		}
		e.idleWriters = append(e.idleWriters, raw)
	}
	return changed
}

// predictedColumns writes the columns of the changed rows, or of the added ones. It skips
// those in which no value differs, and writes before each other how many it has skipped.
func (e *encoder) predictedColumns(w *bitWriter, d *difference, columns []wire.Column, added bool) (wrote bool) {
	skipped := uint32(0)
	for i := range columns {
		c := &columns[i]
		start := w.bitPosition
		w.number(skipped, 0)
		var needed bool
		switch {
		case isBlob(c):
			needed = e.blobs(w, d, c, added, false)
		case added:
			needed = e.addedWords(w, d, c, true)
		default:
			needed = e.changedWords(w, d, c)
		}
		if needed {
			skipped = 0
			wrote = true
		} else {
			skipped++
			w.bitPosition = start
		}
	}
	if skipped > 0 {
		w.number(skipped, 0)
	}
	return wrote
}

func (e *encoder) rawColumns(w *bitWriter, d *difference, columns []wire.Column) {
	w.flag(true)
	for _, added := range [...]bool{false, true} {
		for i := range columns {
			if c := &columns[i]; isBlob(c) {
				e.blobs(w, d, c, added, true)
			} else {
				writeRaw(w, c, e.lists.wordsOf(d, c, added))
			}
		}
	}
}

// changedWords writes a column of the changed rows, unless it is as in the baseline.
func (e *encoder) changedWords(w *bitWriter, d *difference, c *wire.Column) bool {
	fromLast, fromLine := e.lists.residuals(len(d.changes))
	if !gatherMoves(fromLast, fromLine, d, c.At) {
		return false
	}
	e.lists.writeWords(w, d, c, false, predictMoves(fromLast, fromLine, widthOf(c), e.slope))
	return true
}

// gatherMoves stores how far word at of each changed row has moved since the baseline, and
// how far it had moved between the two baselines. It reports whether any has moved since.
func gatherMoves(since, between []uint32, d *difference, at int) bool {
	changes := d.changes
	now := d.now.Words[at:]
	last := d.last.Words[at:]
	older := d.older.Words
	since = since[:len(changes)]
	between = between[:len(changes)]
	var anyBit uint32
	for i := range changes {
		row := &changes[i]
		before := last[row.last]
		since[i] = now[row.now] - before
		between[i] = 0
		anyBit |= since[i]
		if row.older >= 0 {
			between[i] = before - older[int(row.older)+at]
		}
	}
	return anyBit != 0
}

// predictMoves turns the results of gatherMoves into the residuals of the two predictions,
// and reports whether those of the second are shorter.
func predictMoves(since, between []uint32, w width, slope int64) bool {
	between = between[:len(since)]
	saved := 0
	for i, moved := range since {
		fromLast := w.residual(moved, 0)
		fromLine := w.residual(moved, w.extrapolate(between[i], slope))
		since[i] = fromLast
		between[i] = fromLine
		saved += int(bitLength(fromLast) - bitLength(fromLine))
	}
	return saved > 0
}

// addedWords writes a column of the added rows, unless it is all zeros and may be skipped.
func (e *encoder) addedWords(w *bitWriter, d *difference, c *wire.Column, maySkip bool) bool {
	fromZero, fromPrevious := e.lists.residuals(len(d.added))
	width := widthOf(c)
	step := keyStep(d.Table, c)
	var previous, anyBit uint32
	saved := 0
	for i, row := range d.added {
		word := d.now.Words[int(row)+c.At]
		fromZero[i] = width.residual(word, 0)
		fromPrevious[i] = width.residual(word, previous+step)
		previous = word
		anyBit |= word
		saved += int(bitLength(fromZero[i]) - bitLength(fromPrevious[i]))
	}
	if anyBit == 0 && maySkip {
		return false
	}
	e.lists.writeWords(w, d, c, true, saved > 0)
	return true
}
