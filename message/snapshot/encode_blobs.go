package snapshot

import (
	"bytes"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// blobChange is a blob that differs from what a replica would otherwise hold.
type blobChange struct {
	row           int // among the changed rows, or the added ones
	before, after []byte
}

// blobs writes a column of blobs, whole or as patches, whichever is shorter. It reports whether
// any has changed.
func (e *encoder) blobs(w *bitWriter, d *difference, c *wire.Column, added, raw bool) (needed bool) {
	rows := e.findBlobChanges(d, c, added)
	if len(e.blobChanges) == 0 && !raw {
		return false
	}
	lengths, growths := e.lists.residuals(rows)
	clear(lengths)
	wholeBits := 0
	for _, blob := range e.blobChanges {
		lengths[blob.row] = uint32(len(blob.after)) + 1
		wholeBits += 8 * len(blob.after)
	}
	if raw {
		w.numbers(lengths, rawLengthOrder)
	} else {
		code := bestCode(lengths)
		if e.patches && !added {
			patched := e.patchesWithin(w, growths, int(code.formBits())+code.size+wholeBits)
			if patched {
				return true
			}
		}
		w.bits(code.form(), code.formBits())
		e.lists.write(w, code, lengths)
	}
	for _, blob := range e.blobChanges {
		w.bytes(blob.after)
	}
	return len(e.blobChanges) > 0
}

// findBlobChanges sets e.blobChanges for a column of the changed rows or the added ones, and
// returns how many such rows there are.
func (e *encoder) findBlobChanges(d *difference, c *wire.Column, added bool) (rows int) {
	blobAt := func(state *published, table *wire.PackedRows, start int32) []byte {
		return state.blob(table.Blobs[rowAt(d.Table, start)*d.Blobs+c.At])
	}
	clear(e.blobChanges) // or they would keep old states alive
	e.blobChanges = e.blobChanges[:0]
	note := func(blob blobChange) {
		if !bytes.Equal(blob.before, blob.after) {
			e.blobChanges = append(e.blobChanges, blob)
		}
	}
	if added {
		for i, start := range d.added {
			note(blobChange{i, nil, blobAt(e.now, d.now, start)})
		}
		return len(d.added)
	}
	for i, row := range d.changes {
		note(blobChange{i, blobAt(e.last, d.last, row.last), blobAt(e.now, d.now, row.now)})
	}
	return len(d.changes)
}

// patchesWithin writes e.blobChanges as a column of patches if that takes under limit bits, and
// reports whether it did. growths is room for a number for each row.
func (e *encoder) patchesWithin(w *bitWriter, growths []uint32, limit int) bool {
	clear(growths)
	grown := 0
	for _, blob := range e.blobChanges {
		growth := len(blob.after) - len(blob.before)
		growths[blob.row] = zigzag(growth) + 1
		grown += max(growth, 0)
	}
	start := w.bitPosition
	w.bits(patchMark, patchMarkBits)
	code := bestCode(growths)
	w.bits(code.form(), code.formBits())
	e.lists.write(w, code, growths)
	for _, blob := range e.blobChanges {
		writePatch(w, e.differ.diff(blob.before, blob.after))
	}
	if w.length-start.length >= limit {
		w.bitPosition = start
		return false
	}
	e.additions += grown
	return true
}

func writePatch(w *bitWriter, edits []edit) {
	for _, step := range edits {
		w.flag(true)
		w.number(uint32(step.keep), keepOrder)
		w.number(uint32(len(step.insert)), insertOrder)
		w.bytes(step.insert)
		w.number(zigzag(step.seek), 0)
	}
	w.flag(false)
}
